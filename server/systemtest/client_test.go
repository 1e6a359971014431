//go:build system

package systemtest

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"frost/model/weights"
)

type object = map[string]any

type job struct {
	ID, Status, Error, Worker string
	TrainedModel              string `json:"trained_model"`
	Step, Steps, Attempts     int
	Fraction                  float64
	Health                    struct{ State string }
	Result                    object
}

func (j job) ended() bool { return j.Status != "queued" && j.Status != "running" }

// tiny is a config whose steps take a few milliseconds, with changes.
func tiny(steps int, changes object) object {
	config := object{
		"model": "cyclegan", "generator_width": 2, "generator_blocks": 1, "discriminator_width": 2, "discriminator_layers": 1,
		"load_size": 36, "crop_size": 32, "pool_size": 4, "granular_mode": "fuzzy",
		"max_train_steps": steps, "checkpointing_steps": 40, "checkpointing_seconds": 0.1, "viz_freq": 100,
	}
	maps.Copy(config, changes)
	if steps == 0 {
		delete(config, "max_train_steps")
	}
	return config
}

func (r *rig) url(path string) string { return r.api.Load().(string) + path }

// call sends a request whose line is like "GET /jobs". A body that is not bytes goes as JSON.
func (r *rig) call(line string, body any) (status int, header http.Header, reply []byte) {
	content, raw := body.([]byte)
	if !raw && body != nil {
		content = must(json.Marshal(body))
	}
	method, path, _ := strings.Cut(line, " ")
	response := must(http.DefaultClient.Do(must(http.NewRequest(method, r.url(path), bytes.NewReader(content))))) //nolint:bodyclose // must hides the Close below
	defer response.Body.Close()
	return response.StatusCode, response.Header, must(io.ReadAll(response.Body))
}

func (r *rig) want(status int, line string, body any) []byte {
	r.Helper()
	got, _, reply := r.call(line, body)
	if got != status {
		r.Fatalf("%s gave %d %.400s", line, got, reply)
	}
	return reply
}

func (r *rig) submit(request object) (id string) {
	r.Helper()
	return decode[job](r.want(201, "POST /jobs", request)).ID
}

func (r *rig) job(id string) job { return decode[job](r.want(200, "GET /jobs/"+id, nil)) }

// awaitJob fails if the job ends in any other state than the one awaited.
func (r *rig) awaitJob(id, what string, reached func(job) bool) (j job) {
	r.Helper()
	await(r, what, func() bool {
		if j = r.job(id); !reached(j) && j.ended() {
			r.Fatalf("while waiting for %s, the job ended as %+v", what, j)
		}
		return reached(j)
	})
	return j
}

func (r *rig) awaitStatus(id, status string) job {
	r.Helper()
	return r.awaitJob(id, status, func(j job) bool { return j.Status == status })
}

func (r *rig) awaitCheckpoint(id string) job {
	r.Helper()
	return r.awaitJob(id, "a checkpoint", func(j job) bool { return j.Status == "running" && j.TrainedModel != "" && j.Step > 0 })
}

// finishedModel waits for a job to succeed.
func (r *rig) finishedModel(id string) []byte {
	r.Helper()
	r.awaitStatus(id, "succeeded")
	return r.want(200, "GET /jobs/"+id+"/model", nil)
}

// wantUndisturbed checks a job against one that is left alone.
func (r *rig) wantUndisturbed(id string, request object) {
	r.Helper()
	if !bytes.Equal(r.finishedModel(id), r.finishedModel(r.submit(request))) {
		r.Error("the weights differ from those of an undisturbed run")
	}
	var steps []int
	for line := range bytes.Lines(r.want(200, "GET /jobs/"+id+"/files/log.jsonl", nil)) {
		steps = append(steps, decode[struct{ Step int }](line).Step)
	}
	r.wantEachStepOnce("the log", steps, r.job(id).Steps)
}

func (r *rig) wantEachStepOnce(what string, steps []int, last int) {
	r.Helper()
	for i, step := range steps {
		if step != i+1 {
			r.Fatalf("%s has step %d after step %d", what, step, i)
		}
	}
	if len(steps) != last {
		r.Errorf("%s has %d of %d steps", what, len(steps), last)
	}
}

func (r *rig) results(id string) (names []string) {
	file := r.want(200, "GET /jobs/"+id+"/results", nil)
	for _, entry := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		names = append(names, entry.Name)
	}
	return names
}

// newestCheckpoint returns its step, having checked that it is whole. While a
// run goes on or changes hands, it may take a few looks.
func (r *rig) newestCheckpoint(data, id string) (step int) {
	r.Helper()
	glob := func(pattern string) []string { return must(filepath.Glob(filepath.Join(data, "jobs", id, pattern))) }
	folders, paths := glob("attempt-*"), glob("attempt-*/checkpoints/step-*")
	if !slices.Equal(folders, glob("attempt-*")) {
		return r.newestCheckpoint(data, id)
	} else if len(paths) == 0 {
		return 0
	}
	newest := slices.MaxFunc(paths, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	content, err := os.ReadFile(newest)
	if os.IsNotExist(err) {
		return r.newestCheckpoint(data, id)
	}
	return must(strconv.Atoi(must(weights.Decode(content)).Metadata["step"]))
}

// follow joins a job's events as often as it takes, and returns the steps that it was told of.
func (r *rig) follow(id string) (steps []int) {
	for last := "0"; r.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		request := must(http.NewRequestWithContext(r.Context(), http.MethodGet, r.url("/jobs/"+id+"/events"), nil))
		request.Header.Set("Last-Event-ID", last)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			continue
		}
		fields := map[string]string{}
		for lines := bufio.NewReader(response.Body); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				break
			}
			name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			if fields[name] = value; line == "\n" && fields["event"] == "step" {
				steps, last = append(steps, decode[struct{ Step int }]([]byte(fields["data"])).Step), fields["id"]
				clear(fields)
			}
		}
		if _ = response.Body.Close(); fields["event"] == "end" {
			break
		}
	}
	return steps
}

func residentMB(pid int, measure string) (megabytes int) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), measure+":")
	return must(strconv.Atoi(strings.Fields(rest)[0])) / 1000
}
