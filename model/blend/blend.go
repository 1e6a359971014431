// Package blend does all that follows a network's pass: the structure lock,
// protection, drift, and the way back to the photo's own size and detail.
package blend

import (
	"cmp"
	"fmt"
	"image"
	"sync"

	"frost/internal/cellgrid"
	"frost/masks"
	"frost/photo/resize"
)

// Settings steer a translation after the network. Start from Defaults.
type Settings struct {
	// Lock is the strength of the structure lock, and Detail the share of the
	// photo's fine detail that is carried over. Both run from 0 to 1.
	Lock, Detail float64
	MaskMode     masks.Mode
	// Edits and Protect come from ToEdits and ToProtect, or are nil.
	Edits, Protect *image.Gray
}

// Defaults leave the network's result as it is at the working size.
func Defaults() Settings { return Settings{Detail: 1, MaskMode: masks.Fuzzy} }

// Validate names the first number that is out of range.
func (s Settings) Validate() error {
	return cmp.Or(checkShare("lock", s.Lock), checkShare("detail", s.Detail))
}

func checkShare(name string, value float64) error {
	if value >= 0 && value <= 1 { // false for NaN too
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from 0 to 1", name, value)
}

// Pair is what a network saw of a photo and what it made of that. It keeps
// what stays the same from one blend to the next.
type Pair struct {
	photo               image.Point
	working, translated *image.NRGBA
	before, after       masks.Edges
	lock                func() *masks.Lock
}

// NewPair takes the photo's size, and two opaque pictures at the working size.
func NewPair(photo image.Point, working, translated *image.NRGBA) *Pair {
	lock := sync.OnceValue(func() *masks.Lock { return masks.NewLock(working, translated) })
	return &Pair{photo, working, translated, masks.EdgesOf(working), masks.EdgesOf(translated), lock}
}

// Blend is a steered translation, which can be drawn at any size.
type Blend struct {
	// Heat and Drift are as masks.Drift gives them, for the result at the working size.
	Heat  *masks.Mask
	Drift float64
	// PlainDrift is that of the network's own result, under the same edited mask.
	PlainDrift float64

	working, locked *image.NRGBA
	gains           *cellgrid.Grid[float32] // nil if no detail is to be added
	protect         *image.Gray
}

// Blend steers the translation by a mask of the working size, and so ignores MaskMode.
func (p *Pair) Blend(mask *masks.Mask, settings Settings) (*Blend, error) {
	if err := settings.Check(p.photo); err != nil {
		return nil, err
	}
	edited := mask.Edited(settings.Edits)
	blend := &Blend{working: p.working, locked: p.translated, protect: covering(settings.Protect, p.photo)}
	if settings.Lock > 0 {
		blend.locked = p.lock().Apply(mask, edited, settings.Lock)
	}
	if size := p.working.Rect.Size(); settings.Detail > 0 && (size.X < p.photo.X || size.Y < p.photo.Y) {
		blend.gains = fitGains(p.working, blend.locked, float32(settings.Detail))
	}
	result := blend.locked
	if blend.protect != nil {
		result = blend.Draw(View{Box: resize.Whole, Photo: p.working})
	}
	blend.Heat = p.before.Drift(p.after, edited)
	blend.PlainDrift = blend.Heat.Mean()
	if result != p.translated {
		blend.Heat = p.before.Drift(masks.EdgesOf(result), edited)
	}
	blend.Drift = blend.Heat.Mean()
	return blend, nil
}

// Finish computes the mask, blends, and draws the whole photo.
func (p *Pair) Finish(photo *image.NRGBA, settings Settings) (result *image.NRGBA, drift float64, err error) {
	blend, err := p.steer(settings)
	if err != nil {
		return nil, 0, err
	}
	return blend.Draw(View{Box: resize.Whole, Photo: photo}), blend.Drift, nil
}

func (p *Pair) steer(settings Settings) (*Blend, error) {
	analysis, err := masks.Analyze(p.working, masks.DefaultParams())
	if err != nil {
		return nil, err
	}
	return p.Blend(analysis.Mask(settings.MaskMode), settings)
}
