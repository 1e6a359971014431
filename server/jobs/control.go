package jobs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"

	"frost/server/store"
)

// Submission is a Request with what only the server knows.
type Submission struct {
	Request
	// Key, if not empty, makes a repeat of the request return the first job.
	Key string
	// MaxQueued is the length at which the queue takes no more.
	MaxQueued int
	// OpenModel finds the request's model. It checks the settings that the model is to run with, and may add to them.
	OpenModel func(settings map[string]string) (Input, error)
}

// Input is the model that a job starts from. The job keeps its own copy.
type Input struct {
	Family string
	Save   func(path string) error
}

// Submit checks a request and queues its job. For a repeated request, fresh is false.
func (s *Service) Submit(ctx context.Context, submission Submission) (job store.Job, fresh bool, err error) {
	submission.Kind = cmp.Or(submission.Kind, store.Train)
	if job, err = s.repeated(ctx, submission); !errors.Is(err, store.ErrNotFound) {
		return job, false, err
	}
	job, input, err := s.draft(ctx, submission)
	if err != nil {
		return job, false, err
	}
	if job, err = s.add(context.WithoutCancel(ctx), job, input); errors.Is(err, store.ErrKeyTaken) {
		job, err = s.repeated(ctx, submission)
		return job, false, err
	}
	return job, true, err
}

func (s *Service) repeated(ctx context.Context, submission Submission) (store.Job, error) {
	if submission.Key == "" {
		return store.Job{}, store.ErrNotFound
	}
	job, err := s.Store.JobWithKey(ctx, submission.Key)
	if err == nil && job.RequestHash != submission.hash() {
		err = refuse(ErrKeyReused, "job %s was made under this Idempotency-Key from another request; use a new key", job.ID)
	}
	return job, err
}

func (s *Service) draft(ctx context.Context, submission Submission) (job store.Job, input Input, err error) {
	if submission.Dataset == "" {
		return job, input, refuse(ErrInvalid, "dataset is missing; give the id that its upload returned")
	}
	dataset, err := s.Dataset(ctx, submission.Dataset)
	if err != nil {
		return job, input, err
	}
	settings := submission.Config.text()
	if submission.Model != "" {
		if input, err = submission.OpenModel(settings); err != nil {
			return job, input, err
		}
	}
	job = store.Job{
		ID: store.NewID(), Kind: submission.Kind, Name: submission.name(dataset), Dataset: dataset.ID,
		Model: submission.Model, IdempotencyKey: submission.Key, RequestHash: submission.hash(),
	}
	if job.Plan, err = submission.plan(settings, dataset, input.Family); err != nil {
		return job, input, refuse(ErrInvalid, "%v", err)
	}
	counts, err := s.Store.CountJobs(ctx)
	if counts[store.Queued] >= submission.MaxQueued {
		err = refuse(ErrQueueFull, "%d jobs are waiting already; try again when some have run", counts[store.Queued])
	}
	return job, input, err
}

// add makes the job's folder first, so that no worker can find it missing.
func (s *Service) add(ctx context.Context, job store.Job, input Input) (added store.Job, err error) {
	err = os.MkdirAll(s.attemptDir(job.ID, 0), 0o777)
	if err == nil && input.Save != nil {
		err = input.Save(s.inputPath(job.ID))
	}
	if err == nil {
		added, err = s.Store.AddJob(ctx, job)
	}
	switch {
	case err == nil:
		s.log.Info("job queued", "job", job.ID, "kind", job.Kind, "name", job.Name)
	case errors.Is(err, store.ErrUnavailable): // the commit may have gone through all the same
	default:
		_ = os.RemoveAll(s.jobDir(job.ID))
	}
	return added, err
}

