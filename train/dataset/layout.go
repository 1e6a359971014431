package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"frost/internal/foreign"
)

// ErrNoLayout marks a folder that has neither training folder of a data set.
var ErrNoLayout = errors.New("not a data set")

// Layout holds the paths of a data set's folders. A missing test or validation folder is "".
type Layout struct {
	TrainA, TrainB string
	TestA, TestB   string
	ValA, ValB     string
}

// Find locates the folders of the data set at root. They may be named like
// train_A or like trainA, in any letter case.
func Find(root string) (Layout, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return Layout{}, cmp.Or(foreign.ExplainFile(root), fmt.Errorf("read the data set: %w", err))
	}
	var layout Layout
	folders := map[string]*string{
		"traina": &layout.TrainA, "trainb": &layout.TrainB, "testa": &layout.TestA, "testb": &layout.TestB,
		"vala": &layout.ValA, "valb": &layout.ValB,
	}
	for _, entry := range entries {
		folder := folders[strings.ToLower(strings.Replace(entry.Name(), "_", "", 1))]
		if folder == nil {
			continue
		}
		path := filepath.Join(root, entry.Name())
		if *folder != "" && !sameFolder(*folder, path) {
			return Layout{}, fmt.Errorf("%s has both %s and %s; keep one of them", root, filepath.Base(*folder), entry.Name())
		}
		*folder = path
	}
	return layout, layout.check(root)
}

func (l Layout) check(root string) error {
	switch {
	case l.TrainA == "" && l.TrainB == "":
		return fmt.Errorf("%s is %w: it needs the folders train_A and train_B (or trainA and trainB)", root, ErrNoLayout)
	case l.TrainA == "":
		return fmt.Errorf("%s has no train_A or trainA folder; put the first domain's images there", root)
	case l.TrainB == "":
		return fmt.Errorf("%s has no train_B or trainB folder; put the second domain's images there", root)
	default:
		return nil
	}
}

// sameFolder is true where one naming is a link to the other, to suit two tools.
func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
