// Package audit looks through a data set's folders for what would spoil a run.
package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"frost/photo"
	"frost/train/dataset"
)

// mostAtOnce bounds the memory that decoded photos take.
const mostAtOnce = 8

// Report describes a data set.
type Report struct {
	Folders []*Folder `json:"folders"`
	// Duplicates are groups of files with the same pixels, each as folder/name.
	Duplicates [][]string `json:"duplicates"`
	// Leaks are the held-out pictures that a training folder has too.
	Leaks []string `json:"test_in_training"`
}

// Folder describes one folder of pictures.
type Folder struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	Training bool   `json:"training"`
	// Pictures counts those that can be used.
	Pictures int   `json:"pictures"`
	Bytes    int64 `json:"bytes"`
	Grey     int   `json:"grey"`
	// Sizes start with the most common.
	Sizes []Size `json:"sizes"`
	// Unreadable says why each of these pictures cannot be used.
	Unreadable []string `json:"unreadable"`
	// Ignored names the files that are not named like pictures.
	Ignored []string `json:"ignored"`
}

// Size counts the pictures of one size.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	Count  int `json:"count"`
}

// file is what is kept of a picture.
type file struct {
	folder *Folder
	name   string
	bytes  int64
	size   image.Point
	digest [sha256.Size]byte
	grey   bool
	fault  error
}

// Check decodes every picture of the layout's folders. Training pictures must also suit prep.
func Check(ctx context.Context, layout dataset.Layout, prep dataset.Prep, progress dataset.Progress) (*Report, error) {
	report := &Report{Duplicates: [][]string{}, Leaks: []string{}}
	files, err := report.list(layout)
	if err != nil {
		return nil, err
	}
	progress.Begin("checking pictures", len(files))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostAtOnce))
	for i := 0; i < len(files) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			files[i].fault = files[i].inspect(prep)
			progress.Advance("")
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	report.count(files)
	report.findDuplicates(files)
	return report, nil
}

func (r *Report) list(layout dataset.Layout) (files []*file, err error) {
	roles := []string{"train_A", "train_B", "test_A", "test_B", "val_A", "val_B"}
	for i, dir := range []string{layout.TrainA, layout.TrainB, layout.TestA, layout.TestB, layout.ValA, layout.ValB} {
		if dir == "" {
			continue
		}
		names, err := photo.List(dir)
		if err != nil {
			return nil, err
		}
		folder := &Folder{Name: filepath.Base(dir), Path: dir, Training: i < 2, Sizes: []Size{}, Unreadable: []string{}, Ignored: ignoredIn(dir)}
		if slices.ContainsFunc(r.Folders, func(other *Folder) bool { return other.Name == folder.Name }) {
			folder.Name = roles[i]
		}
		r.Folders = append(r.Folders, folder)
		for _, name := range names {
			files = append(files, &file{folder: folder, name: name})
		}
	}
	return files, nil
}

func ignoredIn(dir string) []string {
	names := []string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && entry.Type().IsRegular() && !photo.IsPicture(filepath.Join(dir, name)):
			names = append(names, name)
		}
		return nil // photo.List has reported what cannot be listed
	})
	return names
}

func (f *file) inspect(prep dataset.Prep) error {
	data, err := os.ReadFile(filepath.Join(f.folder.Path, f.name))
	if err != nil {
		return err
	}
	img, err := photo.Decode(data)
	if err != nil {
		return err
	}
	f.bytes, f.size, f.digest, f.grey = int64(len(data)), img.Rect.Size(), sha256.Sum256(img.Pix), isGrey(img)
	if f.folder.Training {
		return prep.Check(f.size)
	}
	return nil
}

func isGrey(img *image.NRGBA) bool {
	for pixel := range slices.Chunk(img.Pix, 4) {
		if pixel[0] != pixel[1] || pixel[1] != pixel[2] {
			return false
		}
	}
	return true
}

func (f *file) String() string { return f.folder.Name + "/" + filepath.ToSlash(f.name) }

func (r *Report) count(files []*file) {
	for _, f := range files {
		if f.fault != nil {
			f.folder.Unreadable = append(f.folder.Unreadable, fmt.Sprintf("%s: %v", f, f.fault))
		} else {
			f.folder.add(f)
		}
	}
	for _, folder := range r.Folders {
		slices.SortStableFunc(folder.Sizes, func(a, b Size) int { return b.Count - a.Count })
	}
}

func (folder *Folder) add(f *file) {
	folder.Pictures++
	if folder.Bytes += f.bytes; f.grey {
		folder.Grey++
	}
	i := slices.IndexFunc(folder.Sizes, func(s Size) bool { return image.Pt(s.Width, s.Height) == f.size })
	if i < 0 {
		i, folder.Sizes = len(folder.Sizes), append(folder.Sizes, Size{Width: f.size.X, Height: f.size.Y})
	}
	folder.Sizes[i].Count++
}

// findDuplicates relies on the training folders coming first.
func (r *Report) findDuplicates(files []*file) {
	type content struct {
		size   image.Point
		digest [sha256.Size]byte
	}
	firsts, groups := map[content]*file{}, map[*file]int{}
	for _, f := range files {
		first := firsts[content{f.size, f.digest}]
		if f.fault != nil {
			continue
		} else if first == nil {
			firsts[content{f.size, f.digest}] = f
			continue
		}
		if _, known := groups[first]; !known {
			groups[first], r.Duplicates = len(r.Duplicates), append(r.Duplicates, []string{first.String()})
		}
		r.Duplicates[groups[first]] = append(r.Duplicates[groups[first]], f.String())
		if first.folder.Training && !f.folder.Training {
			r.Leaks = append(r.Leaks, f.String())
		}
	}
}
