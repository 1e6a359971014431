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

// QuantizeStep is what the length of Peak's and Quantize's source must be a multiple of.
const QuantizeStep = 64

// Tiny is the least magnitude that a scale is taken from, which keeps it finite.
const Tiny = 1e-30

type quantizeArgs struct {
	src, dst    *float32
	steps       int
	limit, peak float32
}

// Peak returns the largest magnitude, or Tiny. It is not finite if an element is not.
func (r *Runner) Peak(src []float32) float32 {
	if r.set.peak != nil {
		r.quantize = quantizeArgs{src: &src[0], steps: len(src) / QuantizeStep}
		r.set.peak(&r.quantize)
		return r.quantize.peak
	}
	peak := float32(Tiny)
	for _, x := range src {
		peak = max(peak, x, -x)
	}
	return peak
}

// Quantize rounds src to pairs of neighbours, with its Peak at limit, and returns
// the value of one unit. dst may be src.
func (r *Runner) Quantize(dst, src []float32, limit float32) (unit float32) {
	if r.set.quantize != nil {
		r.quantize = quantizeArgs{src: &src[0], dst: reach(dst, len(src)/2-1), steps: len(src) / QuantizeStep, limit: limit}
		r.set.quantize(&r.quantize)
		return r.quantize.peak / limit
	}
	peak := r.Peak(src)
	scale := limit / peak
	for i := range len(src) / 2 {
		dst[i] = pairOf(src[2*i]*scale, src[2*i+1]*scale)
	}
	return peak / limit
}
