package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"frost/masks/maskfile"
	"frost/photo"
	"frost/train/dataset"
)

// plan lists the images of input: a file, a data set or any other folder.
func (c *masksCommand) plan(input string) ([]*maskTask, error) {
	info, err := os.Stat(input)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return c.planImage(input)
	}
	layout, err := dataset.Find(input)
	if errors.Is(err, dataset.ErrNoLayout) {
		return c.planFolder(input, "")
	}
	if err != nil {
		return nil, err
	}
	a, err := c.planFolder(layout.TrainA, maskfile.SplitA)
	if err != nil {
		return nil, err
	}
	b, err := c.planFolder(layout.TrainB, maskfile.SplitB)
	return append(a, b...), err
}

func (c *masksCommand) planFolder(source, split string) ([]*maskTask, error) {
	images, err := photo.List(source)
	if err != nil {
		return nil, err
	}
	if len(images) == 0 {
		return nil, fmt.Errorf("%s has no images; it needs JPEG, PNG or other image files", source)
	}
	folder := maskfile.NewFolder(filepath.Join(c.output, split), images)
	tasks := make([]*maskTask, len(images))
	for i, image := range images {
		tasks[i] = &maskTask{source: source, image: image, split: split, folder: folder}
	}
	return tasks, nil
}

// planImage names the files as a run on the image's whole folder would, so that
// doing a.jpg and then a.png keeps both.
func (c *masksCommand) planImage(path string) ([]*maskTask, error) {
	source, image := filepath.Dir(path), filepath.Base(path)
	entries, err := os.ReadDir(source)
	if err != nil {
		return nil, err
	}
	images := []string{image}
	for _, entry := range entries {
		if entry.Name() != image && photo.HasImageExtension(entry.Name()) {
			images = append(images, entry.Name())
		}
	}
	return []*maskTask{{source: source, image: image, folder: maskfile.NewFolder(c.output, images)}}, nil
}
