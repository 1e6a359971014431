package dataset

import (
	"image"
	"os"
	"path/filepath"

	"frost/masks/maskfile"
	"frost/photo"
)

// Examples returns training crops of up to count pictures, evenly spaced through
// each domain, as a run would draw them. It passes over those that a run would skip, and caches nothing.
func Examples(options Options, count, seed int) (examples [2][]Sample, err error) {
	sampler := (&Set{options: options}).Sampler(seed, 1)
	for side, dir := range []string{options.Layout.TrainA, options.Layout.TrainB} {
		d, err := listDomain(dir, []string{maskfile.SplitA, maskfile.SplitB}[side], &options, nil)
		if err != nil {
			return examples, err
		}
		shown := min(count, len(d.items))
		for i := range shown {
			pic, ok, err := d.example(d.items[i*len(d.items)/shown].name)
			if err != nil {
				return examples, err
			} else if ok {
				examples[side] = append(examples[side], pic.sample(sampler.window(pic, i, side)))
			}
		}
	}
	return examples, nil
}

func (d *domain) example(name string) (pic picture, ok bool, err error) {
	img, err := photo.Read(filepath.Join(d.dir, name))
	if err != nil || d.options.Prep.Check(img.Rect.Size()) != nil {
		return pic, false, nil
	}
	src, err := d.read(name)
	if err != nil {
		return pic, false, err
	}
	mask, err := d.maskOf(src, img)
	if err == nil {
		pic, err = d.options.Prep.prepare(img, mask)
	}
	return pic, err == nil, err
}

// Check says why a picture of this size cannot be trained on, if it cannot.
func (p Prep) Check(size image.Point) error {
	_, err := p.size(size)
	return err
}

// WritePrompts gives a data set the files that describe its domains, where it has none.
func WritePrompts(root string, prompts [2]string) error {
	for side, name := range []string{"fixed_prompt_a.txt", "fixed_prompt_b.txt"} {
		path := filepath.Join(root, name)
		if _, err := os.Stat(path); err != nil && prompts[side] != "" {
			if err := os.WriteFile(path, []byte(prompts[side]+"\n"), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}
