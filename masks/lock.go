package masks

import (
	"image"
	"math"
	"slices"

	"frost/internal/cellgrid"
	"frost/photo/resize"
)

const (
	// lockCells span the short side. Structure up to about three cells wide is put back.
	lockCells = 24
	// lockTones is how many grey levels keep their own local light. A sky then
	// takes none from the dark roof beside it, which would show as a halo.
	lockTones = 4

	// A gain is a ratio of two grey levels, each lifted by darkLevel.
	darkLevel, leastGain, mostGain = 13, 0.25, 2

	// A mask locks fully from the value that this share of it stays under, or from leastTrust.
	trustQuantile, leastTrust = 0.75, 0.05
)

// Lock puts a picture's own structure back into its translation, keeping the
// translation's colour and light.
type Lock struct {
	output *image.NRGBA
	// change is what a full lock adds to each pixel's channels.
	change *Mask
}

// NewLock prepares the lock for an input and an output of one size.
func NewLock(input, output *image.NRGBA) *Lock {
	size := input.Rect.Size()
	cell := max(min(size.X, size.Y)/lockCells, 2)
	light := localLight(input, output, cell).Sample(resize.Whole, size)
	change := newMask(size.X, size.Y)
	for y := range size.Y {
		cells, before, after := light.Cells(y), input.Pix[y*input.Stride:], output.Pix[y*output.Stride:]
		for x, tap := range light.Columns {
			change.row(y)[x] = relight(cells, tap, grey(before[4*x:])) - grey(after[4*x:])
		}
	}
	return &Lock{output, change}
}

func grey(rgb []uint8) float32 { return float32(255 * luminanceOf(rgb)) }

// toneOf returns the darker of the two tones that a grey level lies between, and the lighter one's share.
func toneOf(level float32) (tone int, share float32) {
	position := level * (lockTones - 1) / 255
	tone = min(int(position), lockTones-2)
	return tone, position - float32(tone)
}

// A cell of light has, per tone, its pixels' weight and the weighted sums of
// their grey levels before and after. Its last channel is the gain.
const lightChannels = 3*lockTones + 1

// localLight describes the surroundings of each cell.
func localLight(input, output *image.NRGBA, cell int) *cellgrid.Grid[float32] {
	light := cellgrid.New(input.Rect.Size(), cell, lightChannels)
	for y := range input.Rect.Dy() {
		cells := light.Row(y / cell)
		for x := range input.Rect.Dx() {
			before, after := grey(input.Pix[y*input.Stride+4*x:]), grey(output.Pix[y*output.Stride+4*x:])
			tone, share := toneOf(before)
			pair := cells[x/cell*lightChannels+3*tone:][:6]
			pair[0], pair[1], pair[2] = pair[0]+1-share, pair[1]+(1-share)*before, pair[2]+(1-share)*after
			pair[3], pair[4], pair[5] = pair[3]+share, pair[4]+share*before, pair[5]+share*after
		}
	}
	overall := gainOf(light.Values)
	cellgrid.Spread(light)
	cellgrid.Spread(light)
	for i := range light.Len() {
		// Drift compares edges with the picture's mean edge, so the overall gain counts too.
		light.Cell(i)[lightChannels-1] = float32(math.Sqrt(gainOf(light.Cell(i)) * overall))
	}
	return light
}

// gainOf is how much brighter some cells have become.
func gainOf(cells []float32) float64 {
	var weight, before, after float64
	for ; len(cells) > 0; cells = cells[lightChannels:] {
		for tone := range lockTones {
			weight, before, after = weight+float64(cells[3*tone]), before+float64(cells[3*tone+1]), after+float64(cells[3*tone+2])
		}
	}
	return min(max((after+darkLevel*weight)/(before+darkLevel*weight), leastGain), mostGain)
}

// relight returns what like grey levels nearby have become, plus this level's own difference from them.
func relight(cells []float32, tap cellgrid.Tap, level float32) float32 {
	pair := cells[lightChannels*tap.Index:][:2*lightChannels]
	at := func(channel int) float32 {
		return cellgrid.Lerp(pair[channel], pair[lightChannels+channel], tap.Fraction)
	}
	tone, share := toneOf(level)
	sum := func(kind int) float32 { return cellgrid.Lerp(at(3*tone+kind), at(3*tone+3+kind), share) }
	weight := sum(0)
	return sum(2)/weight + at(lightChannels-1)*(level-sum(1)/weight)
}

// Apply returns the translation locked with a strength from 0 to 1 where edited
// is high. Its values count against those of mask, the same without edits, so
// that a stroke in one place changes nothing elsewhere.
func (l *Lock) Apply(mask, edited *Mask, strength float64) *image.NRGBA {
	size := l.output.Rect.Size()
	trust := slices.Sorted(slices.Values(softened(mask).Values))
	scale := float32(strength) / max(trust[int(trustQuantile*float64(len(trust)))], leastTrust)
	locked, sampler, weights := image.NewNRGBA(l.output.Rect), softened(edited).Sample(resize.Whole, size), make([]float32, size.X)
	for y := range size.Y {
		sampler.Fill(weights, y)
		for x, change := range l.change.row(y) {
			from, to := l.output.Pix[y*l.output.Stride+4*x:][:4], locked.Pix[y*locked.Stride+4*x:][:4]
			if weight := scale * weights[x]; weight < 1 {
				change *= weight
			}
			to[0], to[1], to[2] = cellgrid.Byte(float32(from[0])+change), cellgrid.Byte(float32(from[1])+change), cellgrid.Byte(float32(from[2])+change)
			to[3] = from[3]
		}
	}
	return locked
}

// softened averages a mask over cells, so that the borders of its patches do not show.
func softened(mask *Mask) *cellgrid.Grid[float32] {
	cells, means := cellgrid.New(image.Pt(mask.Width, mask.Height), DriftCell, 1), mask.cellMeans()
	for i, mean := range means.values {
		cells.Values[i] = float32(mean)
	}
	return cells
}
