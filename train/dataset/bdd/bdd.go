// Package bdd builds FROST's day and night data set from BDD100K. The same labels always give the same lists.
package bdd

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frost/internal/atomicfile"
	"frost/photo"
	"frost/train/dataset"
)

// DefaultSeed is FROST's.
const DefaultSeed = 37

// DefaultTargets are the sizes of horse2zebra's train_A, train_B, test_A and test_B, as in FROST.
var DefaultTargets = [4]int{1067, 1334, 120, 140}

var prompts = [2]string{"a daytime street driving scene", "a nighttime street driving scene"}

// Options say where BDD100K is, and what to take from it.
type Options struct {
	Images, Labels string
	Seed           int
	Targets        [4]int
	// Copy puts the pictures themselves in the data set, in place of links.
	Copy bool
}

// Part is one folder of the data set.
type Part struct {
	// List names the part's manifest.
	List   string `json:"list"`
	Folder string `json:"folder"`
	Pool   int    `json:"pool_size"`
	Target int    `json:"target"`
	SHA256 string `json:"sha256"`
	// SameAsFROST says that the list is the one that FROST published.
	SameAsFROST bool            `json:"same_as_frost"`
	Quotas      map[stratum]int `json:"quotas"`
	Sizes       map[stratum]int `json:"group_sizes"`

	split, timeOfDay, published string
	dir                         string
	names                       []string
}

func newParts() []*Part {
	return []*Part{
		{List: "train_day", Folder: "train_A", split: "train", timeOfDay: "daytime", published: "67f9c93432197a6c"},
		{List: "train_night", Folder: "train_B", split: "train", timeOfDay: "night", published: "1746432dbbdccbed"},
		{List: "val_day", Folder: "test_A", split: "val", timeOfDay: "daytime", published: "90d4e8025492079f"},
		{List: "val_night", Folder: "test_B", split: "val", timeOfDay: "night", published: "53534b319f7b7c36"},
	}
}

// Build makes the data set as dir, which must be absent or empty and appears only when it is whole.
func Build(ctx context.Context, dir string, options Options, progress dataset.Progress) (parts []*Part, err error) {
	if options.Images, err = filepath.Abs(options.Images); err != nil {
		return nil, err
	}
	err = atomicfile.Folder(dir, func(temporary string) (string, error) {
		if parts, err = selectParts(ctx, options, progress); err != nil {
			return "", err
		}
		for _, p := range parts {
			if err := p.place(ctx, filepath.Join(temporary, p.Folder), options.Copy, progress); err != nil {
				return "", err
			}
		}
		return temporary, writeManifests(temporary, parts, options.Seed)
	})
	return parts, err
}

func selectParts(ctx context.Context, options Options, progress dataset.Progress) ([]*Part, error) {
	parts := newParts()
	for first := 0; first < len(parts); first += 2 {
		s, err := readSplit(ctx, options, parts[first].split, progress)
		if err != nil {
			return nil, err
		}
		if s.combined != "" && first == 0 {
			progress.Say(s.combined + " may not give FROST's training lists: the combined labels lack 137 of the images that have a label file of their own")
		}
		for i := first; i < first+2; i++ {
			if err := parts[i].fill(s, options.Targets[i], options.Seed); err != nil {
				return nil, err
			}
		}
	}
	return parts, checkDisjoint(parts)
}

func (p *Part) fill(s split, target, seed int) error {
	pool := slices.DeleteFunc(slices.Clone(s.frames), func(f frame) bool { return f.Attributes.TimeOfDay != p.timeOfDay })
	if target > len(pool) {
		return fmt.Errorf("%s needs %d pictures, and %s has %d that are labelled %s; get all of BDD100K's images and labels, or lower --counts",
			p.Folder, target, s.dir, len(pool), p.timeOfDay)
	}
	p.dir, p.Target = s.dir, target
	p.choose(pool, seed)
	p.SHA256 = fmt.Sprintf("%x", sha256.Sum256(p.listing()))
	p.SameAsFROST = strings.HasPrefix(p.SHA256, p.published)
	return nil
}

func (p *Part) listing() []byte { return []byte(strings.Join(p.names, "\n") + "\n") }

func checkDisjoint(parts []*Part) error {
	folders := map[string]string{}
	for _, p := range parts {
		for _, name := range p.names {
			if other, seen := folders[name]; seen {
				return fmt.Errorf("%s would be in both %s and %s, since train and val both have it; unpack BDD100K again", name, other, p.Folder)
			}
			folders[name] = p.Folder
		}
	}
	return nil
}

// place checks that each chosen picture decodes, and puts it in dir.
func (p *Part) place(ctx context.Context, dir string, copied bool, progress dataset.Progress) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	progress.Begin(p.Folder, len(p.names))
	return forEach(ctx, len(p.names), progress, func(i int) error {
		source, target := filepath.Join(p.dir, p.names[i]), filepath.Join(dir, p.names[i])
		if _, err := photo.Read(source); err != nil {
			return err
		}
		// Windows lets few users make links.
		if !copied && os.Symlink(source, target) == nil {
			return nil
		}
		return atomicfile.Copy(target, source)
	})
}
