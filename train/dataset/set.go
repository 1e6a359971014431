// Package dataset finds a data set's pictures, prepares each once into a cache
// on disk, and draws training batches from them.
package dataset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"path/filepath"

	"frost/internal/diskcache"
	"frost/masks"
	"frost/masks/maskfile"
	"frost/photo"
)

// Options say which pictures to train on and how to prepare them.
type Options struct {
	Layout   Layout
	Prep     Prep
	MaskMode masks.Mode
	// MaskParams shape the masks that are computed; the zero value is FROST's.
	MaskParams masks.Params
	// MaskDir holds masks as `frost masks` writes them. Those it lacks, or all
	// of them if it is "", are computed.
	MaskDir string
	// CacheDir is "" for the user's cache folder.
	CacheDir   string
	CacheBytes int64
}

// Progress hears of work as it is done, from several goroutines at once.
type Progress interface {
	// Begin starts a task of total units, ending the one before.
	Begin(label string, total int)
	// Advance counts one unit, with a short status to show.
	Advance(detail string)
	// Say gives the user a line to read.
	Say(message string)
}

// Set is the training pictures of both domains. Arrays of two are A, then B.
type Set struct {
	options Options
	domains [2]*domain
}

// Open prepares every picture that is not in the cache yet. It names and skips
// those that cannot be used.
func Open(ctx context.Context, options Options, progress Progress) (*Set, error) {
	cache, err := diskcache.Open(options.CacheDir, "picture", options.CacheBytes)
	if err != nil {
		return nil, fmt.Errorf("%w; set cache_dir", err)
	}
	options.MaskParams = cmp.Or(options.MaskParams, masks.DefaultParams())
	s := &Set{options: options}
	for i, dir := range []string{options.Layout.TrainA, options.Layout.TrainB} {
		if s.domains[i], err = listDomain(dir, []string{maskfile.SplitA, maskfile.SplitB}[i], &s.options, cache); err != nil {
			return nil, err
		}
	}
	progress.Begin("preparing pictures", len(s.domains[0].items)+len(s.domains[1].items))
	for _, d := range s.domains {
		if err := d.fill(ctx, progress); err != nil {
			return nil, err
		}
	}
	if cache.Overflowed() && options.CacheBytes > 0 {
		progress.Say("the pictures outgrow cache_limit_gb, so some will be decoded each time they are drawn")
	}
	s.reportComputedMasks(progress)
	return s, cache.Trim()
}

// reportComputedMasks keeps a mistyped mask folder from going unnoticed.
func (s *Set) reportComputedMasks(progress Progress) {
	for _, d := range s.domains {
		missing := 0
		for _, it := range d.items {
			if !it.hasMask {
				missing++
			}
		}
		if d.maskFiles != nil && missing > 0 {
			progress.Say(fmt.Sprintf("%s has no %s mask for %d of the %d pictures in %s, so those were computed",
				s.options.MaskDir, s.options.MaskMode, missing, len(d.items), filepath.Base(d.dir)))
		}
	}
}

// EpochSize is the number of pairs in an epoch: the larger domain's pictures.
func (s *Set) EpochSize() int { return max(len(s.domains[0].items), len(s.domains[1].items)) }

// Fingerprints describe each domain in words that change when its content does.
func (s *Set) Fingerprints() (prints [2]string) {
	for i, d := range s.domains {
		hash := sha256.New()
		for _, it := range d.items {
			hash.Write(it.content[:])
		}
		prints[i] = fmt.Sprintf("%d pictures (%x)", len(d.items), hash.Sum(nil)[:6])
	}
	return prints
}

// Scale is the short side at which a model trained on this set should see a
// photo. Where pictures keep their aspect, the first one stands for all.
func (s *Set) Scale() (int, error) {
	if s.options.Prep.fit == fitSquare {
		return s.options.Prep.Crop, nil
	}
	pic, err := s.domains[0].picture(s.domains[0].items[0])
	return min(pic.size.X, pic.size.Y), err
}

// Previews returns the centre crops of up to count pictures from each domain,
// evenly spaced through its test folder, or its training folder without one.
func (s *Set) Previews(count int) (previews [2][]*image.NRGBA) {
	for i, test := range []string{s.options.Layout.TestA, s.options.Layout.TestB} {
		if previews[i] = s.options.Prep.previews(test, count); len(previews[i]) == 0 {
			previews[i] = s.options.Prep.previews(s.domains[i].dir, count)
		}
	}
	return previews
}

// previews passes over what it cannot read: they are only for show.
func (p Prep) previews(dir string, count int) (crops []*image.NRGBA) {
	if dir == "" {
		return nil
	}
	names, _ := photo.List(dir)
	count = min(count, len(names))
	for i := range count {
		img, err := photo.Read(filepath.Join(dir, names[i*len(names)/count]))
		if err != nil {
			continue
		}
		if pic, err := p.prepare(img, nil); err == nil {
			crops = append(crops, pic.sample(pic.centre(p.Crop)).Image)
		}
	}
	return crops
}
