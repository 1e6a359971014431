// Package standard fetches the data sets that were published with CycleGAN.
package standard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"frost/internal/archive"
	"frost/internal/atomicfile"
	"frost/internal/hub"
	"frost/train/dataset"
)

const home = "http://efrosgans.eecs.berkeley.edu/cyclegan/datasets/"

// limits are far above the largest of these sets.
var limits = archive.Limits{Bytes: 20e9, Files: 200_000}

// Set is a published data set.
type Set struct {
	Name string `json:"name"`
	// Prompts describe domains A and B to a turbo model.
	Prompts [2]string `json:"prompts"`
	// Terms say whose the pictures are.
	Terms string `json:"terms"`
}

const (
	imageNet  = "ImageNet; for research"
	paintings = "WikiArt and Flickr; for research"
	flickr    = "Flickr; for research"
)

// Sets lists what Pull can fetch.
var Sets = []Set{
	{"apple2orange", [2]string{"an apple", "an orange"}, imageNet},
	{"horse2zebra", [2]string{"a horse", "a zebra"}, imageNet},
	{"summer2winter_yosemite", [2]string{"Yosemite in summer", "Yosemite in winter"}, flickr},
	{"monet2photo", [2]string{"a painting by Monet", "a landscape photo"}, paintings},
	{"cezanne2photo", [2]string{"a painting by Cezanne", "a landscape photo"}, paintings},
	{"ukiyoe2photo", [2]string{"an ukiyo-e print", "a landscape photo"}, paintings},
	{"vangogh2photo", [2]string{"a painting by Van Gogh", "a landscape photo"}, paintings},
	{"iphone2dslr_flower", [2]string{"a phone photo of flowers", "a DSLR photo of flowers"}, flickr},
	{"maps", [2]string{"an aerial photo", "a street map"}, "Google Maps; for research"},
	{"facades", [2]string{"a photo of a facade", "a label map of a facade"}, "the CMP Facade Database; for research"},
	{"cityscapes", [2]string{"a photo of a street", "a label map of a street"}, "Cityscapes; its own non-commercial licence"},
	{"ae_photos", [2]string{}, "for research"},
}

// Find looks a set up by its name.
func Find(name string) (Set, error) {
	var names []string
	for _, set := range Sets {
		if strings.EqualFold(set.Name, name) {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return Set{}, fmt.Errorf("there is no data set %q to pull; choose one of %s", name, strings.Join(names, ", "))
}

// Pull downloads the set and unpacks it as dir, which appears only when it is
// whole. A location, if given, is another URL or a local copy of the zip file.
func (s Set) Pull(ctx context.Context, dir, location string) error {
	source := hub.FromURL(s.Name, home+s.Name+".zip").At(location)
	source.Licence = s.Terms
	err := atomicfile.Folder(dir, func(temporary string) (string, error) {
		files, err := hub.Fetch(ctx, source)
		if err != nil {
			return "", err
		}
		return s.unpack(ctx, files.Weights(), temporary)
	})
	// The archive's own checksums are all that can verify it.
	if err == nil || errors.Is(err, archive.ErrInvalid) {
		return errors.Join(err, source.Discard())
	}
	return err
}

func (s Set) unpack(ctx context.Context, zipPath, temporary string) (root string, err error) {
	if _, err := archive.Extract(ctx, zipPath, temporary, limits); err != nil {
		return "", fmt.Errorf("%s: %w; fetch it again", filepath.Base(zipPath), err)
	}
	root = temporary
	if entries, _ := os.ReadDir(root); len(entries) == 1 {
		root = filepath.Join(root, entries[0].Name())
	}
	if _, err := dataset.Find(root); err != nil {
		return "", fmt.Errorf("%s: %w: it has no trainA and trainB folders; give the data set's own zip file", filepath.Base(zipPath), archive.ErrInvalid)
	}
	return root, dataset.WritePrompts(root, s.Prompts)
}
