package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// series is a subfolder of files numbered by step.
type series struct{ folder, format string }

func (s series) path(dir string, step int) string {
	return filepath.Join(dir, s.folder, fmt.Sprintf(s.format, step))
}

// steps lists the series in rising order, passing over files of other names.
func (s series) steps(dir string) ([]int, error) {
	entries, err := os.ReadDir(filepath.Join(dir, s.folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var steps []int
	for _, entry := range entries {
		var step int
		if _, err := fmt.Sscanf(entry.Name(), "step-%d", &step); err == nil && entry.Name() == fmt.Sprintf(s.format, step) {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	return steps, err
}

func (s series) remove(dir string, steps []int) error {
	for _, step := range steps {
		if err := os.Remove(s.path(dir, step)); err != nil {
			return err
		}
	}
	return nil
}
