package server

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"log/slog"
	"mime"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"frost/model"
)

// These tests have no worker, so jobs stay queued. Package systemtest runs them.

func (r running) submit(t *testing.T, dataset, members string, header headers) response {
	t.Helper()
	return r.call(t, "POST /api/v1/jobs", header, strings.NewReader(fmt.Sprintf(`{"dataset": %q%s}`, dataset, members)))
}

func (r running) queue(t *testing.T, dataset, members string) (id string) {
	t.Helper()
	reply := r.submit(t, dataset, members, nil)
	reply.want(t, 201, `"status":"queued"`)
	return decodeJSON[struct{ ID string }](t, reply).ID
}

// put writes a file of a job's, as its process would.
func (r running) put(id, name, content string) {
	path := filepath.Join(r.config.Jobs.Folder(id), name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, []byte(content), 0o666))
}

func TestSubmitChecksTheRequest(t *testing.T) {
	server := start(t)
	dataset := server.addDataset(t)
	for _, c := range []struct {
		members string
		status  int
		text    string
	}{
		{``, 201, `"domain_a":"day","domain_b":"night","model":"fast"`},
		{`, "config": {"max_train_time": "20m", "no_flip": true, "learning_rate": 2e-4, "granular_mode": "fuzzy"}`, 201, `"max_train_time":"20m"`},
		{`, "config": {"model": "turbo", "prompt_a": "a street", "prompt_b": "a street at night"}`, 201, `"model":"turbo"`},
		{`, "model": "tiny"`, 201, `"generator_blocks":"1","generator_width":"2","model":"cyclegan"`},
		{`, "model": "tiny", "config": {"model": "fast"}`, 400, "cannot start from it"},
		{`, "config": {"learning_rat": 1}`, 400, "did you mean learning_rate"},
		{`, "config": {"learning_rate": -1}`, 400, "config: learning_rate"},
		{`, "config": {"crop_size": 30}`, 400, "crop_size"},
		{`, "config": {"seed": [1]}`, 400, "not a string"},
		{`, "config": {"seed=1\noutput_dir": "/tmp"}`, 400, "unknown key"},
		{`, "config": {"Output_Dir": "/tmp"}`, 400, "unknown key"},
		{`, "config": {"domain_a": "a\nb"}`, 400, "one line"},
		{`, "config": "configs/x.yaml"`, 400, "JSON string"},
		{`, "confg": {}`, 400, "confg"},
		{`, "kind": "dance"`, 400, "kind"},
		{`, "seeds": [1]`, 400, "belong to a study"},
		{`, "kind": "translate"`, 400, "needs model"},
		{`, "kind": "translate", "model": "/etc/passwd"`, 404, "no model"},
		{`, "kind": "translate", "model": "tiny", "config": {"size": 64, "format": "jpeg", "split": "test"}`, 201, `"size":"64"`},
		{`, "kind": "translate", "model": "back"`, 201, `"direction":"b2a"`},
		{`, "kind": "translate", "model": "back", "config": {"direction": "a2b"}`, 400, "one-way"},
		{`, "kind": "translate", "model": "tiny", "config": {"output": "/tmp"}`, 400, "unknown key"},
		{`, "kind": "translate", "model": "tiny", "config": {"split": "../.."}`, 400, "split"},
		{`, "kind": "eval", "model": "tiny", "config": {"networks": "dinov2", "limit": 2}`, 201, `"kind":"eval"`},
		{`, "kind": "eval", "model": "tiny", "config": {"networks": "/tmp/x"}`, 400, "network"},
		{`, "kind": "eval", "model": "tiny", "config": {"samples": "/tmp"}`, 400, "unknown key"},
		{`, "kind": "study", "seeds": [1, 2], "sweep": {"granular_mode": ["none", "fuzzy"]}`, 201, `"seeds":["1","2"]`},
		{`, "kind": "study", "sweep": {"granular_mode": ["none", "furry"]}`, 400, "furry"},
		{`, "kind": "study", "sweep": {"output_dir": ["/tmp"]}`, 400, "server's own files"},
		{`, "kind": "study", "sweep": {"domain_a": ["../x"]}`, 400, "cannot be swept"},
	} {
		t.Run(c.members, func(t *testing.T) { server.submit(t, dataset, c.members, nil).want(t, c.status, c.text) })
	}
	for _, key := range []string{"dataset_folder", "folder_a", "folder_b", "granular_mask_dir", "output_dir", "cache_dir", "cache_limit_gb", "from_model", "pretrained_model_name_or_path"} {
		server.submit(t, dataset, fmt.Sprintf(`, "config": {%q: "1"}`, key), nil).want(t, 400, key+" concerns the server's own files")
	}
	server.submit(t, "../models", "", nil).want(t, 404, "no data set")
	server.submit(t, "", "", nil).want(t, 400, "dataset is missing")
}

