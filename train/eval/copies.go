package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"frost/photo"
)

// findCopies names each domain's held-out files that a training folder has too, and says so.
func (s *Scorer) findCopies(ctx context.Context, job Job) (copies [2][]string, err error) {
	training := &Index{}
	for _, dir := range []string{job.Layout.TrainA, job.Layout.TrainB} {
		if dir != "" {
			names, _ := photo.List(dir) // a test set can be scored without its training set
			training.Add(Pictures{dir, names})
		}
	}
	for side, held := range job.HeldOut {
		for i := 0; i < len(held.Names) && ctx.Err() == nil; i++ {
			if training.Has(held.path(i)) {
				copies[side] = append(copies[side], held.Names[i])
			}
		}
		if n := len(copies[side]); n > 0 {
			s.progress.Say(fmt.Sprintf("the training set has %d of the %d pictures in %s too, which flatters the scores: %s", n, len(held.Names), held.Dir, firstFew(copies[side])))
		}
	}
	return copies, ctx.Err()
}

func firstFew(names []string) string {
	const shown = 3
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}

// Index finds copies of files under any name. It reads only those whose sizes
// agree, and passes over what cannot be read. The zero value is empty.
type Index struct {
	unread  map[int64][]string
	digests map[[sha256.Size]byte]bool
}

// Add takes note of some files.
func (x *Index) Add(p Pictures) {
	if x.unread == nil {
		x.unread, x.digests = map[int64][]string{}, map[[sha256.Size]byte]bool{}
	}
	for i := range p.Names {
		if info, err := os.Stat(p.path(i)); err == nil {
			x.unread[info.Size()] = append(x.unread[info.Size()], p.path(i))
		}
	}
}

// Has reports whether an added file has the same bytes as the one at path.
func (x *Index) Has(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	candidates, sizeKnown := x.unread[info.Size()]
	if !sizeKnown {
		return false
	}
	for _, candidate := range candidates {
		if data, err := os.ReadFile(candidate); err == nil {
			x.digests[sha256.Sum256(data)] = true
		}
	}
	x.unread[info.Size()] = nil
	data, err := os.ReadFile(path)
	return err == nil && x.digests[sha256.Sum256(data)]
}
