package vision

import (
	"math/rand/v2"
	"slices"

	"frost/engine"
)

// The columns of an image's draws for DiffAugment.
const (
	drawBrightness = iota // these three are uniform in [0, 1)
	drawSaturation
	drawContrast
	drawShiftRows // whole pixels
	drawShiftColumns
	drawCutRow // the centre of the box that is cut out
	drawCutColumn
	// AugmentDraws is the number of random values that augment one image.
	AugmentDraws
)

// DrawAugment fills draws [n, AugmentDraws] for square images of the given side.
func DrawAugment(draws []float32, side int, random *rand.Rand) {
	reach, centres := (side+4)/8, side+1-cutSide(side)%2
	for d := range slices.Chunk(draws, AugmentDraws) {
		d[drawBrightness], d[drawSaturation], d[drawContrast] = random.Float32(), random.Float32(), random.Float32()
		for axis := range 2 {
			d[drawShiftRows+axis] = float32(random.IntN(2*reach+1) - reach)
			d[drawCutRow+axis] = float32(random.IntN(centres))
		}
	}
}

// Augment is DiffAugment (Zhao et al.): colour, translation and cutout, by each
// square image's own draws. Gradients pass through it.
func Augment(images, draws *engine.Value) *engine.Value {
	return AugmentGeometry(augmentColour(images, draws), draws)
}

// AugmentGeometry is Augment without the changes of colour.
func AugmentGeometry(images, draws *engine.Value) *engine.Value {
	shifted := images.Shift(draws.Slice(1, drawShiftRows, drawShiftColumns+1))
	return shifted.Mul(cutBox(images.Shape, draws).Affine(-1, 1))
}

func augmentColour(x, draws *engine.Value) *engine.Value {
	each := func(column int, scale, shift float32) *engine.Value {
		return draws.Slice(1, column, column+1).Affine(scale, shift).Reshape(x.Shape[0]).Broadcast(x.Shape, 1, 4)
	}
	// spread multiplies the deviations from the mean over the axes from first on.
	spread := func(x, factor *engine.Value, first int) *engine.Value {
		mean := x.MeanOver(first, 4).Broadcast(x.Shape, first, 4)
		return x.Sub(mean).Mul(factor).Add(mean)
	}
	x = x.Add(each(drawBrightness, 1, -0.5))
	return spread(spread(x, each(drawSaturation, 2, 0), 3), each(drawContrast, 1, 0.5), 1)
}

func cutSide(side int) int { return (side + 1) / 2 }

// cutBox is 1 inside each image's box. It moves a box from the top left corner,
// which clips it to the image.
func cutBox(shape engine.Shape, draws *engine.Value) *engine.Value {
	n, side, _, channels := shape.NHWC()
	box := cutSide(side)
	ones := draws.Graph().Constant([]float32{1}, 1).Broadcast(engine.Shape{n, box, box, channels}, 0, 4)
	return ones.ZeroPad(0, side-box, 0, side-box).Shift(draws.Slice(1, drawCutRow, drawCutColumn+1).Affine(-1, float32(box/2)))
}
