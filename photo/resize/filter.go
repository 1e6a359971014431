package resize

import (
	"math"
	"sync/atomic"
)

// Filter is a resampling kernel.
type Filter int

// The filters, under Pillow's names.
const (
	Lanczos Filter = iota
	Bicubic
	Bilinear
)

// weightBits is the fixed-point precision of Pillow's 8-bit resampling.
const weightBits = 22

// window is the run of input pixels behind one output pixel.
type window struct {
	first   int
	weights []int32
}

func (f Filter) kernel() (at func(float64) float64, radius float64) {
	switch f {
	case Bilinear:
		return triangle, 1
	case Bicubic:
		return keysCubic, 2
	default:
		return lanczos, 3
	}
}

type axis struct {
	filter  Filter
	in, out int
	windows []window
}

// lastAxis is kept because a data set's square pictures ask for the same one throughout.
var lastAxis atomic.Pointer[axis]

// windows returns the window of each of out pixels on an axis of in pixels. They are shared.
func (f Filter) windows(in, out int) []window {
	last := lastAxis.Load()
	if last == nil || last.filter != f || last.in != in || last.out != out {
		last = &axis{f, in, out, rounded(f.exactWindows(in, out))}
		lastAxis.Store(last)
	}
	return last.windows
}

func rounded(exacts []exactWindow) []window {
	windows := make([]window, len(exacts))
	for i, exact := range exacts {
		windows[i] = window{exact.first, make([]int32, len(exact.weights))}
		for j, weight := range exact.weights {
			windows[i].weights[j] = int32(math.Round(weight * (1 << weightBits)))
		}
	}
	return windows
}

// exactWindow is a window before its weights are rounded. They sum to 1.
type exactWindow struct {
	first   int
	weights []float64
}

func (f Filter) exactWindows(in, out int) []exactWindow {
	return f.windowsBetween(in, 0, float64(in), out)
}

// windowsBetween and the kernels convert to float64 to forbid fused multiply-adds,
// which would round differently from one processor to the next.
func (f Filter) windowsBetween(in int, from, to float64, out int) []exactWindow {
	kernel, radius := f.kernel()
	scale := (to - from) / float64(out)
	stretch := max(scale, 1)
	support, shrink := float64(radius*stretch), 1/stretch
	windows := make([]exactWindow, out)
	for i := range windows {
		centre := from + float64((float64(i)+0.5)*scale)
		first := max(int(centre-support+0.5), 0)
		count := min(int(centre+support+0.5), in) - first
		exact, sum := make([]float64, count), 0.0
		for j := range count {
			exact[j] = kernel((float64(first+j) - centre + 0.5) * shrink)
			sum += exact[j]
		}
		for j := range count {
			exact[j] /= sum
		}
		windows[i] = exactWindow{first, exact}
	}
	return windows
}

func triangle(x float64) float64 { return max(1-math.Abs(x), 0) }

// keysCubic is the cubic convolution kernel with a = -0.5.
func keysCubic(x float64) float64 {
	switch x = math.Abs(x); {
	case x < 1:
		return float64((float64(1.5*x)-2.5)*x*x) + 1
	case x < 2:
		return (float64((float64((x-5)*x)+8)*x) - 4) * -0.5
	default:
		return 0
	}
}

func lanczos(x float64) float64 {
	if x < -3 || x >= 3 {
		return 0
	}
	return sinc(x) * sinc(x/3)
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(x*math.Pi) / (x * math.Pi)
}
