package jobs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"frost/internal/atomicfile"
	"frost/server/store"
	"frost/train/runfolder"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func entry(step int, loss float32) runfolder.Entry {
	return runfolder.Entry{Step: step, Losses: map[string]float32{"loss": loss}}
}

func TestAReplacedProcessCannotReachTheRun(t *testing.T) {
	const id = "abcdefgh"
	s := &Service{dir: t.TempDir()}
	must(0, os.MkdirAll(s.attemptDir(id, 0), 0o777))
	old := must(runfolder.Open(must(s.takeOver(id, 1)), runfolder.Fresh))
	defer old.Close()
	oldLog := must(old.Rewind(0))
	defer oldLog.Close()
	must(0, oldLog.Append(entry(1, 1)))

	dir := must(s.takeOver(id, 3))
	must(0, must(runfolder.Open(dir, runfolder.Resume)).Close()) // although the old process holds its lock
	before := must(os.ReadFile(filepath.Join(dir, logName)))

	must(0, oldLog.Append(entry(2, 2)))
	must(0, atomicfile.Copy(old.ModelPath(), filepath.Join(dir, logName)))
	if _, err := s.takeOver(id, 2); !errors.Is(err, store.ErrLeaseLost) {
		t.Errorf("an older attempt got %v", err)
	}
	if after := must(os.ReadFile(filepath.Join(s.Folder(id), logName))); len(before) == 0 || !slices.Equal(before, after) || s.checkpointDigest(id) != "" {
		t.Errorf("the run was changed; its log is %s", after)
	}
	if must(s.takeOver(id, 4)); !slices.Equal(must(s.attempts(id)), []int{4}) || !exists(filepath.Join(s.Folder(id), logName)) {
		t.Error("the next attempt did not keep the run alone")
	}
}

func TestTailGivesEachStepOnceAcrossARewind(t *testing.T) {
	dir := t.TempDir()
	folder := must(runfolder.Open(dir, runfolder.Fresh))
	defer folder.Close()
	var (
		tail  Tail
		steps []int
	)
	for _, run := range []struct {
		from, to int
		loss     float32
	}{{0, 4, 1}, {2, 3, 2}, {3, 7, 1.2345}, {1, 9, 3}} {
		log := must(folder.Rewind(run.from))
		for step := run.from + 1; step <= run.to; step++ {
			must(0, log.Append(entry(step, run.loss)))
		}
		must(0, log.Close())
		must(0, tail.Read(dir, func(step int, _ []byte) error { steps = append(steps, step); return nil }))
	}
	if fmt.Sprint(steps) != "[1 2 3 4 5 6 7 8 9]" {
		t.Errorf("got the steps %v", steps)
	}
	if curves := must(ReadCurves(dir, 9, 3)); len(curves.Points) != 3 || curves.Points[0]["loss"] != 1+4.0/3 || curves.Points[2]["step"] != 9 {
		t.Errorf("the curves are %v", curves)
	}
}
