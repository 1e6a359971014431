// Package datasets turns pictures, arranged as people really keep them, into a
// data set with the folders trainA, trainB, testA and testB.
package datasets

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"frost/internal/archive"
	"frost/photo"
)

const (
	maxSkippedListed = 100
	maxPictureBytes  = 256 << 20
)

var promptFiles = []string{"fixed_prompt_a.txt", "fixed_prompt_b.txt"}

// ErrInvalid marks a collection that no data set can be made of.
var ErrInvalid = errors.New("not a usable data set")

// Report describes a data set, and what was left out of it.
type Report struct {
	A     Domain `json:"a"`
	B     Domain `json:"b"`
	Bytes int64  `json:"bytes"`
	// Skipped lists the first of SkippedCount files.
	Skipped      []archive.Skipped `json:"skipped"`
	SkippedCount int               `json:"skipped_count"`
}

// Domain counts one side's pictures.
type Domain struct {
	Name       string `json:"name"`
	Train      int    `json:"train"`
	Test       int    `json:"test"`
	Validation int    `json:"validation,omitempty"`
	// HeldOut says that the test pictures were taken from the training ones.
	HeldOut bool `json:"held_out"`
}

// Source is a folder of pictures to make a data set of.
type Source struct {
	Dir string
	Names
	// Skipped are the files that never reached Dir.
	Skipped []archive.Skipped
	// Place puts one of Dir's files into the data set, as os.Rename or os.Symlink do.
	Place func(from, to string) error
	// Decoders is how many pictures are checked at once.
	Decoders int
	// Progress, if not nil, is told how many pictures there are, and returns what to call after each.
	Progress func(total int) (advance func())
}

// checked is a picture that has been read.
type checked struct {
	picture
	content [sha256.Size]byte
	bytes   int64
	flaw    string // why it is left out
}

// Build decodes every picture of the source, and places the sound ones in dir.
// After an error, the caller removes dir.
func Build(ctx context.Context, source Source, dir string) (Report, error) {
	paths, err := source.list()
	if err != nil {
		return Report{}, err
	}
	found, err := arrange(paths)
	if err != nil {
		return Report{}, err
	}
	names := found.named(source.Names)
	pictures, err := source.check(ctx, found)
	if err != nil {
		return Report{}, err
	}
	report := Report{A: Domain{Name: names[0]}, B: Domain{Name: names[1]}}
	for side, domain := range []*Domain{&report.A, &report.B} {
		own := slices.DeleteFunc(slices.Clone(pictures), func(p *checked) bool { return p.domain != found.domains[side] })
		if err := source.fill(domain, own, dir, side); err != nil {
			return Report{}, err
		}
	}
	report.total(source.Skipped, pictures)
	return report, source.placePrompts(found.wrapper, dir)
}

// list returns the pictures' paths, and notes the other files as skipped.
func (s *Source) list() ([]string, error) {
	paths, err := photo.List(s.Dir)
	if err != nil {
		return nil, err
	}
	for i := range paths {
		paths[i] = filepath.ToSlash(paths[i])
	}
	return paths, fs.WalkDir(os.DirFS(s.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return nil //nolint:nilerr // photo.List has read all that matters
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && !photo.IsPicture(filepath.Join(s.Dir, path)) && !slices.Contains(promptFiles, entry.Name()):
			s.Skipped = append(s.Skipped, archive.Skipped{Name: path, Reason: "it is not a picture"})
		}
		return nil
	})
}

func (s *Source) check(ctx context.Context, found arrangement) ([]*checked, error) {
	advance := func() {}
	if s.Progress != nil {
		advance = s.Progress(len(found.pictures))
	}
	var group errgroup.Group
	group.SetLimit(s.Decoders)
	pictures := make([]*checked, len(found.pictures))
	for i := 0; i < len(pictures) && ctx.Err() == nil; i++ {
		p := &checked{picture: found.pictures[i]}
		pictures[i] = p
		group.Go(func() error {
			defer advance()
			if !slices.Contains(found.domains[:], p.domain) {
				p.flaw = "it is in neither domain's folder"
			} else if err := p.read(filepath.Join(s.Dir, p.path)); err != nil {
				p.flaw = err.Error()
			}
			return nil
		})
	}
	return pictures, cmp.Or(group.Wait(), ctx.Err())
}

func (p *checked) read(path string) error {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxPictureBytes || !info.Mode().IsRegular()) {
		return fmt.Errorf("it is not a plain file of at most %d MiB", maxPictureBytes>>20)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err) // without the server's path
	}
	p.content, p.bytes = sha256.Sum256(file), int64(len(file))
	_, err = photo.Decode(file)
	return err
}

// fill splits one domain's pictures, and puts them in their folders.
func (s *Source) fill(domain *Domain, pictures []*checked, dir string, side int) error {
	sound := slices.DeleteFunc(slices.Clone(pictures), func(p *checked) bool { return p.flaw != "" })
	domain.HeldOut = settleSplits(sound)
	taken := map[string]bool{}
	counts := map[split]*int{train: &domain.Train, test: &domain.Test, validation: &domain.Validation}
	for _, p := range sound {
		target := filepath.Join(dir, string(p.split)+"AB"[side:side+1], p.name)
		if taken[target] {
			p.flaw = "another picture has the same name"
			continue
		}
		if err := s.place(p.path, target); err != nil {
			return err
		}
		taken[target] = true
		*counts[p.split]++
	}
	if domain.Train == 0 {
		return noTrainingPictures(domain.Name, pictures)
	}
	return nil
}

func noTrainingPictures(domain string, pictures []*checked) error {
	example := ""
	if i := slices.IndexFunc(pictures, func(p *checked) bool { return p.flaw != "" }); i >= 0 {
		example = fmt.Sprintf(" (%s: %s)", pictures[i].path, pictures[i].flaw)
	}
	return fmt.Errorf("%w: %q has no picture to train on%s; add JPEG or PNG files to its folder", ErrInvalid, domain, example)
}

func (s *Source) place(path, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return s.Place(filepath.Join(s.Dir, path), target)
}

func (s *Source) placePrompts(wrapper, dir string) error {
	for _, name := range promptFiles {
		if info, err := os.Stat(filepath.Join(s.Dir, wrapper, name)); err == nil && info.Mode().IsRegular() {
			if err := s.place(wrapper+name, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Report) total(skipped []archive.Skipped, pictures []*checked) {
	for _, p := range pictures {
		if p.flaw != "" {
			skipped = append(skipped, archive.Skipped{Name: p.path, Reason: p.flaw})
		} else {
			r.Bytes += p.bytes
		}
	}
	// Pictures come first: a list of label files must not hide a damaged photo.
	slices.Reverse(skipped)
	r.SkippedCount = len(skipped)
	r.Skipped = append([]archive.Skipped{}, skipped[:min(len(skipped), maxSkippedListed)]...)
	slices.SortFunc(r.Skipped, func(a, b archive.Skipped) int { return cmp.Compare(a.Name, b.Name) })
}
