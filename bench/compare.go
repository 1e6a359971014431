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
	// flipAllowance is how many times PyTorch's own error a gradient may have.
	flipAllowance = 4
	// cancelledGradient bounds the true gradient of a bias that feeds a norm.
	cancelledGradient = 1e-9
)

var rules = fmt.Sprintf(`Checks: forward outputs are compared with PyTorch's in fp32, and the first iteration with PyTorch's in float64.
In fp32, frost's outputs and losses must be within a relative L2 error of %.0e. In auto, its losses must be
within %.0e and its outputs reach a PSNR of %d dB. Peers need only show that they do the same work: %.0e, or %d dB.
Rounding flips signs at ReLUs and in the L1 losses, so PyTorch's gradients miss its own float64 ones: each of
frost's must be within %.0e of float64, or within %d times PyTorch's worst error in the same network and precision.`,
	exactTolerance, looseTolerance, ourDecibels, looseTolerance, peerDecibels, exactTolerance, flipAllowance)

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

// gradients judges every gradient, and reports the one nearest to its limit.
// torch holds PyTorch's results in the job's precision.
func (c comparison) gradients(torch workload.Tensors) finding {
	// frost computes no gradient for a bias that a norm cancels.
	want := maps.Clone(c.want)
	maps.DeleteFunc(want, func(name string, t weights.Tensor) bool {
		_, computed := c.got[name]
		return !computed && strings.HasSuffix(name, ".bias") && largestDifference(make([]float32, len(t.Data)), t.Data) <= cancelledGradient
	})
	var nearest finding
	var nearestShare float64
	for _, network := range []string{"a2b", "b2a", "critic_a", "critic_b"} {
		ours, name := worst(c.got, want, "gradient/"+network, relativeError)
		theirs, _ := worst(torch, want, "gradient/"+network, relativeError)
		share := ours / max(exactTolerance, flipAllowance*theirs)
		if math.IsInf(theirs, 1) {
			share = theirs
		}
		if share >= nearestShare {
			text := fmt.Sprintf("gradient error %.1e in %s, where PyTorch's worst is %.1e", ours, strings.TrimPrefix(name, "gradient/"), theirs)
			nearest, nearestShare = finding{frost, text, share <= 1}, share
		}
	}
	return nearest
}
