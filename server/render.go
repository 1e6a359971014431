package server

import (
	"context"
	"image"
	"net/http"

	"frost/masks"
	"frost/model"
	"frost/photo"
	"frost/photo/resize"
	"frost/wasm/maskwire"
)

const (
	// displaySide is the longest side of the pictures that a page shows.
	displaySide    = 1600
	displayQuality = 92
)

// upload is an image file. Its address identifies it.
type upload struct{ data []byte }

// target identifies a translation.
type target struct {
	upload *upload
	settings
}

// sharesSource reports whether both start from the same working pixels.
func (t target) sharesSource(other target) bool {
	return t.upload == other.upload && t.translator == other.translator && t.options.Size == other.options.Size
}

// source is what a preview keeps of a photo, in place of its full pixels.
type source struct {
	target           target
	photo            dimensions
	working, display *image.NRGBA
}

type translation struct {
	target  target
	working *image.NRGBA
	picture []byte
}

// renderer answers one connection's jobs, and redoes only the stages whose inputs changed.
type renderer struct {
	server      *Server
	source      source
	translation translation
}

func (r *renderer) run(ctx context.Context, job job) (previewReply, error) {
	if job.err != nil {
		return previewReply{}, job.err
	}
	if !r.source.target.sharesSource(job.target) {
		if err := r.server.work(ctx, func() error { return r.load(job.target) }); err != nil {
			return previewReply{}, err
		}
	}
	if job.kind == typePrepare {
		return r.describeSource()
	}
	return r.frame(ctx, job)
}

func (r *renderer) load(target target) error {
	original, working, err := r.server.decode(target.upload.data, target.settings)
	if err != nil {
		return err
	}
	r.source = source{target: target, photo: dimensionsOf(original), working: working, display: fitDisplay(original)}
	return nil
}

func (r *renderer) describeSource() (previewReply, error) {
	picture, err := encodeForDisplay(r.source.display)
	parts := []part{newPart(partPixels, r.source.working.Pix), newPart(partPicture, picture)}
	return previewReply{
		envelope: envelope{Type: typeSource, Parts: parts},
		Photo:    r.source.photo,
		Working:  dimensionsOf(r.source.working),
	}, err
}

func (r *renderer) frame(ctx context.Context, job job) (previewReply, error) {
	size := dimensionsOf(r.source.working)
	mask, err := maskwire.Unpack(job.mask, size.Width, size.Height)
	if err != nil {
		return previewReply{}, refuse(http.StatusBadRequest, "%v", err)
	}
	if r.translation.target != job.target {
		if err := r.server.work(ctx, func() error { return r.translate(ctx, job.target) }); err != nil {
			return previewReply{}, err
		}
	}
	heat, drift, err := masks.Drift(r.source.working, r.translation.working, mask)
	if err != nil {
		return previewReply{}, err
	}
	parts := []part{newPart(partPicture, r.translation.picture), newPart(partHeat, maskwire.Raw(heat))}
	return previewReply{
		envelope: envelope{Type: typeFrame, Parts: parts},
		Heat:     dimensions{heat.Width, heat.Height},
		Drift:    &drift,
	}, nil
}

func (r *renderer) translate(ctx context.Context, target target) error {
	translated, err := target.translator.ForwardWith(ctx, r.source.working, target.options)
	if err != nil {
		return err
	}
	picture, err := encodeForDisplay(model.Restore(translated, r.source.display))
	if err != nil {
		return err
	}
	r.translation = translation{target: target, working: translated, picture: picture}
	return nil
}

func dimensionsOf(img *image.NRGBA) dimensions {
	return dimensions{img.Rect.Dx(), img.Rect.Dy()}
}

func fitDisplay(img *image.NRGBA) *image.NRGBA {
	long := max(img.Rect.Dx(), img.Rect.Dy())
	if long <= displaySide {
		return img
	}
	size := img.Rect.Size().Mul(displaySide).Div(long)
	return resize.Image(img, max(size.X, 1), max(size.Y, 1), resize.Bicubic)
}

func encodeForDisplay(img *image.NRGBA) ([]byte, error) {
	if img.Opaque() {
		return encode(img, photo.Encoding{Format: photo.JPEG, Quality: displayQuality})
	}
	return encode(img, photo.Encoding{Format: photo.PNG})
}
