package jobs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"frost/server/store"
)

// DefaultLease has a dead worker's job running again well within a minute.
const DefaultLease = 15 * time.Second

const (
	// A job fails after this many crashes, or lost workers, with no new checkpoint between
	// them. Workers vanish for many reasons, and seldom is the job one of them.
	maxCrashes     = 3
	maxLostWorkers = 25

	beatsPerLease = 5
	slowestBeat   = 500 * time.Millisecond
)

// errOvertaken leaves a job as it is, because it has moved on since it was looked at.
var errOvertaken = errors.New("the job has moved on")

// Worker says how to run jobs.
type Worker struct {
	// Program is frost itself, and Flags go to each of its commands.
	Program string
	Flags   []string
	Device  string
	// Nice is how far below the worker's own priority a job runs.
	Nice  int
	Lease time.Duration
}

func (w Worker) name() string {
	host, _ := os.Hostname() // it is only for show
	return fmt.Sprintf("%s/%d/%s", host, os.Getpid(), w.Device)
}

// beat is the time between renewals, which also carry progress and fetch cancellations.
func beat(lease time.Duration) time.Duration { return min(lease/beatsPerLease, slowestBeat) }

// Work runs jobs one at a time. When ctx ends, the job under way saves and is queued again.
func (s *Service) Work(ctx context.Context, worker Worker) error {
	return s.Store.Work(ctx, beat(worker.Lease), func(id string, ticket int64) {
		s.Store.KeepReserve()
		var job store.Job
		err := persist(ctx, worker.Lease, func(ctx context.Context) (err error) {
			job, err = s.claim(ctx, id, ticket, worker)
			return err
		})
		if err == nil {
			newAttempt(s, worker, job).carryOut(ctx)
		} else if errors.Is(err, store.ErrUnavailable) {
			s.log.Error("cannot claim a job", "job", id, "error", err)
		}
	})
}

func (s *Service) claim(ctx context.Context, id string, ticket int64, worker Worker) (store.Job, error) {
	return s.Store.ChangeJob(ctx, id, func(job *store.Job, now store.Time) error {
		if job.Status != store.Queued || job.Ticket != ticket {
			return errOvertaken
		}
		job.Status, job.Worker, job.Activity = store.Running, worker.name(), "starting"
		job.Attempt++
		job.LeaseEnd = now + store.Time(worker.Lease.Milliseconds())
		return nil
	})
}

// persist repeats a call for as long as the database is away. Once the process
// is stopping, it tries for only one more lease.
func persist(stopping context.Context, lease time.Duration, call func(context.Context) error) error {
	deadline := time.Now().Add(lease)
	for {
		err := call(context.WithoutCancel(stopping))
		if stopping.Err() == nil {
			deadline = time.Now().Add(lease)
		}
		if !errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrDiskFull) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(beat(lease))
	}
}

// Rescue queues again the jobs whose lease has run out, until ctx ends. Every process does it.
func (s *Service) Rescue(ctx context.Context, lease time.Duration) {
	for pause := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		pause = lease / beatsPerLease
		if err := s.rescueLapsed(ctx, lease); err != nil && ctx.Err() == nil {
			s.log.Warn("cannot look for lapsed leases", "error", err)
			s.awaitDatabase(ctx, lease)
			pause = lease // nobody could renew a lease meanwhile, so all get the time to
		}
	}
}

func (s *Service) awaitDatabase(ctx context.Context, lease time.Duration) {
	for ctx.Err() == nil {
		if _, err := s.Store.CountJobs(ctx); err == nil {
			return
		}
		time.Sleep(beat(lease))
	}
}

func (s *Service) rescueLapsed(ctx context.Context, lease time.Duration) error {
	ids, err := s.Store.LapsedJobs(ctx, lease)
	for _, id := range ids {
		checkpoints := s.checkpointDigest(id)
		job, err := s.Store.ChangeJob(ctx, id, func(job *store.Job, now store.Time) error {
			if job.LeaseEnd == 0 || job.LeaseEnd > now {
				return errOvertaken
			}
			if job.Status == store.Running {
				job.LostWorkers++
			}
			noteProgress(job, checkpoints)
			requeue(job)
			return nil
		})
		if errors.Is(err, store.ErrUnavailable) {
			return err
		} else if err == nil {
			s.log.Warn("a worker's lease ran out", "job", id, "attempt", job.Attempt, "status", job.Status)
		}
	}
	return err
}

// noteProgress forgives a job that has saved something new.
func noteProgress(job *store.Job, checkpoints string) {
	if checkpoints != job.Checkpoints {
		job.Checkpoints, job.Crashes, job.LostWorkers = checkpoints, 0, 0
	}
}

// requeue settles a job that has stopped short of its end.
func requeue(job *store.Job) {
	switch {
	case job.Canceling:
		job.Status = store.Canceled
	case job.LostWorkers >= maxLostWorkers:
		job.Status = store.Failed
		job.Error = fmt.Sprintf("%d workers in a row vanished before it saved anything new; see their logs and their memory, then resume it", maxLostWorkers)
	default:
		job.Status = store.Queued
	}
}
