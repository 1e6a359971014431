package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"frost/bench/workload"
	"frost/engine/enginetest"
	"frost/model/weights"
)

const (
	exactTolerance = 1e-4 // relative L2 error in fp32
	looseTolerance = 2e-2 // of losses in narrower arithmetic, and of peers
	maskTolerance  = 1e-3
	ourDecibels    = 40
	peerDecibels   = 25
	// flipAllowance is how many times PyTorch's worst error an fp32 gradient may
	// have. Which signs flip is chance, so two right answers differ severalfold.
	flipAllowance = 4
	// flipTolerance is allowed however lucky PyTorch is. One flipped ReLU can move a
	// first layer's gradient by 1e-2, and PyTorch's own errors range from 5e-4 to that.
	flipTolerance = 2e-2
	// narrowAllowance is the same in auto, where PyTorch's bf16 is far off itself.
	narrowAllowance = 1.25
	// cancelledGradient bounds the true gradient of a bias that feeds a norm.
	cancelledGradient = 1e-9
)

var rules = fmt.Sprintf(`Checks: forward outputs are compared with PyTorch's in fp32, and the first iteration with PyTorch's in float64.
In fp32, frost's outputs and losses must be within a relative L2 error of %.0e. In auto, its losses must be
within %.0e and its outputs reach a PSNR of %d dB. Peers need only show that they do the same work: %.0e, or %d dB.
Rounding flips signs at ReLUs and in the L1 losses, so PyTorch's gradients miss its own float64 ones: each of
frost's must be within %.0e of float64, or within %d times PyTorch's worst error (in auto, %v times its worst in bf16).`,
	exactTolerance, looseTolerance, ourDecibels, looseTolerance, peerDecibels, flipTolerance, flipAllowance, narrowAllowance)

// finding is what one comparison saw.
type finding struct {
	engine, text string
	passed       bool
}

func (f finding) String() string {
	text := f.text
	if f.engine != frost {
		text = f.engine + " " + text
	}
	if !f.passed {
		text += " (**failed**)"
	}
	return text
}

// metric is a distance between two arrays of one length.
type metric func(got, want []float32) float64

var relativeError metric = enginetest.RelativeError

func largestDifference(got, want []float32) (largest float64) {
	for i, w := range want {
		largest = max(largest, math.Abs(float64(got[i]-w)))
	}
	return largest
}

func meanSquaredError(got, want []float32) (sum float64) {
	for i, w := range want {
		sum += float64(got[i]-w) * float64(got[i]-w)
	}
	return sum / float64(len(want))
}

// decibels is the PSNR of values that run from -1 to 1.
func decibels(squaredError float64) float64 { return 10 * math.Log10(4/squaredError) }

// worst returns the largest distance among want's tensors whose names have the
// prefix. It is infinite for one that is missing, misshapen or NaN, or if there are none.
func worst(got, want workload.Tensors, prefix string, distance metric) (largest float64, name string) {
	for _, candidate := range slices.Sorted(maps.Keys(want)) {
		if !strings.HasPrefix(candidate, prefix) {
			continue
		}
		d := math.NaN()
		if slices.Equal(got[candidate].Shape, want[candidate].Shape) {
			d = distance(got[candidate].Data, want[candidate].Data)
		}
		if math.IsNaN(d) {
			return math.Inf(1), candidate
		}
		if d >= largest {
			largest, name = d, candidate
		}
	}
	if name == "" {
		return math.Inf(1), prefix
	}
	return largest, name
}

// comparison holds a job's results beside the true ones.
type comparison struct {
	job       workload.Job
	got, want workload.Tensors
}

func (c comparison) within(prefix string, distance metric, tolerance float64) finding {
	d, _ := worst(c.got, c.want, prefix, distance)
	return finding{c.job.Engine, fmt.Sprintf("%s error %.1e", prefix, d), d <= tolerance}
}

func (c comparison) outputs() finding {
	if c.job.Precision == fp32 {
		return c.within("output", relativeError, c.tolerance())
	}
	least := float64(peerDecibels)
	if c.job.Engine == frost {
		least = ourDecibels
	}
	squaredError, _ := worst(c.got, c.want, "output", meanSquaredError)
	return finding{c.job.Engine, fmt.Sprintf("output PSNR %.1f dB", decibels(squaredError)), decibels(squaredError) >= least}
}

func (c comparison) losses() finding {
	return c.within("loss", relativeError, c.tolerance())
}

func (c comparison) tolerance() float64 {
	if c.job.Engine == frost && c.job.Precision == fp32 {
		return exactTolerance
	}
	return looseTolerance
}

// gradients judges the worst gradient. torch holds PyTorch's results in the job's precision.
func (c comparison) gradients(torch workload.Tensors) finding {
	// frost computes no gradient for a bias that a norm cancels.
	want := maps.Clone(c.want)
	maps.DeleteFunc(want, func(name string, t weights.Tensor) bool {
		_, computed := c.got[name]
		return !computed && strings.HasSuffix(name, ".bias") && largestDifference(make([]float32, len(t.Data)), t.Data) <= cancelledGradient
	})
	allowance := narrowAllowance
	if c.job.Precision == fp32 {
		allowance = flipAllowance
	}
	ours, name := worst(c.got, want, "gradient/", relativeError)
	theirs, _ := worst(torch, want, "gradient/", relativeError)
	text := fmt.Sprintf("worst gradient error %.1e, in %s (PyTorch's, %.1e)", ours, strings.TrimPrefix(name, "gradient/"), theirs)
	// An error of 1 is no better than zeros, whatever PyTorch's is.
	return finding{frost, text, ours < 1 && ours <= max(flipTolerance, allowance*theirs)}
}
