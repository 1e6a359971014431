package store

import (
	"context"
	"database/sql"
	"errors"
)

var (
	// ErrKeyTaken marks an idempotency key that another job has.
	ErrKeyTaken = errors.New("the idempotency key is taken")
	// ErrNoDataset marks a job that cannot be queued because its data set is gone.
	ErrNoDataset = errors.New("its data set has been deleted")
)

// AddJob records a job and queues it, in one transaction.
func (s *Store) AddJob(ctx context.Context, job Job) (added Job, err error) {
	err = s.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := s.issueTicket(ctx, tx, &job); err != nil {
			return err
		}
		err := tx.QueryRowContext(ctx, `INSERT INTO jobs (id, kind, name, dataset, model, plan, idempotency_key, request_hash, ticket, status, created)
			VALUES ($1, $2, $3, $4, $5, $6, nullif($7, ''), $8, $9, 'queued', `+s.now+`)
			ON CONFLICT (idempotency_key) DO NOTHING RETURNING `+jobColumns,
			job.ID, job.Kind, job.Name, job.Dataset, job.Model, asJSON{job.Plan}, job.IdempotencyKey, job.RequestHash, job.Ticket,
		).Scan(jobFields(&added)...)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrKeyTaken
		}
		return failure(err)
	})
	return added, err
}

// Job returns one job.
func (s *Store) Job(ctx context.Context, id string) (Job, error) {
	return only(query(ctx, s, jobFields, "SELECT "+jobColumns+" FROM jobs WHERE id = $1", id))
}

// JobWithKey returns the job that was submitted under an idempotency key.
func (s *Store) JobWithKey(ctx context.Context, key string) (Job, error) {
	return only(query(ctx, s, jobFields, "SELECT "+jobColumns+" FROM jobs WHERE idempotency_key = $1", key))
}

// JobFilter narrows a list by each member that is not empty.
type JobFilter struct {
	Kind   Kind
	Status Status
	Model  string
}

// Jobs returns a page of the jobs.
func (s *Store) Jobs(ctx context.Context, filter JobFilter, page Page) ([]Job, error) {
	return query(ctx, s, jobFields,
		"SELECT "+jobColumns+" FROM jobs WHERE $4 IN ('', kind) AND $5 IN ('', status) AND $6 IN ('', model) AND"+pageClause,
		page.args(filter.Kind, filter.Status, filter.Model)...)
}

// CountJobs returns how many jobs have each status.
func (s *Store) CountJobs(ctx context.Context) (map[Status]int, error) {
	type group struct {
		status Status
		count  int
	}
	groups, err := query(ctx, s, func(g *group) []any { return []any{&g.status, &g.count} }, "SELECT status, count(*) FROM jobs GROUP BY status")
	counts := map[Status]int{}
	for _, g := range groups {
		counts[g.status] = g.count
	}
	return counts, err
}

// ChangeJob locks a job and saves what change makes of it, unless change fails.
// The queue and the job's times follow its status.
func (s *Store) ChangeJob(ctx context.Context, id string, change func(job *Job, now Time) error) (job Job, err error) {
	err = s.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		var now Time
		row := tx.QueryRowContext(ctx, "SELECT "+jobColumns+", "+s.now+" FROM jobs WHERE id = $1"+s.forUpdate, id)
		if err := row.Scan(append(jobFields(&job), &now)...); err != nil {
			return failure(err)
		}
		if err := change(&job, now); err != nil {
			return err
		}
		if err := s.followStatus(ctx, tx, &job, now); err != nil {
			return err
		}
		return saveJob(ctx, tx, job)
	})
	return job, err
}

func (s *Store) followStatus(ctx context.Context, tx *sql.Tx, job *Job, now Time) error {
	if job.Status == Running {
		if job.Started == 0 {
			job.Started = now
		}
		return nil
	}
	job.Canceling, job.LeaseEnd, job.Worker, job.Activity, job.SecondsLeft = false, 0, "", "", 0
	if err := s.voidTicket(ctx, tx, job.Ticket); err != nil {
		return err
	}
	if job.Status == Queued {
		job.Finished = 0
		return s.issueTicket(ctx, tx, job)
	}
	job.Finished = now
	return nil
}

func saveJob(ctx context.Context, tx *sql.Tx, j Job) error {
	_, err := tx.ExecContext(ctx, `UPDATE jobs SET plan = $2, status = $3, canceling = $4, progress = $5, result = $6, error = $7, attempt = $8,
		worker = $9, crashes = $10, lost_workers = $11, ticket = $12, lease_end = $13, started = $14, finished = $15, checkpoints = $16 WHERE id = $1`,
		j.ID, asJSON{j.Plan}, j.Status, j.Canceling, asJSON{j.Progress}, asJSON{j.Result}, j.Error, j.Attempt,
		j.Worker, j.Crashes, j.LostWorkers, j.Ticket, j.LeaseEnd, j.Started, j.Finished, j.Checkpoints)
	return failure(err)
}

// DeleteJob removes the record. It returns ErrInUse for a running job.
func (s *Store) DeleteJob(ctx context.Context, id string) error {
	return s.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		var job Job
		if err := tx.QueryRowContext(ctx, "DELETE FROM jobs WHERE id = $1 RETURNING status, ticket", id).Scan(&job.Status, &job.Ticket); err != nil {
			return failure(err)
		}
		if job.Status == Running {
			return ErrInUse
		}
		return s.voidTicket(ctx, tx, job.Ticket)
	})
}
