package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestBatchLeavesEveryGoodFileAndNothingElse(t *testing.T) {
	const files = batchFiles + 3
	dir, broken := t.TempDir(), errors.New("broken")
	var batch Batch
	var group errgroup.Group
	group.SetLimit(8)
	for i := range files {
		group.Go(func() error {
			return batch.Write(filepath.Join(dir, strconv.Itoa(i)), func(w io.Writer) error {
				_, err := io.WriteString(w, strconv.Itoa(i))
				return err
			})
		})
	}
	if err := batch.Write(filepath.Join(dir, "bad"), func(io.Writer) error { return broken }); !errors.Is(err, broken) {
		t.Errorf("got the error %v, want %v", err, broken)
	}
	if err := errors.Join(group.Wait(), batch.Flush()); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != files {
		t.Fatalf("the folder has %d files (%v), want %d", len(entries), err, files)
	}
	for _, entry := range entries {
		if data, err := os.ReadFile(filepath.Join(dir, entry.Name())); err != nil || string(data) != entry.Name() {
			t.Errorf("%s holds %q (%v)", entry.Name(), data, err)
		}
	}
}
