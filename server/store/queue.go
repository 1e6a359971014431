package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

// River hands out the work: each time a job is queued, it gets a River job, its
// ticket. River tells a dead worker from a busy one by age alone, which is no
// use for runs of days, so the job's own row holds a short lease.

// River's priorities. A job that has run before goes ahead of new ones.
const (
	priorityAgain = 1
	priorityNew   = 2
)

// ErrLeaseLost marks an attempt that no longer owns its job.
var ErrLeaseLost = errors.New("the lease was lost")

type ticketArgs struct {
	Job string `json:"job"`
}

func (ticketArgs) Kind() string { return "frost_job" }

func (s *Store) issueTicket(ctx context.Context, tx *sql.Tx, job *Job) error {
	if err := s.holdDataset(ctx, tx, job.Dataset); errors.Is(err, ErrNotFound) {
		return ErrNoDataset
	} else if err != nil {
		return err
	}
	priority := priorityNew
	if job.Attempt > 0 {
		priority = priorityAgain
	}
	ticket, err := s.tickets.InsertTx(ctx, tx, ticketArgs{job.ID}, &river.InsertOpts{Priority: priority})
	if err != nil {
		return failure(err)
	}
	job.Ticket = ticket.Job.ID
	return nil
}

// voidTicket takes a ticket out of the queue, or lets River clear away a dead worker's.
func (s *Store) voidTicket(ctx context.Context, tx *sql.Tx, ticket int64) error {
	if _, err := s.tickets.JobCancelTx(ctx, tx, ticket); !errors.Is(err, river.ErrNotFound) {
		return failure(err)
	}
	return nil
}

// Work calls work for one ticket at a time, looking for more at every interval.
// When ctx ends it waits for the call under way.
func (s *Store) Work(ctx context.Context, interval time.Duration, work func(job string, ticket int64)) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, ticket *river.Job[ticketArgs]) error {
		if ctx.Err() != nil {
			return river.JobSnooze(0) // for another worker
		}
		work(ticket.Args.Job, ticket.ID)
		return nil
	}))
	client, err := river.NewClient(s.driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}},
		JobTimeout: -1, PollOnly: true, FetchPollInterval: interval, FetchCooldown: interval / 4, Logger: s.log,
	})
	if err != nil {
		return err
	}
	steady := context.WithoutCancel(ctx)
	if err := client.Start(steady); err != nil {
		return failure(err)
	}
	<-ctx.Done()
	return client.Stop(steady)
}

// RenewLease extends an attempt's lease and records its progress. A lease that
// has run out is renewed too, as long as nobody has requeued the job.
func (s *Store) RenewLease(ctx context.Context, job Job, lease time.Duration) (canceling bool, err error) {
	canceling, err = only(query(ctx, s, itself[bool],
		"UPDATE jobs SET lease_end = "+s.now+" + $3, progress = $4 WHERE id = $1 AND attempt = $2 AND status = 'running' RETURNING canceling",
		job.ID, job.Attempt, lease.Milliseconds(), asJSON{job.Progress}))
	if errors.Is(err, ErrNotFound) {
		return false, ErrLeaseLost
	}
	return canceling, err
}

// LapsedJobs returns the ids of the jobs whose lease has run out. A worker may
// die between taking a ticket and claiming its job, so a taken ticket starts a lease too.
func (s *Store) LapsedJobs(ctx context.Context, lease time.Duration) ([]string, error) {
	_, err := query(ctx, s, itself[string], "UPDATE jobs SET lease_end = "+s.now+` + $1 WHERE status = 'queued' AND lease_end = 0
		AND NOT EXISTS (SELECT 1 FROM river_job WHERE river_job.id = jobs.ticket AND state = 'available') RETURNING id`, lease.Milliseconds())
	if err != nil {
		return nil, err
	}
	return query(ctx, s, itself[string], "SELECT id FROM jobs WHERE status IN ('queued', 'running') AND lease_end BETWEEN 1 AND "+s.now)
}
