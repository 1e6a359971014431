package dataset

import (
	"fmt"
	"image"
	"regexp"
	"strconv"

	"frost/photo"
	"frost/photo/resize"
)

// fit says how a picture is brought to the load size.
type fit int

const (
	fitSquare    fit = iota // both sides, whatever the aspect
	fitWidth                // the width, keeping the aspect
	fitShortSide            // the short side, keeping the aspect
	fitCentre               // the short side, then the centre square
	fitNone                 // left as it is
)

// Prep turns a picture into training crops: resized once, then cut at random
// and perhaps mirrored each time it is drawn.
type Prep struct {
	Load, Crop int
	Flip       bool
	fit        fit
	filter     resize.Filter
}

// CycleGAN's names take their sizes from other settings and resize bicubically.
var cycleGANPreps = map[string]fit{
	"resize_and_crop": fitSquare, "scale_width_and_crop": fitWidth, "scale_shortside_and_crop": fitShortSide, "crop": fitNone,
}

// FROST's names spell out their sizes and resize with Lanczos.
var (
	randomCropName = regexp.MustCompile(`^resize_(\d{1,5})_randomcrop_(\d{1,5})x(\d{1,5})(_hflip)?$`)
	squareName     = regexp.MustCompile(`^(resize|resized_crop)_(\d{1,5})(?:x(\d{1,5}))?$`)
)

// ParsePrep reads a train_img_prep name. The other arguments serve the names
// that do not carry their own sizes.
func ParsePrep(name string, load, crop int, flip bool) (Prep, error) {
	prep, ok := parseFROSTPrep(name)
	if fit, known := cycleGANPreps[name]; known {
		prep, ok = Prep{Load: load, Crop: crop, Flip: flip, fit: fit, filter: resize.Bicubic}, true
	}
	if !ok {
		return Prep{}, fmt.Errorf("train_img_prep is %q; training needs square crops of one size: use resize_and_crop, "+
			"scale_width_and_crop, scale_shortside_and_crop, crop, resize_286_randomcrop_256x256_hflip, resize_256 or resized_crop_256", name)
	}
	if prep.fit != fitNone && prep.Crop > prep.Load {
		return Prep{}, fmt.Errorf("crop_size %d is larger than load_size %d; raise load_size or lower crop_size", prep.Crop, prep.Load)
	}
	return prep, nil
}

func parseFROSTPrep(name string) (Prep, bool) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // the patterns admit only short runs of digits
		return n
	}
	if m := randomCropName.FindStringSubmatch(name); m != nil && m[2] == m[3] {
		return Prep{Load: number(m[1]), Crop: number(m[2]), Flip: m[4] != "", filter: resize.Lanczos}, true
	}
	m := squareName.FindStringSubmatch(name)
	if m == nil || m[3] != "" && m[3] != m[2] {
		return Prep{}, false
	}
	prep := Prep{Load: number(m[2]), Crop: number(m[2]), filter: resize.Lanczos}
	if m[1] == "resized_crop" {
		prep.fit = fitCentre
	}
	return prep, true
}

// size returns what a picture of the given size is resized to.
func (p Prep) size(from image.Point) (image.Point, error) {
	to := from
	switch p.fit {
	case fitSquare:
		to = image.Pt(p.Load, p.Load)
	case fitWidth:
		to = image.Pt(p.Load, max(p.Load*from.Y/from.X, p.Crop))
	case fitShortSide, fitCentre:
		to = from.Mul(p.Load).Div(min(from.X, from.Y))
	case fitNone:
	}
	if min(to.X, to.Y) < p.Crop {
		return to, fmt.Errorf("is %d×%d, smaller than crop_size %d", from.X, from.Y, p.Crop)
	}
	if to.X*to.Y > photo.MaxPixels {
		return to, fmt.Errorf("is %d×%d, too long and thin to resize", from.X, from.Y)
	}
	return to, nil
}
