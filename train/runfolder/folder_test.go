package runfolder

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"frost/internal/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderWith(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		must(t, atomicfile.Write(filepath.Join(dir, name), func(io.Writer) error { return nil }))
	}
	return dir
}

func open(t *testing.T, dir string, mode Mode) *Folder {
	t.Helper()
	f, err := Open(dir, mode)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func rewind(t *testing.T, f *Folder, step int, entries ...int) {
	t.Helper()
	log, err := f.Rewind(step)
	must(t, err)
	for _, n := range entries {
		must(t, log.Append(Entry{Step: n, Took: 1500 * time.Millisecond, Rate: 2e-4, Losses: map[string]float32{"gan_a": 0.1}}))
	}
	must(t, log.Close())
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != lockName {
			got = append(got, path)
		}
		return err
	}))
	if !slices.Equal(got, want) {
		t.Errorf("folder holds %q, want %q", got, want)
	}
}

func TestOpenRefuses(t *testing.T) {
	busy := folderWith(t, configName)
	open(t, busy, Resume)
	for _, c := range []struct {
		dir  string
		mode Mode
		want string
	}{
		{folderWith(t, modelName), Fresh, "--overwrite"},
		{folderWith(t, "notes.txt"), Resume, "no run to resume"},
		{busy, Overwrite, "in use"},
	} {
		if _, err := Open(c.dir, c.mode); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestRunThatNeverStartsLeavesOnlyWhatWasThere(t *testing.T) {
	empty := t.TempDir()
	for dir, kept := range map[string]bool{empty: true, filepath.Join(empty, "new"): false} {
		f, err := Open(dir, Fresh)
		must(t, err)
		must(t, f.Close())
		if _, err := os.Stat(dir); (err == nil) != kept {
			t.Errorf("%s: kept is %v, want %v", dir, err == nil, kept)
		}
	}
}

func TestStartingOverKeepsOtherFiles(t *testing.T) {
	dir := folderWith(t, modelName, "notes.txt", "checkpoints/step-0000005.safetensors",
		"checkpoints/step-0000005.safetensors.best", "samples/step-0000005.jpg", "samples/mine.jpg")
	rewind(t, open(t, dir, Overwrite), 0)
	wantFiles(t, dir, "checkpoints/step-0000005.safetensors.best", logName, "notes.txt", "samples/mine.jpg")
}

func TestRewindRemovesUnfinishedWrites(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir, Fresh)
	// The write then fails, having lost its temporary file.
	_ = atomicfile.Write(f.CheckpointPath(1), func(io.Writer) error {
		rewind(t, f, 0)
		wantFiles(t, dir, logName)
		return nil
	})
}

func TestRewindCutsLogAndSamples(t *testing.T) {
	dir := folderWith(t, "samples/step-0000002.jpg", "samples/step-0000003.jpg", modelName)
	f := open(t, dir, Resume)
	rewind(t, f, 3, 1, 2, 3, 4)
	rewind(t, f, 2, 3)
	path := filepath.Join(dir, logName)
	want := ""
	for _, step := range []string{"1", "2", "3"} {
		want += `{"step":` + step + `,"seconds":1.500000,"learning_rate":0.0002,"gan_a":0.1}` + "\n"
	}
	must(t, os.Truncate(path, int64(len(want)-1))) // a line that a crash cut short
	rewind(t, f, 3, 3)
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("log is %q (%v), want %q", got, err, want)
	}
	wantFiles(t, dir, logName, modelName, "samples/step-0000002.jpg")
}

func TestPruneKeepsNewest(t *testing.T) {
	dir := folderWith(t, "checkpoints/step-0000001.safetensors", "checkpoints/step-9999999.safetensors", "checkpoints/step-10000000.safetensors")
	f := open(t, dir, Resume)
	must(t, f.Prune(2))
	wantFiles(t, dir, "checkpoints/step-10000000.safetensors", "checkpoints/step-9999999.safetensors")
	if last, err := f.LastCheckpoint(); err != nil || last != 10000000 {
		t.Errorf("last checkpoint is %d (%v)", last, err)
	}
}

func TestModelWithoutCheckpointCannotResume(t *testing.T) {
	if _, err := open(t, folderWith(t, modelName), Resume).LastCheckpoint(); err == nil {
		t.Error("a resume from step 0 would replace the model")
	}
}
