package eval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"frost/photo"
)

const (
	// fewestPictures is what a covariance needs.
	fewestPictures = 2
	// longestAspect bounds a transformer's tokens, whose cost grows with their square.
	longestAspect = 8
	// mostAtOnce pictures are in memory. A few keep the networks busy.
	mostAtOnce = 8
)

// Pictures names files below a folder.
type Pictures struct {
	Dir   string
	Names []string
}

// List finds the pictures in dir and below it, in sorted order.
func List(dir string) (Pictures, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return Pictures{}, fmt.Errorf("%s is not a folder; give the folder that holds the pictures", dir)
	}
	names, err := photo.List(dir)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no pictures; give a folder of JPEG or PNG files", dir)
	}
	return Pictures{dir, names}, err
}

func (p Pictures) path(i int) string { return filepath.Join(p.Dir, p.Names[i]) }

// enough refuses a set whose spread cannot be measured.
func (p Pictures) enough(usable int) error {
	if usable >= fewestPictures {
		return nil
	}
	return fmt.Errorf("%s has only %d picture to score, and a Fréchet or kernel distance needs at least %d on each side; use a hundred or more", p.Dir, usable, fewestPictures)
}

// picture is an image, known by its colours alone.
type picture struct {
	pixels *image.NRGBA
	digest [sha256.Size]byte
}

func newPicture(img *image.NRGBA) picture {
	hash, size := sha256.New(), img.Rect.Size()
	_, _ = fmt.Fprint(hash, size)
	for y := range size.Y {
		hash.Write(img.Pix[y*img.Stride:][:4*size.X])
	}
	return picture{img, [sha256.Size]byte(hash.Sum(nil))}
}

// unusable marks a fault of one file, which scoring can do without.
type unusable struct{ error }

// read ignores colour profiles, as the scores' originals do. A tenth of horse2zebra's test pictures have one.
func (p Pictures) read(i int) (picture, error) {
	img, err := photo.ReadWithoutProfile(p.path(i))
	if err != nil {
		return picture{}, unusable{err}
	}
	if size := img.Rect.Size(); max(size.X, size.Y) > longestAspect*min(size.X, size.Y) {
		return picture{}, unusable{fmt.Errorf("%s: at %dx%d it is over %d times as long as it is wide; crop it", p.path(i), size.X, size.Y, longestAspect)}
	}
	return newPicture(img), nil
}

// each works through count pictures, a few at a time. It returns the indices
// that succeeded, and notes the unusable ones in scores.
func (s *Scorer) each(ctx context.Context, label string, count int, scores *Scores, work func(ctx context.Context, i int) error) (done []int, err error) {
	s.progress.Begin(label, count)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0)+1, mostAtOnce))
	faults := make([]error, count)
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			defer s.progress.Advance("")
			err := work(groupCtx, i)
			if _, skip := errors.AsType[unusable](err); !skip {
				return err
			}
			faults[i] = err
			s.progress.Say("skipped " + err.Error())
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, fault := range faults {
		if fault == nil {
			done = append(done, i)
		} else {
			scores.Skipped = append(scores.Skipped, fault.Error())
		}
	}
	return done, ctx.Err()
}
