package kernel

import "math"

// Sixteen-bit products keep two int16s in each float32 slot, the first in the
// low half. Such a slot is called a pair.

func pairOf[F float32 | float64](first, second F) float32 {
	low, high := int16(math.RoundToEven(float64(first))), int16(math.RoundToEven(float64(second)))
	return math.Float32frombits(uint32(uint16(low)) | uint32(uint16(high))<<16)
}

func dotPairs(a, b float32) int32 {
	x, y := int32(math.Float32bits(a)), int32(math.Float32bits(b))
	return int32(int16(x))*int32(int16(y)) + (x>>16)*(y>>16)
}

// QuantizeStep is what the length of Quantize's source must be a multiple of.
const QuantizeStep = 64

// Tiny is the least magnitude that a scale is taken from, which keeps it finite.
const Tiny = 1e-30

type quantizeArgs struct {
	src, dst     *float32
	steps, ahead int
	limit, scale float32
}

// Quantize rounds src to pairs of neighbours, with its largest magnitude at
// limit, and returns the value of one unit. That is not finite if an element is
// not. dst may be src. As much memory, ahead elements on, is fetched meanwhile.
func (r *Runner) Quantize(dst, src []float32, limit float32, ahead int) (unit float32) {
	if r.set.quantize != nil {
		r.quantize = quantizeArgs{src: &src[0], dst: reach(dst, len(src)/2-1), steps: len(src) / QuantizeStep, ahead: ahead * floatBytes, limit: limit}
		r.set.quantize(&r.quantize)
		return 1 / r.quantize.scale
	}
	peak := float32(Tiny)
	for _, x := range src {
		peak = max(peak, x, -x)
	}
	scale := limit / peak
	for i := range len(src) / 2 {
		dst[i] = pairOf(src[2*i]*scale, src[2*i+1]*scale)
	}
	return 1 / scale
}
