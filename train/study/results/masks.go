package results

import (
	"math"

	"github.com/x448/float16"

	"frost/masks"
)

const (
	exampleFiles = 5
	// halfOne is the bit pattern of 1 in float16. Patterns up to it are in the order of their values.
	halfOne = 0x3c00
	// HistogramBins is the number of equal bins from 0 to 1 in MaskDiagnostics.Histogram.
	HistogramBins = 20
)

// MaskDiagnostics describes every pixel of a data set's training masks of one mode, under FROST's keys.
type MaskDiagnostics struct {
	Mode masks.Mode `json:"mode"`
	// Variant tells apart masks of one mode that were made with different settings.
	Variant string  `json:"variant,omitempty"`
	Masks   int     `json:"n_masks"`
	Pixels  int     `json:"n_pixels"`
	Mean    float64 `json:"mean_mask_value"`
	P10     float64 `json:"p10"`
	P50     float64 `json:"p50"`
	P90     float64 `json:"p90"`
	High    float64 `json:"frac_gt_0_75"`
	Middle  float64 `json:"frac_mid"`
	Low     float64 `json:"frac_le_0_25"`
	*Approximations
	Histogram [HistogramBins]float64 `json:"histogram"`
	Note      string                 `json:"operationalization"`
	Dir       string                 `json:"mask_dir"`
	Examples  []string               `json:"example_files"`
}

// Approximations place the pixels of fuzzy-rough masks against their pictures' Bounds.
type Approximations struct {
	Lower    float64 `json:"lower_approx_fraction"`
	Boundary float64 `json:"boundary_fraction"`
	Outside  float64 `json:"outside_upper_fraction"`
	Width    float64 `json:"mean_boundary_width"`
	Images   int     `json:"n_images_with_stats"`
	Sum      float64 `json:"frac_sum_check"`
}

// Bounds are a picture's lower and upper approximations, averaged over its balls and blended over the scales.
type Bounds struct{ Lower, Upper float64 }

// MaskPool counts mask pixels by their float16 value, which is exact and takes constant memory.
type MaskPool struct {
	counts   [halfOne + 1]int
	masks    int
	examples []string
	// regions counts the pixels at or above Upper, between the bounds, and below Lower.
	regions [3]int
	widths  float64
	bounded int
}

// Add counts a picture's mask. Without bounds it stays out of the approximations.
func (p *MaskPool) Add(name string, mask *masks.Mosaic, bounds *Bounds) {
	if p.masks++; len(p.examples) < exampleFiles {
		p.examples = append(p.examples, name)
	}
	if bounds != nil {
		p.bounded, p.widths = p.bounded+1, p.widths+bounds.Upper-bounds.Lower
	}
	for y, height := range mask.Heights {
		for x, value := range mask.Row(y) {
			bits, pixels := min(float16.Fromfloat32(max(value, 0)).Bits(), halfOne), mask.Widths[x]*height
			p.counts[bits] += pixels
			if bounds != nil {
				p.regions[bounds.region(halfValue(int(bits)))] += pixels
			}
		}
	}
}

func (b Bounds) region(value float64) int {
	switch {
	case value >= b.Upper:
		return 0
	case value >= b.Lower:
		return 1
	}
	return 2
}

func halfValue(bits int) float64 { return float64(float16.Frombits(uint16(bits)).Float32()) }

// Diagnostics describes the masks that were added, of which there is at least one.
func (p *MaskPool) Diagnostics(mode masks.Mode) MaskDiagnostics {
	d := MaskDiagnostics{
		Mode: mode, Masks: p.masks, Examples: p.examples,
		Note: "every pixel of every training mask, pooled as float16; the mid band is 0.25 < v <= 0.75",
	}
	for _, count := range p.counts {
		d.Pixels += count
	}
	for bits, count := range p.counts {
		d.add(halfValue(bits), float64(count)/float64(d.Pixels))
	}
	d.P10, d.P50, d.P90 = quantile(0.1, d.Pixels, p.at), quantile(0.5, d.Pixels, p.at), quantile(0.9, d.Pixels, p.at)
	if p.bounded > 0 {
		total := float64(p.regions[0] + p.regions[1] + p.regions[2])
		lower, boundary, outside := float64(p.regions[0])/total, float64(p.regions[1])/total, float64(p.regions[2])/total
		d.Approximations = &Approximations{lower, boundary, outside, p.widths / float64(p.bounded), p.bounded, lower + boundary + outside}
	}
	return d
}

func (d *MaskDiagnostics) add(value, share float64) {
	d.Mean += value * share
	d.Histogram[min(int(math.Floor(value*HistogramBins)), HistogramBins-1)] += share
	switch {
	case value > 0.75:
		d.High += share
	case value > 0.25:
		d.Middle += share
	default:
		d.Low += share
	}
}

// at returns the value of a rank among all the pixels.
func (p *MaskPool) at(rank int) float64 {
	bits := 0
	for ; rank >= p.counts[bits]; bits++ {
		rank -= p.counts[bits]
	}
	return halfValue(bits)
}
