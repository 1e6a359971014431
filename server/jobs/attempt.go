package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"frost/internal/supervise"
	"frost/server/store"
)

const (
	// stopGrace is how long a process may take to finish its iteration and save.
	stopGrace   = 5 * time.Minute
	maxMessages = 20
)

// attempt is one worker's turn at a job.
type attempt struct {
	*Service
	worker    Worker
	log       *slog.Logger
	shorten   func(string) string
	canceling atomic.Bool

	mutex sync.Mutex // guards job's Progress
	job   store.Job
}

func newAttempt(s *Service, worker Worker, job store.Job) *attempt {
	return &attempt{Service: s, worker: worker, job: job, shorten: s.withoutPaths(job), log: s.log.With("job", job.ID, "attempt", job.Attempt)}
}

// carryOut runs the job and records how that ended. The process is stopping once that context ends.
func (a *attempt) carryOut(stopping context.Context) {
	a.log.Info("job started", "kind", a.job.Kind, "name", a.job.Name)
	held, release := context.WithCancelCause(context.WithoutCancel(stopping))
	defer release(nil)
	go a.keepLease(held, release)

	outcome, err := a.run(stopping, held, release)
	if errors.Is(err, store.ErrLeaseLost) || errors.Is(err, store.ErrUnavailable) && !errors.Is(err, store.ErrDiskFull) {
		a.log.Warn("job given up", "cause", err)
		return
	} else if err != nil {
		outcome = supervise.Outcome{Ending: supervise.Failed, Reason: err.Error()}
	}
	if outcome.Ending == supervise.Crashed {
		a.log.Error("job crashed", "cause", outcome.Reason, "stderr", outcome.Stderr)
	}
	if err := persist(stopping, a.worker.Lease, func(ctx context.Context) error { return a.finish(ctx, outcome) }); err != nil {
		a.log.Warn("job given up", "cause", err)
	}
}

// keepLease rides out a database that is away: the job goes on, and waits only to publish.
func (a *attempt) keepLease(held context.Context, release func(error)) {
	for {
		select {
		case <-held.Done():
			return
		case <-time.After(beat(a.worker.Lease)):
		}
		// Cancelling a call would cost its connection.
		if err := a.renew(context.WithoutCancel(held)); errors.Is(err, store.ErrLeaseLost) || errors.Is(err, store.ErrDiskFull) {
			release(err)
		}
	}
}

func (a *attempt) snapshot() store.Job {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.job
}

func (a *attempt) renew(ctx context.Context) error {
	canceling, err := a.Store.RenewLease(ctx, a.snapshot(), a.worker.Lease)
	if canceling {
		a.canceling.Store(true)
	}
	return err
}

func (a *attempt) run(stopping, held context.Context, release func(error)) (outcome supervise.Outcome, err error) {
	dir, err := a.takeOver(a.job.ID, a.job.Attempt)
	if err != nil {
		return outcome, err
	}
	args, err := a.command(a.snapshot(), dir)
	if err != nil {
		return outcome, err
	}
	child, err := supervise.Start(a.worker.Program, append(args, a.worker.Flags...), a.worker.Nice)
	if err != nil {
		return outcome, err
	}
	defer context.AfterFunc(held, child.Kill)()
	a.follow(stopping, child, release)
	outcome = child.Wait()
	if err = context.Cause(held); err == nil && outcome.Ending == supervise.Succeeded {
		outcome.Result, err = saveResult(dir, outcome.Result, a.shorten)
	}
	return outcome, err
}

// follow listens to the child until it ends.
func (a *attempt) follow(stopping context.Context, child *supervise.Child, release func(error)) {
	ticker := time.NewTicker(beat(a.worker.Lease) / 4)
	defer ticker.Stop()
	for deadline := time.Now().Add(stopGrace); ; {
		select {
		case event, open := <-child.Events:
			if !open {
				return
			}
			a.note(event)
			if !event.Check {
				continue
			}
			if err := persist(stopping, a.worker.Lease, a.renew); err != nil {
				release(err)
			} else {
				child.Allow()
			}
		case <-ticker.C:
			switch {
			case stopping.Err() == nil && !a.canceling.Load():
				deadline = time.Now().Add(stopGrace)
			case time.Now().Before(deadline):
				child.Stop() // again and again, since frost may hand over to frost-cuda after reading it
			default:
				child.Kill()
			}
		}
	}
}

func (a *attempt) note(event supervise.Event) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	progress := &a.job.Progress
	switch training := a.job.Kind == store.Train; {
	case event.Message != "":
		message := a.shorten(event.Message)
		a.log.Info("job says", "message", message)
		progress.Messages = slices.Concat(progress.Messages[max(0, len(progress.Messages)+1-maxMessages):], []string{message})
	case event.Training != nil && training:
		progress.Position, progress.Activity = *event.Training, "training"
	case event.Task != nil && !training:
		progress.Position, progress.Activity = event.Task.Position, a.shorten(event.Task.Label)
	case event.Task != nil && event.Task.Step == 0:
		progress.Activity = a.shorten(event.Task.Label)
	}
}

func (a *attempt) finish(ctx context.Context, outcome supervise.Outcome) error {
	own, checkpoints := a.snapshot(), a.checkpointDigest(a.job.ID)
	job, err := a.Store.ChangeJob(ctx, own.ID, func(job *store.Job, _ store.Time) error {
		if job.Status != store.Running || job.Attempt != own.Attempt {
			return store.ErrLeaseLost
		}
		if job.Progress = own.Progress; outcome.Ending == supervise.Crashed {
			job.Crashes++
		}
		noteProgress(job, checkpoints)
		a.settle(job, outcome)
		return nil
	})
	if err == nil {
		a.log.Info("job stopped", "status", job.Status, "step", job.Step, "error", job.Error)
	}
	return err
}

func (a *attempt) settle(job *store.Job, outcome supervise.Outcome) {
	switch {
	case outcome.Ending == supervise.Succeeded:
		job.Status, job.Result, job.Fraction = store.Succeeded, outcome.Result, 1
	case outcome.Ending == supervise.Failed:
		job.Status, job.Error = store.Failed, explainFailure(a.shorten(outcome.Reason))
	case job.Crashes >= maxCrashes && !job.Canceling:
		job.Status = store.Failed
		job.Error = fmt.Sprintf("its process crashed %d times without progress (%s); if memory ran out, choose a smaller size. The worker's log has more",
			job.Crashes, outcome.Reason)
	default:
		requeue(job)
	}
}

func explainFailure(reason string) string {
	for _, symptom := range []error{syscall.ENOSPC, store.ErrDiskFull} {
		if strings.Contains(reason, symptom.Error()) {
			return fmt.Sprintf("the disk is full (%s); the last checkpoint is whole, so free some space and resume the job", reason)
		}
	}
	return reason
}
