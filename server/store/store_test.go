package store

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) (*Store, error) {
	s, err := Open(t.Context(), dir, "", slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err == nil {
		t.Cleanup(func() { must(0, s.Close()) })
	}
	return s, err
}

func TestMigrationsKeepRecordsAndRefuseANewerDatabase(t *testing.T) {
	dir := t.TempDir()
	first := must(open(t, dir))
	added := must(first.AddDataset(t.Context(), Dataset{ID: NewID(), Name: "kept"}))
	if got := must(must(open(t, dir)).Dataset(t.Context(), added.ID)); got.Name != "kept" || len(must(filepath.Glob(filepath.Join(dir, ".database-*")))) != 1 {
		t.Errorf("opened again, the record is %+v", got)
	}
	must(first.db.Exec("INSERT INTO river_migration (line, version) VALUES ('frost', 999)"))
	if _, err := open(t, dir); err == nil || !strings.Contains(err.Error(), "update this one") {
		t.Errorf("a newer database gave %v", err)
	}
}

func TestATicketThatIsTakenButNeverClaimedLapses(t *testing.T) {
	s, ctx := must(open(t, t.TempDir())), t.Context()
	dataset := must(s.AddDataset(ctx, Dataset{ID: NewID()}))
	must(s.AddJob(ctx, Job{ID: NewID(), Dataset: dataset.ID}))
	taken := must(s.AddJob(ctx, Job{ID: NewID(), Dataset: dataset.ID}))
	must(s.db.Exec("UPDATE river_job SET state = 'running' WHERE id = $1", taken.Ticket))
	if lapsed := must(s.LapsedJobs(ctx, 0)); !slices.Equal(lapsed, []string{taken.ID}) {
		t.Errorf("the lapsed jobs are %v, want %s", lapsed, taken.ID)
	}
}

func TestOnlyTheNewestAttemptRenewsTheLease(t *testing.T) {
	s, ctx := must(open(t, t.TempDir())), t.Context()
	id := must(s.AddJob(ctx, Job{ID: NewID(), Dataset: must(s.AddDataset(ctx, Dataset{ID: NewID()})).ID})).ID
	claim := func(job *Job, now Time) error {
		job.Status, job.Attempt, job.LeaseEnd = Running, job.Attempt+1, now
		return nil
	}
	replaced, current := must(s.ChangeJob(ctx, id, claim)), must(s.ChangeJob(ctx, id, claim))
	if _, err := s.RenewLease(ctx, replaced, time.Hour); !errors.Is(err, ErrLeaseLost) || len(must(s.LapsedJobs(ctx, time.Hour))) != 1 {
		t.Errorf("the replaced attempt got %v", err)
	}
	if must(s.RenewLease(ctx, current, time.Hour)); len(must(s.LapsedJobs(ctx, time.Hour))) != 0 {
		t.Error("a renewed lease has lapsed")
	}
}
