package bdd

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"frost/train/dataset"
)

// The places below a given folder where BDD100K's archives leave their content.
var (
	imagePlaces = []string{".", "100k", "images/100k", "bdd100k/images/100k"}
	labelPlaces = []string{".", "100k", "labels", "labels/100k", "det_20", "labels/det_20", "bdd100k/labels", "bdd100k/labels/100k", "bdd100k/labels/det_20"}
)

// frame is a labelled image. Name has the extension .jpg.
type frame struct {
	Name       string
	Attributes struct{ TimeOfDay, Weather, Scene string }
}

// split is the labelled images of train or val that are on disk.
type split struct {
	dir    string
	frames []frame
	// combined names the one file that the labels came from, if they did.
	combined string
}

func namesIn(dir, extension string) (names []string) {
	entries, _ := os.ReadDir(dir) // the caller reports a folder with nothing in it
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == extension && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

func readSplit(ctx context.Context, options Options, name string, progress dataset.Progress) (s split, err error) {
	var images []string
	for i := 0; i < len(imagePlaces) && len(images) == 0; i++ {
		s.dir = filepath.Join(options.Images, imagePlaces[i], name)
		images = namesIn(s.dir, ".jpg")
	}
	if len(images) == 0 {
		return s, fmt.Errorf("%s has no %s folder of .jpg files; give the folder of BDD100K's 100k images", options.Images, name)
	}
	if err := s.readLabels(ctx, options.Labels, name, progress); err != nil {
		return s, err
	}
	slices.SortStableFunc(s.frames, func(a, b frame) int { return cmp.Compare(a.Name, b.Name) })
	s.frames = slices.CompactFunc(s.frames, func(a, b frame) bool { return a.Name == b.Name })
	s.frames = slices.DeleteFunc(s.frames, func(f frame) bool {
		_, onDisk := slices.BinarySearch(images, f.Name)
		return !onDisk
	})
	return s, nil
}

// readLabels prefers a file for each image, which FROST read, and then the older of the combined layouts.
func (s *split) readLabels(ctx context.Context, root, name string, progress dataset.Progress) (err error) {
	for _, place := range labelPlaces {
		dir := filepath.Join(root, place, name)
		if files := namesIn(dir, ".json"); len(files) > 0 {
			progress.Begin("reading "+name+" labels", len(files))
			s.frames, err = readEach(ctx, dir, files, progress)
			return err
		}
	}
	candidates := []string{"bdd100k_labels_images_" + name + ".json", "det_" + name + ".json"}
	for _, candidate := range candidates {
		for _, place := range labelPlaces {
			path := filepath.Join(root, place, candidate)
			if _, err := os.Stat(path); err == nil {
				progress.Say("reading " + path)
				s.combined = candidate
				s.frames, err = readCombined(ctx, path)
				return err
			}
		}
	}
	return fmt.Errorf("%s has neither a %s folder of .json files nor %s; give the folder of BDD100K's labels", root, name, strings.Join(candidates, " or "))
}

func readEach(ctx context.Context, dir string, files []string, progress dataset.Progress) ([]frame, error) {
	frames := make([]frame, len(files))
	err := forEach(ctx, len(files), progress, func(i int) error {
		path := filepath.Join(dir, files[i])
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &frames[i])
		}
		frames[i].Name = strings.TrimSuffix(files[i], ".json") + ".jpg"
		return damaged(path, err)
	})
	return frames, err
}

// readCombined holds one frame at a time of a file of over a gigabyte.
func readCombined(ctx context.Context, path string) (frames []frame, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder := json.NewDecoder(bufio.NewReaderSize(file, 1<<20))
	if token, _ := decoder.Token(); token != json.Delim('[') {
		return nil, damaged(path, errors.New("it is not a list of frames"))
	}
	for decoder.More() && ctx.Err() == nil {
		var f frame
		if err := decoder.Decode(&f); err != nil {
			return nil, damaged(path, err)
		}
		frames = append(frames, f)
	}
	_, err = decoder.Token() // a file that is cut between two frames lacks its bracket
	if _, beyond := decoder.Token(); err == nil && !errors.Is(beyond, io.EOF) {
		err = errors.New("it goes on after its list")
	}
	return frames, cmp.Or(ctx.Err(), damaged(path, err))
}

func damaged(path string, err error) error {
	if _, onDisk := errors.AsType[*fs.PathError](err); err == nil || onDisk {
		return err
	}
	return fmt.Errorf("%s is not a whole BDD100K label file (%w); unpack it again", path, err)
}

// forEach works on all cores, and stops at the first error.
func forEach(ctx context.Context, count int, progress dataset.Progress, work func(i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			defer progress.Advance("")
			return work(i)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