func TestIdempotencyKey(t *testing.T) {
	server := start(t)
	dataset, key := server.addDataset(t), headers{"Idempotency-Key": "nightly 7"}
	var (
		replies [4]response
		group   sync.WaitGroup
	)
	for i := range replies {
		group.Go(func() { replies[i] = server.submit(t, dataset, `, "config": {"seed": 1}`, key) })
	}
	group.Wait()
	slices.SortFunc(replies[:], func(a, b response) int { return b.status - a.status })
	replies[0].want(t, 201, "queued")
	for _, reply := range replies[1:] {
		reply.want(t, 200, string(replies[0].body))
	}
	server.submit(t, dataset, `, "config": {"seed": 2}`, key).want(t, 422, "another request")
	if folders := must(os.ReadDir(filepath.Join(server.dataDir(), "jobs"))); len(folders) != 1 {
		t.Errorf("there are %d job folders", len(folders))
	}
}

func TestJobsArePagedAndTheQueueIsBounded(t *testing.T) {
	server := start(t, func(c *Config) { c.Limits.QueuedJobs = 5 })
	dataset := server.addDataset(t)
	var queued, listed []string
	for range 5 {
		queued = append(queued, server.queue(t, dataset, ""))
	}
	full := server.submit(t, dataset, "", nil)
	if full.want(t, 429, "5 jobs are waiting"); full.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	for after, pages := new(""), 0; after != nil; pages++ {
		page := decodeJSON[struct {
			Jobs []struct{ ID string }
			Next *string
		}](t, server.call(t, "GET /api/v1/jobs?status=queued&limit=2&after="+*after, nil, nil))
		for _, job := range page.Jobs {
			listed = append(listed, job.ID)
			server.call(t, "POST /api/v1/jobs/"+job.ID+"/cancel", nil, nil).want(t, 200, `"status":"canceled"`)
		}
		if after = page.Next; (after == nil) != (pages == 2) {
			t.Fatalf("page %d is followed by %v", pages, after)
		}
	}
	wantSameNames(t, "jobs", queued, listed)
	server.call(t, "GET /api/v1/jobs?kind=eval", nil, nil).want(t, 200, `{"jobs":[],"next":null}`)
	server.call(t, "GET /api/v1/metrics", nil, nil).want(t, 200, `frost_jobs{status="canceled"} 5`)
	server.call(t, "GET /api/v1/metrics", nil, nil).want(t, 200, `frost_http_requests_total{route="/api/v1/jobs",code="429"} 1`)
	for _, query := range []string{"limit=0", "limit=201", "after=x", "status=done", "kind=x", "model=%00"} {
		server.call(t, "GET /api/v1/jobs?"+query, nil, nil).want(t, 400, strings.Split(query, "=")[0])
	}
}

func TestControlOfAWaitingJob(t *testing.T) {
	server := start(t)
	dataset := server.addDataset(t)
	job := "/api/v1/jobs/" + server.queue(t, dataset, `, "config": {"max_train_time": "1m"}`)
	for _, c := range []struct {
		line, body string
		status     int
		text       string
	}{
		{"POST " + job + "/resume", "", 409, "is queued"},
		{"GET " + job + "/model", "", 404, "not yet"},
		{"DELETE /api/v1/datasets/" + dataset, "", 409, "cancel it first"},
		{"POST " + job + "/cancel", "", 200, `"status":"canceled"`},
		{"POST " + job + "/cancel", "", 200, `"status":"canceled"`},
		{"POST " + job + "/resume", `{"config": {"cache_dir": "/tmp"}}`, 400, "server's own files"},
		{"POST " + job + "/resume", `{"more_steps": -1}`, 400, "more_steps"},
		{"POST " + job + "/resume", `{"more_steps": 7}`, 200, `"domain_b":"night","max_train_steps":"7","model":"fast"},"status":"queued"`},
		{"POST " + job + "/cancel", "", 200, `"status":"canceled"`},
		{"DELETE /api/v1/datasets/" + dataset, "", 204, ""},
		{"POST " + job + "/resume", "", 409, "data set has been deleted"},
		{"DELETE " + job, "", 204, ""},
		{"GET " + job, "", 404, "no job"},
		{"POST " + job + "/cancel", "", 404, "no job"},
	} {
		server.call(t, c.line, nil, strings.NewReader(c.body)).want(t, c.status, c.text)
	}
}

