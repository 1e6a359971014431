package train

import (
	"frost/engine"
	"frost/masks"
)

// structureEpsilon keeps the gradient finite where an image is flat.
const structureEpsilon = 1e-6

// structureLoss is FROST's measure of how far a translation moved the edges
// that the source's mask [n, h, w, 1] trusts. masks.Drift is its twin for photos.
func structureLoss(source, translated, mask *engine.Value) *engine.Value {
	moved := edgeStrength(translated).Sub(edgeStrength(source)).Abs()
	return moved.Mul(mask.AvgPool(masks.DriftCell)).Mean()
}

// edgeStrength is the Sobel magnitude of the pooled luminance, relative to each
// image's mean, so that a change of contrast alone costs nothing.
func edgeStrength(images *engine.Value) *engine.Value {
	g := images.Graph()
	luminance := g.Constant([]float32{0.299, 0.587, 0.114}, 1, 1, 1, 3)
	sobel := g.Constant([]float32{
		-1, 0, 1, -2, 0, 2, -1, 0, 1,
		-1, -2, -1, 0, 0, 0, 1, 2, 1,
	}, 2, 3, 3, 1)
	both := g.Constant([]float32{1, 1}, 1, 1, 1, 2)
	pixelwise := engine.Window{Stride: 1}

	grey := images.AvgPool(masks.DriftCell).Affine(0.5, 0.5).Conv(luminance, nil, pixelwise)
	slopes := grey.Conv(sobel, nil, engine.Window{Stride: 1, Pad: 1})
	strength := slopes.Square().Conv(both, nil, pixelwise).Affine(1, structureEpsilon).Sqrt()
	mean := strength.MeanOver(1, 4).Affine(1, structureEpsilon)
	return strength.Div(mean.Broadcast(strength.Shape, 1, 4))
}
