// Package jobs keeps a data folder and its database in step: data sets, the
// jobs that use them, and the workers that run each job as a frost command.
// docs/jobs.md describes the folder and the leases.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"frost/server/datasets"
	"frost/server/store"
)

// abandonedAfter is when an untouched upload is taken to be a dead process's.
const abandonedAfter = 24 * time.Hour

// The reasons to refuse a request, beside store.ErrNotFound.
var (
	ErrInvalid   = errors.New("invalid request")
	ErrConflict  = errors.New("not possible in this state")
	ErrKeyReused = errors.New("idempotency key reused")
	ErrQueueFull = errors.New("the queue is full")
)

// refusal is one of those reasons in words that a client may read.
type refusal struct {
	reason error
	text   string
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.reason }

func refuse(reason error, format string, args ...any) error {
	return refusal{reason, fmt.Sprintf(format, args...)}
}

// Service is an open data folder.
type Service struct {
	Store *store.Store
	dir   string
	log   *slog.Logger
}

// Open opens the data folder, making it if need be, and its database: the
// PostgreSQL one at a URL, or else the folder's own.
func Open(ctx context.Context, dir, database string, log *slog.Logger) (s *Service, err error) {
	s = &Service{log: log}
	if s.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.incomingDir(), 0o777); err != nil {
		return nil, fmt.Errorf("make the data folder: %w; choose another with --data", err)
	}
	if s.Store, err = store.Open(ctx, s.dir, database, log); err != nil {
		return nil, err
	}
	s.clearAbandonedUploads()
	return s, nil
}

// Close closes the database.
func (s *Service) Close() error { return s.Store.Close() }

// Dir is the data folder.
func (s *Service) Dir() string { return s.dir }

// ModelsDir is the folder of the named models.
func (s *Service) ModelsDir() string { return filepath.Join(s.dir, "models") }

func (s *Service) incomingDir() string         { return filepath.Join(s.dir, "incoming") }
func (s *Service) datasetDir(id string) string { return filepath.Join(s.dir, "datasets", id) }
func (s *Service) jobDir(id string) string     { return filepath.Join(s.dir, "jobs", id) }

// Stage makes a folder for an upload, on the disk where it will stay. The caller removes it.
func (s *Service) Stage() (string, error) {
	dir := filepath.Join(s.incomingDir(), store.NewID())
	return dir, os.MkdirAll(dir, 0o777)
}

func (s *Service) clearAbandonedUploads() {
	entries, _ := os.ReadDir(s.incomingDir()) // what stays is tried at the next start
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(s.incomingDir(), entry.Name()))
		}
	}
}

// AddDataset makes a data set of a folder of pictures.
func (s *Service) AddDataset(ctx context.Context, source datasets.Source) (added store.Dataset, err error) {
	if err := source.Check(); err != nil {
		return added, refuse(ErrInvalid, "%v", err)
	}
	stage, err := s.Stage()
	if err != nil {
		return added, err
	}
	defer os.RemoveAll(stage)
	added = store.Dataset{ID: store.NewID(), Name: source.Name}
	if added.Report, err = datasets.Build(ctx, source, stage); err != nil {
		return added, err
	}
	if added.Name == "" {
		added.Name = datasets.Tidy(added.A.Name + "2" + added.B.Name)
	}
	dir := s.datasetDir(added.ID)
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o777), os.Rename(stage, dir)); err != nil {
		return added, err
	}
	if added, err = s.Store.AddDataset(context.WithoutCancel(ctx), added); err != nil {
		return added, errors.Join(err, os.RemoveAll(dir))
	}
	s.log.Info("data set added", "dataset", added.ID, "name", added.Name, "skipped", added.SkippedCount)
	return added, nil
}

// Dataset returns a data set's record.
func (s *Service) Dataset(ctx context.Context, id string) (store.Dataset, error) {
	return find(ctx, "data set", id, s.Store.Dataset)
}

// Job returns a job's record.
func (s *Service) Job(ctx context.Context, id string) (store.Job, error) {
	return find(ctx, "job", id, s.Store.Job)
}

func find[T any](ctx context.Context, what, id string, read func(context.Context, string) (T, error)) (record T, err error) {
	if err = store.ErrNotFound; store.IsID(id) {
		record, err = read(ctx, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = refuse(err, "there is no %s %q", what, id)
	}
	return record, err
}

// DeleteDataset removes a data set. The pictures that it only links to stay.
func (s *Service) DeleteDataset(ctx context.Context, id string) error {
	if _, err := s.Dataset(ctx, id); err != nil {
		return err
	}
	if err := s.Store.DeleteDataset(ctx, id); errors.Is(err, store.ErrInUse) {
		return refuse(ErrConflict, "a queued or running job uses data set %s; cancel it first", id)
	} else if err != nil {
		return err
	}
	s.log.Info("data set deleted", "dataset", id)
	return os.RemoveAll(s.datasetDir(id))
}
