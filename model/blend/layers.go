package blend

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"frost/masks"
)

// ErrLayer marks a picture of edits or of protection that cannot be used.
var ErrLayer = errors.New("does not fit")

// classLevels is the grey level that class numbers are assumed to stay under.
const classLevels = 64

// ToEdits reads a picture in which white raises a mask and black lowers it.
// Mid-grey and transparent pixels leave it alone.
func ToEdits(img *image.NRGBA) (*image.Gray, error) { return toGray(img, masks.Unedited), nil }

// ToProtect reads a picture whose white keeps a photo's own pixels. One that
// has only the levels 0 and 1 is taken as black and white.
func ToProtect(img *image.NRGBA) (*image.Gray, error) {
	protect := toGray(img, 0)
	switch lightest := slices.Max(protect.Pix); {
	case lightest == 1:
		for i := range protect.Pix {
			protect.Pix[i] *= 255
		}
	case lightest > 1 && lightest < classLevels:
		return nil, fmt.Errorf("its lightest grey is %d, so it looks like class numbers; make what is to be protected white", lightest)
	}
	return protect, nil
}

// toGray takes each pixel's lightest channel, so that a mask may be drawn in
// any pure colour, and lays it over a background.
func toGray(img *image.NRGBA, background int) *image.Gray {
	gray := image.NewGray(img.Rect)
	for y := range img.Rect.Dy() {
		for x, pixels := 0, row(img, y); x < img.Rect.Dx(); x, pixels = x+1, pixels[4:] {
			level, alpha := int(max(pixels[0], pixels[1], pixels[2])), int(pixels[3])
			gray.Pix[y*gray.Stride+x] = uint8((level*alpha + background*(255-alpha) + 127) / 255)
		}
	}
	return gray
}

// Check is Validate, and makes sure that the edits and the protection have the shape of the photo.
func (s Settings) Check(photo image.Point) error {
	return cmp.Or(s.Validate(), checkShape("edits", s.Edits, photo), checkShape("protect", s.Protect, photo))
}

// checkShape allows for a pixel of rounding on each side of the smaller picture.
func checkShape(name string, layer *image.Gray, photo image.Point) error {
	if layer == nil {
		return nil
	}
	size := layer.Rect.Size()
	if skew := size.X*photo.Y - size.Y*photo.X; max(skew, -skew) > max(size.X+size.Y, photo.X+photo.Y) {
		return fmt.Errorf("the %s picture of %dx%d %w the photo's %dx%d; give it the same proportions", name, size.X, size.Y, ErrLayer, photo.X, photo.Y)
	}
	return nil
}

// covering grows protection that will be enlarged by one of its pixels. The
// soft rim that enlarging makes then lies wholly outside what is protected.
func covering(protect *image.Gray, photo image.Point) *image.Gray {
	if protect == nil || protect.Rect.Size() == photo {
		return protect
	}
	width, height := protect.Rect.Dx(), protect.Rect.Dy()
	wide, grown := make([]uint8, len(protect.Pix)), image.NewGray(protect.Rect)
	for y := range height {
		from, to := protect.Pix[y*width:][:width], wide[y*width:][:width]
		for x := range to {
			to[x] = max(from[max(x-1, 0)], from[x], from[min(x+1, width-1)])
		}
	}
	for y := range height {
		above, here, below := wide[max(y-1, 0)*width:], wide[y*width:], wide[min(y+1, height-1)*width:]
		for x := range width {
			grown.Pix[y*width+x] = max(above[x], here[x], below[x])
		}
	}
	return grown
}