func TestFilesAndEventsOfAJob(t *testing.T) {
	server := start(t)
	id := server.queue(t, server.addDataset(t), "")
	job := "GET /api/v1/jobs/" + id
	server.call(t, "POST /api/v1/jobs/"+id+"/cancel", nil, nil)
	server.put(id, "log.jsonl", `{"step":1,"gan":1}`+"\n"+`{"step":2,"gan":2}`+"\n"+`{"step":3,"gan":4}`+"\n"+`{"step":4,"ga`)
	for _, name := range []string{"samples/step-0000002.jpg", "report.html", "checkpoints/step-0000003.safetensors", ".lock", "../private"} {
		server.put(id, name, "content")
	}
	events := server.call(t, job+"/events", headers{"Last-Event-ID": "1"}, nil)
	want := `^id: 2\nevent: step\ndata: {"step":2,"gan":2}\n\nid: 3\n.*\n.*\n\nevent: sample\ndata: {"step":2,"file":"samples/step-0000002.jpg"}\n\nevent: job\ndata: .*\n\nevent: end\n.*canceled.*\n\n$`
	if !regexp.MustCompile(want).Match(events.body) {
		t.Errorf("the events are\n%s", events.body)
	}
	server.call(t, job+"/curves", nil, nil).want(t, 200, `{"step":3,"points":[{"gan":1,"step":1},{"gan":2,"step":2},{"gan":4,"step":3}],"samples":[{"step":2,`)
	server.call(t, job+"/files/samples/step-0000002.jpg", nil, nil).want(t, 200, "content")
	if page := server.call(t, job+"/files/report.html", nil, nil); !strings.HasPrefix(page.header.Get("Content-Disposition"), "attachment") {
		t.Error("a job's page would run as the server's own")
	}
	for _, name := range []string{"../private", "%2e%2e/private", "..%2fprivate", "/etc/passwd", ".lock", "samples", ""} {
		server.call(t, job+"/files/"+name, nil, nil).want(t, 404, "no ")
	}
	results := server.call(t, job+"/results", nil, nil).body
	var names []string
	for _, file := range must(zip.NewReader(bytes.NewReader(results), int64(len(results)))).File {
		names = append(names, file.Name)
	}
	wantSameNames(t, "results", []string{"log.jsonl", "report.html", "samples/step-0000002.jpg"}, names)
}

func TestNamesStayText(t *testing.T) {
	const name = `=HYPERLINK("x") <b>é"; level=ERROR ../..`
	var log bytes.Buffer
	server := start(t, func(c *Config) { c.Log = slog.New(slog.NewTextHandler(&log, nil)); c.Jobs = openJobs(t, c.Log) })
	id := server.queue(t, server.addDataset(t), `, "name": `+string(must(json.Marshal(name))))
	if rows := must(csv.NewReader(bytes.NewReader(server.call(t, "GET /api/v1/jobs.csv", nil, nil).body)).ReadAll()); rows[1][2] != "'"+name {
		t.Errorf("the cell is %q", rows[1][2])
	}
	_, saved, err := mime.ParseMediaType(server.call(t, "GET /api/v1/jobs/"+id+"/results", nil, nil).header.Get("Content-Disposition"))
	if want := "HYPERLINK-x-b-é-level-ERROR-" + id + ".zip"; err != nil || saved["filename"] != want {
		t.Errorf("the download is called %q (%v)", saved, err)
	}
	must(0, server.stop())
	if !strings.Contains(log.String(), fmt.Sprintf("name=%q", name)) {
		t.Errorf("the log is %s", &log)
	}
}

func TestEveryRouteIsGuarded(t *testing.T) {
	server := start(t, func(c *Config) { c.Access = must(NewAccess(netip.IPv4Unspecified(), "localhost", "", nil)) })
	bearer := "Bearer " + server.config.Access.Token()
	for _, route := range server.apiRoutes() {
		line := strings.Replace(route, " ", " "+apiPrefix, 1)
		server.call(t, line, nil, nil).want(t, 401, "token")
		server.call(t, line, headers{"Connection": "Upgrade", "Upgrade": "websocket"}, nil).want(t, 401, "token")
		server.call(t, line, headers{"Authorization": bearer, "Origin": "http://other.example"}, nil).want(t, 403, "may not call")
		server.call(t, line, headers{"Authorization": bearer, "Host": "other.example"}, nil).want(t, 403, "not served")
	}
}

func TestAJobsNewestModelIsServed(t *testing.T) {
	server := start(t)
	id := server.queue(t, server.addDataset(t), "")
	name := "day2night-" + id
	server.translatePhoto(t, "model="+name).want(t, 404, "no model")
	for _, seed := range []string{"early", "late"} {
		m := tinyModel(seed, model.A2B)
		must(0, m.Save(filepath.Join(server.config.Jobs.Folder(id), model.FileName)))
		server.translatePhoto(t, "model="+name).want(t, 200, string(pngOf(expect(t, m, model.Options{}).result)))
	}
	server.call(t, "GET /api/v1/jobs/"+id, nil, nil).want(t, 200, `"trained_model":"`+name)
	server.call(t, "GET /api/v1/models", nil, nil).want(t, 200, `"source":"job","job":"`+id)
	server.call(t, "DELETE /api/v1/models/"+name, nil, nil).want(t, 409, "delete the job")
	server.call(t, "GET /api/v1/jobs/"+id+"/model", nil, nil).want(t, 200, "frost_model_version")
	server.call(t, "DELETE /api/v1/jobs/"+id, nil, nil).want(t, 204, "")
	server.translatePhoto(t, "model="+name).want(t, 404, "no model")
}
