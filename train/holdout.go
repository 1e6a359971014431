package train

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"frost/photo"
	"frost/train/eval"
)

// Unless told a number, validation takes a tenth of a domain's training pictures, within these bounds.
const fewestHeldOut, mostHeldOut = 2, 100

// holdOut chooses each domain's validation pictures. None is a copy of a test
// picture, and training loses its copies of them.
func (t *trainer) holdOut() (held [2]eval.Pictures, err error) {
	layout := layoutOf(t.config)
	var test, chosen eval.Index
	for _, dir := range []string{layout.TestA, layout.TestB} {
		if dir != "" {
			names, _ := photo.List(dir) // training does not need the test folders
			test.Add(eval.Pictures{Dir: dir, Names: names})
		}
	}
	for side, dir := range []string{layout.ValA, layout.ValB} {
		if held[side], err = t.choose(side, dir, &test); err != nil {
			return held, err
		}
		chosen.Add(held[side])
	}
	t.Progress.Say(fmt.Sprintf("validating on %d pictures of %s and %d of %s, which training leaves out",
		len(held[0].Names), filepath.Base(held[0].Dir), len(held[1].Names), filepath.Base(held[1].Dir)))
	return held, t.data.Withhold(chosen.Has)
}

// choose takes pictures from a validation folder, or without one from the
// training folder. Their names alone decide, so that runs of any seed share them.
func (t *trainer) choose(side int, folder string, test *eval.Index) (p eval.Pictures, err error) {
	count := t.config.Validation.Pictures
	if folder != "" {
		if p, err = eval.List(folder); err != nil {
			return p, err
		}
	} else {
		p.Dir, p.Names = t.data.Names(side)
		if count < 0 {
			count = min(max(len(p.Names)/10, fewestHeldOut), mostHeldOut)
		}
		if 2*count > len(p.Names) {
			return p, fmt.Errorf("validation would take %d of the %d pictures in %s, and may take half; lower validation_num_images, or add pictures", count, len(p.Names), p.Dir)
		}
	}
	p.Names = slices.DeleteFunc(p.Names, func(name string) bool { return test.Has(filepath.Join(p.Dir, name)) })
	if len(p.Names) < fewestHeldOut {
		return p, fmt.Errorf("%s has under %d pictures that are not in the test set; add others, or set validation_steps=0", p.Dir, fewestHeldOut)
	}
	if count > 0 && count < len(p.Names) {
		slices.SortFunc(p.Names, func(a, b string) int { return bytes.Compare(lot(a), lot(b)) })
		p.Names = slices.Sorted(slices.Values(p.Names[:count]))
	}
	return p, nil
}

func lot(name string) []byte {
	digest := sha256.Sum256([]byte(filepath.ToSlash(name)))
	return digest[:]
}
