package report

import (
	"fmt"
	"math"
	"slices"

	"frost/train/study/results"
)

// The plotting area within a picture of 560 by 380, which the template also knows.
const (
	plotLeft, plotRight = 76.0, 548.0
	plotTop, plotBottom = 12.0, 328.0
	// plotMargin is the room left around the points, as a share of their range.
	plotMargin = 0.14
)

// plot shows realism against structure in one direction.
type plot struct {
	Title, XLabel, YLabel string
	XTicks, YTicks        []tick
	Markers               []marker
	// Origin is the baseline, which divides the plane into the four verdicts.
	Origin *spot
}

type spot struct{ X, Y float64 }

type tick struct {
	At    float64
	Label string
}

// marker is a method's mean, with its seeds if it has several.
type marker struct {
	spot
	Seeds        []spot
	Class, Title string
	Number       int
}

// axis maps values from low to high onto the positions from start to end.
type axis struct{ low, high, start, end float64 }

func plots(d *results.Dataset, y results.Yardstick) (all []*plot) {
	for side := range results.Directions {
		if p := newPlot(d, y, side); p != nil {
			all = append(all, p)
		}
	}
	return all
}

func newPlot(d *results.Dataset, y results.Yardstick, side int) *plot {
	var xs, ys []float64
	points := make([][]results.Point, len(d.Methods))
	for i, m := range d.Methods {
		points[i] = pointsOf(m, results.Directions[side], y)
		for _, point := range points[i] {
			xs, ys = append(xs, point.Structure), append(ys, point.Distance)
		}
	}
	if len(xs) == 0 {
		return nil
	}
	across, up := newAxis(xs, plotLeft, plotRight), newAxis(ys, plotBottom, plotTop)
	p := &plot{Title: heading(d, side), XLabel: y.Structure.Label, YLabel: y.Distance.Label, XTicks: across.ticks(), YTicks: up.ticks()}
	for i, m := range d.Methods {
		if len(points[i]) == 0 {
			continue
		}
		mark := newMarker(points[i], across, up, y)
		mark.Class, mark.Title, mark.Number = colourOf(d, m), m.Name+": "+mark.Title, i+1
		if p.Markers = append(p.Markers, mark); m.Baseline == "" {
			p.Origin = &mark.spot
		}
	}
	return p
}

func pointsOf(m *results.Method, direction string, y results.Yardstick) (points []results.Point) {
	for _, run := range m.Runs {
		if outcome := run.Outcomes[direction]; outcome != nil {
			if point, ok := outcome.Point(y); ok {
				points = append(points, point)
			}
		}
	}
	return points
}

func newMarker(points []results.Point, across, up axis, y results.Yardstick) (mark marker) {
	var mean results.Point
	for _, point := range points {
		mean.Distance += point.Distance / float64(len(points))
		mean.Structure += point.Structure / float64(len(points))
		if len(points) > 1 {
			mark.Seeds = append(mark.Seeds, spot{across.place(point.Structure), up.place(point.Distance)})
		}
	}
	mark.spot = spot{across.place(mean.Structure), up.place(mean.Distance)}
	mark.Title = fmt.Sprintf("%s %s, %s %s", y.Distance.Label, number(mean.Distance, y.Distance.Decimals), y.Structure.Label, number(mean.Structure, y.Structure.Decimals))
	return mark
}

func newAxis(values []float64, start, end float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	// Points that coincide still need a range around them.
	margin := max(plotMargin*(high-low), 1e-4*math.Abs(high), 1e-9)
	return axis{low - margin, high + margin, start, end}
}

func (a axis) place(value float64) float64 {
	return tenths(a.start + (a.end-a.start)*(value-a.low)/(a.high-a.low))
}

// ticks fall on multiples of 1, 2 or 5 times a power of ten.
func (a axis) ticks() (ticks []tick) {
	const most = 6
	exponent := math.Floor(math.Log10((a.high - a.low) / most))
	step := math.Pow(10, exponent)
	for _, factor := range []float64{2, 2.5, 2} {
		if (a.high-a.low)/step > most {
			step *= factor
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for n := int(math.Ceil(a.low / step)); float64(n)*step <= a.high; n++ {
		ticks = append(ticks, tick{a.place(float64(n) * step), number(float64(n)*step, decimals)})
	}
	return ticks
}

// tenths rounds a position, to keep the page short.
func tenths(value float64) float64 { return math.Round(10*value) / 10 }

// BetterWidth and BetterHeight size the quadrant below and to the left of the baseline.
func (s spot) BetterWidth() float64  { return tenths(s.X - plotLeft) }
func (s spot) BetterHeight() float64 { return tenths(plotBottom - s.Y) }
