package dataset

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Names lists a domain's usable pictures, relative to its folder.
func (s *Set) Names(side int) (dir string, names []string) {
	for _, it := range s.domains[side].items {
		names = append(names, it.name)
	}
	return s.domains[side].dir, names
}

// Withhold keeps some pictures out of training. Call it before anything is drawn.
func (s *Set) Withhold(withheld func(path string) bool) error {
	for _, d := range s.domains {
		d.items = slices.DeleteFunc(d.items, func(it item) bool { return withheld(filepath.Join(d.dir, it.name)) })
		if len(d.items) == 0 {
			return fmt.Errorf("every picture in %s is one to validate on, which leaves none to train on; add other pictures", d.dir)
		}
	}
	return nil
}
