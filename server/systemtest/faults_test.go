//go:build system

package systemtest

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	shortLease = 500 * time.Millisecond
	kills      = 20
)

var leaseFlag = fmt.Sprint("--lease=", shortLease)

// With SQLite the server is its own worker. With PostgreSQL there are two
// workers, and every fourth kill takes the server too.
func TestKillsAtRandomMoments(t *testing.T) {
	onBothDatabases(t, func(r *rig) {
		const steps = 900
		alone := r.database == ""
		server := r.serve(fmt.Sprint("--no-worker=", !alone))
		if !alone {
			r.addWorker()
			r.addWorker()
		}
		request := object{"dataset": r.addDataset(), "config": tiny(steps, object{"checkpointing_steps": 10})}
		id, followed := r.submit(request), make(chan []int, 1)
		go func() { followed <- r.follow(id) }()

		attempt, saved := 0, 0
		for kill := range kills {
			j := r.awaitJob(id, "another attempt", func(j job) bool { return j.Status == "running" && j.Attempts > attempt })
			attempt = j.Attempts
			// Two in three get as far as training. The rest die somewhere on the way there.
			if kill%3 > 0 {
				await(r, "a new checkpoint", func() bool { return r.newestCheckpoint(r.data, id) > saved })
			}
			time.Sleep(rand.N(20 * time.Millisecond))
			if !alone {
				_ = r.workerOf(j).end(syscall.SIGKILL)
				r.addWorker()
			}
			if alone || kill%4 == 0 {
				_ = server.end(syscall.SIGKILL)
				server = r.serve(fmt.Sprint("--no-worker=", !alone))
			}
			now := r.newestCheckpoint(r.data, id)
			if now < saved {
				r.Fatalf("the checkpoint of step %d was lost", saved)
			}
			saved = now
		}
		r.Logf("the last kill came after step %d of %d", saved, steps)
		r.wantUndisturbed(id, request)
		r.wantEachStepOnce("the event stream", <-followed, steps)
	}, leaseFlag)
}

func TestAPausedWorkerCannotDamageTheRun(t *testing.T) {
	onBothDatabases(t, func(r *rig) {
		r.team()
		request := object{"dataset": r.addDataset(), "config": tiny(900, nil)}
		id := r.submit(request)
		// First the worker with its job's process, then the worker alone, whose process runs on.
		for _, group := range []int{-1, 1} {
			j := r.awaitCheckpoint(id)
			worker, saved := r.workerOf(j), r.newestCheckpoint(r.data, id)
			r.pause(group * worker.pid)
			r.awaitJob(id, "a replacement", func(now job) bool { return now.Attempts > j.Attempts && r.newestCheckpoint(r.data, id) > saved+40 })
			stale := worker.child()
			must(0, syscall.Kill(group*worker.pid, syscall.SIGCONT))
			await(r, "the old process to go", func() bool { return stale == 0 || worker.child() != stale })
		}
		r.wantUndisturbed(id, request)
	}, leaseFlag)
}

// pause stops a process at a moment when it does not hold SQLite's one write
// lock, which would stop everyone else too.
func (r *rig) pause(pid int) {
	await(r, "a moment to pause", func() bool {
		if must(0, syscall.Kill(pid, syscall.SIGSTOP)); r.database != "" {
			return true
		}
		time.Sleep(50 * time.Millisecond)
		db := must(sql.Open("sqlite", filepath.Join(r.data, "frost.db")+"?_pragma=busy_timeout(200)"))
		defer db.Close()
		if _, err := db.Exec("BEGIN IMMEDIATE; ROLLBACK"); err == nil {
			return true
		}
		must(0, syscall.Kill(pid, syscall.SIGCONT))
		return false
	})
}

