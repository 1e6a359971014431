package server

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"net/http"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"frost/masks"
	"frost/model/blend"
	"frost/photo"
	"frost/photo/resize"
	"frost/wasm/maskwire"
)

// keptViews covers a page's draft of a view and its sharp version.
const keptViews = 2

// upload is an image file. Its address identifies it.
type upload struct{ data []byte }

// target identifies a translation.
type target struct {
	upload *upload
	settings
}

// source is what a preview keeps of a photo.
type source struct {
	upload        *upload
	size          image.Point
	kept, working *image.NRGBA
	views         *simplelru.LRU[window, blend.View]
	// The last mask, as it came and unpacked.
	packed []byte
	mask   *masks.Mask
}

// serves reports whether a translation starts from the source's working pixels.
func (s *source) serves(t target) bool {
	return s.upload == t.upload && s.working.Rect.Size() == t.translator.WorkingSize(s.size, t.options)
}

func (s *source) view(w window) blend.View {
	view, ok := s.views.Get(w)
	if !ok {
		view = blend.NewView(s.kept, s.working, w.box(), w.size())
		s.views.Add(w, view)
	}
	return view
}

func (s *source) unpack(packed []byte) (*masks.Mask, error) {
	if s.mask == nil || !bytes.Equal(packed, s.packed) {
		mask, err := maskwire.Unpack(packed, s.working.Rect.Dx(), s.working.Rect.Dy())
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "%v", err)
		}
		s.packed, s.mask = bytes.Clone(packed), mask
	}
	return s.mask, nil
}

// renderer answers one connection's jobs, and redoes only the stages whose inputs changed.
type renderer struct {
	server *Server
	source source
	target target // of pair
	pair   *blend.Pair
}

func (r *renderer) run(ctx context.Context, job job) (previewReply, error) {
	if job.err != nil {
		return previewReply{}, job.err
	}
	if !r.source.serves(job.target) {
		if err := r.server.work(ctx, func() error { return r.load(job.target) }); err != nil {
			return previewReply{}, err
		}
	}
	if job.Type == typePrepare {
		return r.describeSource()
	}
	return r.frame(ctx, job)
}

func (r *renderer) load(target target) error {
	picture, err := decodePhoto(target.upload.data, target.settings, r.server.config.Limits.WorkingPixels)
	if err != nil {
		return err
	}
	original := picture.NRGBA
	views, _ := simplelru.NewLRU[window, blend.View](keptViews, nil) // it fails only for a size below 1
	r.source = source{upload: target.upload, size: original.Rect.Size(), kept: original, working: target.translator.Working(original, target.options), views: views}
	if size := within(r.source.size, keptPixels); size != r.source.size {
		r.source.kept = resize.Part(original, resize.Whole, size, resize.Bicubic)
	}
	return nil
}

func (r *renderer) describeSource() (previewReply, error) {
	picture, err := encodeForDisplay(resize.Part(r.source.kept, resize.Whole, within(r.source.size, backdropPixels), resize.Bicubic))
	parts := []part{newPart(partPixels, r.source.working.Pix), newPart(partPicture, picture)}
	return previewReply{
		envelope: envelope{Type: typeSource, Parts: parts},
		Photo:    dimensions{r.source.size.X, r.source.size.Y},
		Working:  dimensionsOf(r.source.working),
	}, err
}

func (r *renderer) frame(ctx context.Context, job job) (previewReply, error) {
	files := job.files()
	mask, err := r.source.unpack(files[partMask])
	if err != nil {
		return previewReply{}, err
	}
	settings, err := r.steering(job, files)
	if err != nil {
		return previewReply{}, err
	}
	if r.target != job.target {
		if err := r.server.work(ctx, func() error { return r.translate(ctx, job.target) }); err != nil {
			return previewReply{}, err
		}
	}
	blended, err := r.pair.Blend(mask, settings)
	if err != nil {
		return previewReply{}, refuseMisfit(err)
	}
	parts, err := r.pictures(blended, job)
	return previewReply{
		envelope:   envelope{Type: typeFrame, Parts: append(parts, newPart(partHeat, maskwire.Raw(blended.Heat)))},
		Heat:       dimensions{blended.Heat.Width, blended.Heat.Height},
		Drift:      &blended.Drift,
		PlainDrift: &blended.PlainDrift,
	}, err
}

// steering decodes layers outside the workers' turns, so it first makes sure that they are small.
func (r *renderer) steering(job job, files map[string][]byte) (blend.Settings, error) {
	for _, name := range []string{partEdits, partProtect} {
		size, err := photo.Size(files[name])
		if limit := r.server.config.Limits.WorkingPixels; err == nil && size.X*size.Y > limit {
			return blend.Settings{}, refuse(http.StatusRequestEntityTooLarge, "part %s is %dx%d; in a preview it may have %d pixels", name, size.X, size.Y, limit)
		}
	}
	settings, err := job.blendSettings()
	if err != nil {
		return settings, err
	}
	return withLayers(settings, files)
}

func (r *renderer) translate(ctx context.Context, target target) error {
	translated, err := target.translator.ForwardWith(ctx, r.source.working, target.options)
	if err != nil {
		return err
	}
	r.target, r.pair = target, blend.NewPair(r.source.size, r.source.working, translated)
	return nil
}

func (r *renderer) pictures(blended *blend.Blend, job job) ([]part, error) {
	view := r.source.view(*cmp.Or(job.View, new(wholeWindow(r.source.size))))
	format := encodeForDisplay
	if job.Raw {
		format = func(img *image.NRGBA) ([]byte, error) { return img.Pix, nil }
	}
	picture, err := format(blended.Draw(view))
	if err != nil || !job.Original {
		return []part{newPart(partPicture, picture)}, err
	}
	original, err := format(view.Photo)
	return []part{newPart(partPicture, picture), newPart(partOriginal, original)}, err
}