// Cancel ends a queued job, or asks a running one to save and stop.
func (s *Service) Cancel(ctx context.Context, id string) (store.Job, error) {
	return s.change(ctx, id, func(job *store.Job) error {
		switch job.Status {
		case store.Queued:
			job.Status = store.Canceled
		case store.Running:
			job.Canceling = true
		case store.Succeeded, store.Failed:
			return refuse(ErrConflict, "job %s has %s already", id, job.Status)
		case store.Canceled:
		}
		return nil
	})
}

// Extension changes a training job as it is resumed.
type Extension struct {
	Config    Settings `json:"config"`
	MoreSteps int      `json:"more_steps"`
}

// Resume queues an ended job again. Training goes on from its newest checkpoint.
func (s *Service) Resume(ctx context.Context, id string, extension Extension) (store.Job, error) {
	job, err := s.change(ctx, id, func(job *store.Job) error {
		if !job.Status.Ended() {
			return refuse(ErrConflict, "job %s is %s; only one that has ended can be resumed", id, job.Status)
		}
		if err := extension.apply(job); err != nil {
			return err
		}
		job.Status, job.Error, job.Result, job.Crashes, job.LostWorkers = store.Queued, "", nil, 0, 0
		return nil
	})
	if errors.Is(err, store.ErrNoDataset) {
		err = refuse(ErrConflict, "job %s cannot go on: %v", id, err)
	}
	return job, err
}

func (e Extension) apply(job *store.Job) error {
	changes, err := e.changes(job)
	if err != nil {
		return err
	}
	changed := overlay(job.Config, changes)
	if job.Status == store.Succeeded && (maps.Equal(changed, job.Config) || !slices.ContainsFunc(slices.Collect(maps.Keys(changes)), isBudget)) {
		return refuse(ErrConflict, "job %s has finished; only training can go on, with more_steps or a larger budget in config", job.ID)
	}
	if len(changes) == 0 {
		return nil
	}
	if err := checkChange(job, changed); err != nil {
		return refuse(ErrInvalid, "%v", err)
	}
	job.Config = changed
	return nil
}

func (e Extension) changes(job *store.Job) (map[string]string, error) {
	changes := e.Config.text()
	switch {
	case job.Kind != store.Train && (len(changes) > 0 || e.MoreSteps != 0):
		return nil, refuse(ErrInvalid, "only a training job can be changed as it is resumed; send no body")
	case e.MoreSteps < 0 || e.MoreSteps > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(changes)), isBudget):
		return nil, refuse(ErrInvalid, "more_steps must be above 0, and come without another budget")
	case e.MoreSteps > 0:
		changes["max_train_steps"] = strconv.Itoa(job.Step + e.MoreSteps)
	}
	return changes, nil
}

// checkChange refuses what the run's checkpoint would.
func checkChange(job *store.Job, changed map[string]string) error {
	before, beforeErr := resolve(job.Config)
	after, afterErr := resolve(changed)
	if err := cmp.Or(afterErr, beforeErr); err != nil || job.Checkpoints == "" {
		return err
	}
	if after.MaxSteps > 0 && after.MaxSteps < job.Step {
		return refuse(ErrInvalid, "max_train_steps is %d, and the job is at step %d already; raise it", after.MaxSteps, job.Step)
	}
	_, err := after.ChangesSince(before.Record())
	return err
}

func (s *Service) change(ctx context.Context, id string, change func(*store.Job) error) (store.Job, error) {
	return find(ctx, "job", id, func(ctx context.Context, id string) (store.Job, error) {
		return s.Store.ChangeJob(ctx, id, func(job *store.Job, _ store.Time) error { return change(job) })
	})
}

// Delete removes a job that is not running, and all its files.
func (s *Service) Delete(ctx context.Context, id string) error {
	if _, err := s.Job(ctx, id); err != nil {
		return err
	}
	if err := s.Store.DeleteJob(ctx, id); errors.Is(err, store.ErrInUse) {
		return refuse(ErrConflict, "job %s is running; cancel it first", id)
	} else if err != nil {
		return err
	}
	s.log.Info("job deleted", "job", id)
	return os.RemoveAll(s.jobDir(id))
}