func TestADatabaseOutageLosesNothing(t *testing.T) {
	r := newRig(t, newDatabase(), leaseFlag)
	r.team()
	request := object{"dataset": r.addDataset(), "config": tiny(500, nil)}
	ids := []string{r.submit(request), r.submit(request), r.submit(request)}
	followed := make(chan []int, 1)
	go func() { followed <- r.follow(ids[0]) }()
	model := r.awaitCheckpoint(ids[0]).TrainedModel

	cluster.crash()
	status, header, _ := r.call("GET /jobs", nil)
	translated, _, _ := r.call("POST /translate?model="+model, picture(0, 0, 40))
	time.Sleep(4 * shortLease)
	cluster.start()
	if status != 503 || header.Get("Retry-After") == "" || translated != 200 {
		t.Errorf("during the outage, the list gave %d with %v, and a translation %d", status, header, translated)
	}
	await(t, "the server to reconnect", func() bool { status, _, _ := r.call("GET /jobs", nil); return status == 200 })
	r.wantUndisturbed(ids[0], request)
	r.wantEachStepOnce("the event stream", <-followed, 500)
	for _, id := range ids[1:] {
		r.awaitStatus(id, "succeeded")
	}
}

func TestThreeCrashesWithoutProgress(t *testing.T) {
	onBothDatabases(t, func(r *rig) {
		server := r.serve()
		id := r.submit(object{"dataset": r.addDataset(), "config": tiny(endless, object{"checkpointing_steps": endless, "checkpointing_seconds": 0})})
		for attempt := 1; attempt <= 3; attempt++ {
			r.awaitJob(id, "a process", func(j job) bool { return j.Attempts == attempt && server.child() != 0 })
			own, jobs := must(syscall.Getpriority(syscall.PRIO_PROCESS, server.pid)), must(syscall.Getpriority(syscall.PRIO_PROCESS, server.child()))
			if jobs != max(own-1, 1) {
				r.Errorf("the server has the priority %d, and its job %d", own, jobs)
			}
			must(0, syscall.Kill(server.child(), syscall.SIGKILL))
		}
		if failed := r.awaitStatus(id, "failed"); !strings.Contains(failed.Error, "crashed 3 times without progress (signal: killed)") {
			r.Errorf("the reason is %q", failed.Error)
		}

		r.want(200, "POST /jobs/"+id+"/resume", object{"config": object{"checkpointing_steps": 5}})
		for attempt, saved := 4, 0; attempt <= 7; attempt++ {
			r.awaitJob(id, "progress", func(j job) bool { return j.Attempts == attempt && r.newestCheckpoint(r.data, id) > saved+5 })
			saved = r.newestCheckpoint(r.data, id)
			await(r, "a process", func() bool { return server.child() != 0 })
			must(0, syscall.Kill(server.child(), syscall.SIGKILL))
		}
		r.awaitJob(id, "another attempt", func(j job) bool { return j.Attempts == 8 })
	}, "--nice=1")
}

// The data folder is a small file system that only the server and its jobs see.
func TestAFullDisk(t *testing.T) {
	onBothDatabases(t, func(r *rig) {
		r.launcher = []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=24m none "$0" && exec "$@"`, r.data}
		data := fmt.Sprintf("/proc/%d/root%s", r.serve().pid, r.data)
		dataset := decode[struct{ ID string }](r.want(201, "POST /datasets", zipOfPictures(r))).ID
		request := object{"dataset": dataset, "config": tiny(600, nil)}
		id := r.submit(request)
		r.awaitCheckpoint(id)

		filler := must(os.Create(filepath.Join(data, "filler")))
		failed := r.awaitJob(id, "the failure", func(j job) bool {
			if _, err := filler.Write(make([]byte, 24<<20)); j.Status != "failed" && !errors.Is(err, syscall.ENOSPC) {
				r.Fatalf("filling the disk gave %v", err)
			}
			return j.Status == "failed"
		})
		if !strings.Contains(failed.Error, "the disk is full") || r.newestCheckpoint(data, id) == 0 {
			r.Errorf("the job ended as %+v", failed)
		}
		r.want(200, "POST /translate?model="+failed.TrainedModel, picture(0, 0, 40))
		r.want(507, "POST /datasets", zipOfPictures(r))

		must(0, errors.Join(filler.Close(), os.Remove(filler.Name())))
		r.want(200, "POST /jobs/"+id+"/resume", nil)
		r.wantUndisturbed(id, request)
	})
}
