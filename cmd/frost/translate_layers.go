package main

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"frost/photo"
)

// layer is a picture of edits or of protection. The zero value is none.
type layer struct {
	file   []byte
	pixels *image.Gray
}

// layerSource is what --edits or --protect names: one picture for all inputs,
// or a folder with one for each.
type layerSource struct {
	flag, path string
	convert    func(*image.NRGBA) (*image.Gray, error)
	shared     layer
	// byStem has a folder's files under their relative paths, in lower case and without extensions.
	byStem map[string][]string
}

func openLayers(flag, path string, convert func(*image.NRGBA) (*image.Gray, error)) (source *layerSource, err error) {
	source = &layerSource{flag: flag, path: path, convert: convert}
	switch {
	case path == "":
		return source, nil
	case !isDirectory(path):
		source.shared, err = source.read(path)
		return source, err
	}
	names, err := photo.List(path)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("--%s %s holds no pictures; give one picture, or a folder with one for each input", flag, path)
	}
	source.byStem = map[string][]string{}
	for _, name := range names {
		stem := strings.ToLower(stemOf(name))
		source.byStem[stem] = append(source.byStem[stem], filepath.Join(path, name))
	}
	return source, err
}

// files lists all that the source may read.
func (s *layerSource) files() []string {
	paths := []string{s.path}
	for _, namesakes := range s.byStem {
		paths = append(paths, namesakes...)
	}
	return paths
}

// of returns a picture's layer: for a.jpg, a.jpg.png if there is one, else a.png.
// A missing one is an error, since the result would be wrong without a sign of it.
func (s *layerSource) of(picture plannedPicture) (layer, error) {
	if s.byStem == nil {
		return s.shared, nil
	}
	paths := s.byStem[strings.ToLower(picture.mirror)]
	if paths == nil {
		paths = s.byStem[strings.ToLower(stemOf(picture.mirror))]
	}
	switch len(paths) {
	case 0:
		return layer{}, fmt.Errorf("--%s has no picture for it; add %s", s.flag, filepath.Join(s.path, stemOf(picture.mirror)+".png"))
	case 1:
		return s.read(paths[0])
	}
	return layer{}, fmt.Errorf("--%s has several pictures for it (%s); keep one", s.flag, strings.Join(paths, ", "))
}

func (s *layerSource) read(path string) (layer, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return layer{}, fmt.Errorf("--%s: %w", s.flag, err)
	}
	var pixels *image.Gray
	img, err := photo.DecodeMask(file)
	if err == nil {
		pixels, err = s.convert(img)
	}
	if err != nil {
		return layer{}, fmt.Errorf("--%s %s: %w", s.flag, path, err)
	}
	return layer{file, pixels}, nil
}
