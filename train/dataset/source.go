package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"

	"frost/masks"
	"frost/photo"
)

// source is an item's files, read.
type source struct {
	item
	file []byte
	mask *masks.Mask
}

func (d *domain) read(name string) (source, error) {
	file, err := os.ReadFile(filepath.Join(d.dir, name))
	if err != nil {
		return source{}, unusable{err}
	}
	src := source{item: item{name: name, content: sha256.Sum256(file)}, file: file}
	if d.maskFiles == nil {
		return src, nil
	}
	src.mask, err = d.maskFiles.Read(name, d.options.MaskMode)
	if errors.Is(err, fs.ErrNotExist) {
		return src, nil
	} else if err != nil {
		return source{}, err
	}
	both, err := binary.Append(src.content[:], binary.LittleEndian, src.mask.Values)
	src.content, src.hasMask = sha256.Sum256(both), true
	return src, err
}

// build decodes and resizes an image, and caches it with its mask.
func (d *domain) build(src source) (picture, error) {
	skip := func(err error) error { return unusable{fmt.Errorf("%s: %w", filepath.Join(d.dir, src.name), err)} }
	img, err := photo.Decode(src.file)
	if err != nil {
		return picture{}, skip(err)
	}
	mask, err := d.maskOf(src, img)
	if err != nil {
		return picture{}, err
	}
	pic, err := d.options.Prep.prepare(img, mask)
	if err != nil {
		return picture{}, skip(err)
	}
	if err := d.cache.Put(d.key(src.item), pic.encode()); err != nil {
		return picture{}, fmt.Errorf("picture cache: %w; set cache_dir to a folder with room", err)
	}
	return pic, nil
}

// maskOf returns the mask that was given, or computes one. It is nil in a run without masks.
func (d *domain) maskOf(src source, img *image.NRGBA) (mask *masks.Mask, err error) {
	mode := d.options.MaskMode
	if src.mask != nil {
		size := image.Pt(src.mask.Width, src.mask.Height)
		if !covers(size, img.Rect.Size()) {
			err = fmt.Errorf("%s is %d×%d; a mask must be square or have the shape of its picture, %d×%d: make it again, or delete it to have it computed",
				d.maskFiles.Path(src.name, mode), size.X, size.Y, img.Rect.Dx(), img.Rect.Dy())
		}
		return src.mask, err
	}
	if mode != masks.None {
		analysis, err := masks.AnalyzeFROST(img, d.options.MaskParams)
		if err != nil {
			return nil, err
		}
		mask = analysis.Mask(mode)
	}
	return mask, nil
}

// covers reports whether a mask can be of the whole picture: squashed to a
// square, as FROST's are, or scaled to within a pixel.
func covers(mask, picture image.Point) bool {
	skew := mask.X*picture.Y - mask.Y*picture.X
	return mask.X == mask.Y || max(skew, -skew) < max(picture.X, picture.Y)
}
