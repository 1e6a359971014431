package store

import (
	"encoding/json"
	"slices"

	"frost/internal/supervise"
)

// Kind says which command a job runs.
type Kind string

// The kinds of job.
const (
	Train     Kind = "train"
	Translate Kind = "translate"
	Eval      Kind = "eval"
	Study     Kind = "study"
)

// Kinds lists them.
var Kinds = []Kind{Train, Translate, Eval, Study}

// Status is where a job stands.
type Status string

// A job is queued, then running, and may go back and forth before it ends.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Canceled  Status = "canceled"
)

// Statuses lists them.
var Statuses = []Status{Queued, Running, Succeeded, Failed, Canceled}

// Ended reports whether only a request can set the job going again.
func (s Status) Ended() bool { return !slices.Contains([]Status{Queued, Running}, s) }

// Job is the record of a job. Its JSON is what the API shows.
type Job struct {
	ID      string `json:"id"`
	Kind    Kind   `json:"kind"`
	Name    string `json:"name"`
	Dataset string `json:"dataset"`
	// Model is the name under which the job's input model was asked for.
	Model string `json:"model,omitempty"`
	Plan

	Status    Status `json:"status"`
	Canceling bool   `json:"canceling"`
	Progress
	Result json.RawMessage `json:"result"`
	Error  string          `json:"error,omitempty"`

	// Attempt counts the times that a worker took the job. It identifies the lease.
	Attempt int    `json:"attempts"`
	Worker  string `json:"worker,omitempty"`
	// Checkpoints is a digest of their names. Crashes and LostWorkers count from its last change.
	Checkpoints string `json:"-"`
	Crashes     int    `json:"-"`
	LostWorkers int    `json:"-"`
	// Ticket is the River job that may claim this one.
	Ticket   int64 `json:"-"`
	LeaseEnd Time  `json:"-"`

	Created  Time `json:"created_at"`
	Started  Time `json:"started_at,omitempty"`
	Finished Time `json:"finished_at,omitempty"`

	IdempotencyKey string `json:"-"`
	RequestHash    string `json:"-"`
}

// Cursor is the job's place in the list.
func (j Job) Cursor() Cursor { return Cursor{j.Created, j.ID} }

// Plan holds a job's checked settings, as text.
type Plan struct {
	// Config has a training config's keys, or the flags of translate or eval.
	Config map[string]string   `json:"config"`
	Seeds  []string            `json:"seeds,omitempty"`
	Sweep  map[string][]string `json:"sweep,omitempty"`
	// Eval has the flags with which a study scores its runs.
	Eval map[string]string `json:"eval,omitempty"`
}

// Progress is what a job's process last said of itself.
type Progress struct {
	supervise.Position
	Activity string   `json:"activity,omitempty"`
	Messages []string `json:"messages,omitempty"`
}

const jobColumns = `id, kind, name, dataset, model, plan, status, canceling, progress, result, error, attempt, worker,
	checkpoints, crashes, lost_workers, ticket, lease_end, created, started, finished, coalesce(idempotency_key, ''), request_hash`

func jobFields(j *Job) []any {
	return []any{
		&j.ID, &j.Kind, &j.Name, &j.Dataset, &j.Model, asJSON{&j.Plan}, &j.Status, &j.Canceling, asJSON{&j.Progress}, asJSON{&j.Result}, &j.Error, &j.Attempt, &j.Worker,
		&j.Checkpoints, &j.Crashes, &j.LostWorkers, &j.Ticket, &j.LeaseEnd, &j.Created, &j.Started, &j.Finished, &j.IdempotencyKey, &j.RequestHash,
	}
}
