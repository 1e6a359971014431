//go:build system

package systemtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"frost/internal/hub"
	"frost/internal/hub/hubtest"
	"frost/model/turbo/seeded"
	"frost/model/vision/standin"
	"frost/train/eval/evaltest"
)

const endless = 100_000_000

func TestCancelResumeAndMoreSteps(t *testing.T) {
	onBothDatabases(t, func(r *rig) {
		r.team()
		dataset := r.addDataset()
		request := func(steps int) object {
			return object{"dataset": dataset, "config": tiny(steps, object{"lr_scheduler": "constant"})}
		}
		id, other := r.submit(request(endless)), r.submit(request(endless))
		running := r.awaitCheckpoint(id)
		if r.awaitStatus(other, "running").Worker == running.Worker || running.Health.State == "" {
			r.Errorf("the job runs as %+v", running)
		}
		r.want(200, "POST /translate?model="+running.TrainedModel, picture(0, 0, 40))
		r.want(409, "DELETE /jobs/"+id, nil)
		r.want(200, "POST /jobs/"+id+"/cancel", nil)
		r.want(200, "POST /jobs/"+other+"/cancel", nil)
		canceled := r.awaitStatus(id, "canceled")
		if saved := r.newestCheckpoint(r.data, id); saved != canceled.Step {
			r.Errorf("canceled at step %d, it saved step %d", canceled.Step, saved)
		}

		r.want(400, "POST /jobs/"+id+"/resume", object{"config": object{"generator_width": 4}})
		r.want(200, "POST /jobs/"+id+"/resume", object{"more_steps": 10})
		r.awaitStatus(id, "succeeded")
		r.want(409, "POST /jobs/"+id+"/resume", nil)
		r.want(200, "POST /jobs/"+id+"/resume", object{"more_steps": 5})
		r.wantUndisturbed(id, request(canceled.Step+15))
		r.want(204, "DELETE /jobs/"+id, nil)
		if _, err := os.Stat(filepath.Join(r.data, "jobs", id)); err == nil {
			r.Error("a deleted job's files are left")
		}
	})
}

func TestEveryKindOfJob(t *testing.T) {
	evaltest.SupplyDINOv2(t)
	onBothDatabases(t, func(r *rig) {
		r.team()
		dataset := r.addDataset()
		const hostile = `../<b>"é" --x=$(y)`
		config := tiny(0, object{"model": "fast", "max_train_time": "1s", "domain_a": hostile})
		trained := r.awaitStatus(r.submit(object{"dataset": dataset, "name": hostile, "config": config}), "succeeded").TrainedModel
		scoring := object{"networks": "dinov2", "limit": 2}
		study := tiny(2, object{"domain_a": hostile})
		for file, request := range map[string]object{
			"model.safetensors": {"model": trained, "config": object{"max_train_steps": 2, "load_size": 32, "crop_size": 32}},
			"translated/trainB": {"kind": "translate", "model": trained, "config": object{"direction": "b2a", "lock": 0.5, "detail": 0, "format": "jpeg"}},
			"metrics.json":      {"kind": "eval", "model": trained, "config": scoring},
			"study/report.html": {"kind": "study", "config": study, "sweep": object{"granular_mode": []string{"none", "fuzzy"}}, "eval": scoring},
		} {
			request["dataset"] = dataset
			done := r.awaitStatus(r.submit(request), "succeeded")
			if results := r.results(done.ID); !slices.ContainsFunc(results, func(name string) bool { return strings.HasPrefix(name, file) }) {
				r.Errorf("the results %v lack %s", results, file)
			}
			if reply := r.want(200, "GET /jobs/"+done.ID, nil); done.Fraction != 1 || len(done.Result) == 0 || bytes.Contains(reply, []byte(r.data)) {
				r.Errorf("the job ended as %s", reply)
			}
		}
	})
}

func TestTurboSaysWhatItLacksAndTrainsOnceThatIsSupplied(t *testing.T) {
	hubtest.Isolate(t)
	r := newRig(t, "")
	r.serve()
	config := object{
		"model": "turbo", "prompt_a": seeded.PromptA, "prompt_b": seeded.PromptB, "lora_rank_unet": 2, "lora_rank_vae": 2,
		"train_img_prep": "resize_18_randomcrop_16x16_hflip", "max_train_steps": 2,
	}
	failed := r.awaitStatus(r.submit(object{"dataset": r.addDataset(), "config": config}), "failed")
	if !strings.Contains(failed.Error, "HF_HUB_OFFLINE") || failed.Attempts != 1 {
		t.Errorf("without its base model, the job ended as %+v", failed)
	}
	must(0, standin.Write(hub.Home(), standin.Tiny()))
	must(0, os.CopyFS(hub.SDTurbo.SuppliedDir(), os.DirFS(seeded.Folder(t))))
	r.want(200, "POST /jobs/"+failed.ID+"/resume", nil)
	r.want(201, "POST /models?name=copy", r.finishedModel(failed.ID))
	r.want(200, "POST /translate?model=copy", picture(0, 0, 40))
}

func TestShutdownSavesAndHandsTheJobOn(t *testing.T) {
	onBothDatabases(t, func(r *rig) {
		server := r.serve()
		request := object{"dataset": r.addDataset(), "config": tiny(endless, object{"checkpointing_steps": endless, "checkpointing_seconds": 0})}
		id := r.submit(request)
		before := r.awaitJob(id, "a step", func(j job) bool { return j.Step > 0 })
		if err := server.end(syscall.SIGTERM); err != nil {
			r.Fatal(err)
		}
		r.serve("--no-worker")
		if j := r.job(id); j.Status != "queued" || j.Step < before.Step || j.Step != r.newestCheckpoint(r.data, id) {
			r.Errorf("after the shutdown the job is %+v", j)
		}
		r.addWorker()
		r.awaitJob(id, "another worker", func(j job) bool { return j.Attempts == 2 })
	})
}

func TestAWorkerRefusesAnotherDataFolder(t *testing.T) {
	r := newRig(t, newDatabase())
	r.serve()
	output, err := newRig(t, r.database).command("worker").CombinedOutput()
	if err == nil || !bytes.Contains(output, []byte("is not the data folder of this database")) {
		t.Errorf("the worker said %s", output)
	}
}

func TestTheWalkThrough(t *testing.T) {
	r := newRig(t, "")
	r.serve()
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "streets.zip"), zipOfPictures(t), 0o666))
	must(0, os.WriteFile(filepath.Join(dir, "photo.jpg"), must(os.ReadFile("../../frontend/samples/cup.jpg")), 0o666))

	blocks := regexp.MustCompile("(?s)## From two folders to a model.*?```sh\n(.*?)```").FindSubmatch(must(os.ReadFile("../../docs/api.md")))
	script := exec.Command("bash", "-euo", "pipefail", "-c", strings.ReplaceAll(string(blocks[1]), "http://127.0.0.1:8080/api/v1", r.url("")))
	script.Dir, script.Stderr = dir, t.Output()
	output, err := script.Output()
	if err != nil || bytes.Count(output, []byte(`{"status":"succeeded"}`)) != 3 {
		t.Fatalf("%v, after\n%s", err, output)
	}
	for name, content := range map[string]string{"night.png": "PNG", "streets.safetensors": "frost_model_version", "translated.zip": "translated/"} {
		if !bytes.Contains(must(os.ReadFile(filepath.Join(dir, name))), []byte(content)) {
			t.Errorf("%s lacks %q", name, content)
		}
	}
}
