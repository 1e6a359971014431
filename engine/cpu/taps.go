package cpu

import (
	"cmp"
	"slices"

	"frost/engine"
)

// tapRun is count taps of one weight, evenly spaced in the result and the source.
// A position without taps is a run of its own, whose source is noTap.
type tapRun struct {
	at, source       int
	step, sourceStep int
	count            int
	weight           float32
	place            int // in its positions' lists of taps
}

// sameTaps leaves an axis as it is.
func sameTaps(extent int) engine.Taps {
	taps := make(engine.Taps, extent)
	for i := range taps {
		taps[i] = []engine.Tap{{Source: i, Weight: 1}}
	}
	return taps
}

// chained returns the taps of first followed by second.
func chained(first, second engine.Taps) engine.Taps {
	taps := make(engine.Taps, len(second))
	for i, outer := range second {
		for _, a := range outer {
			for _, b := range first[a.Source] {
				taps[i] = append(taps[i], engine.Tap{Source: b.Source, Weight: a.Weight * b.Weight})
			}
		}
	}
	return taps
}

// tapRuns groups an axis's taps, so that one kernel call applies many, with each
// position's first tap first. The taps of an enlargement repeat only every few
// positions, so it tries each step.
func tapRuns(taps engine.Taps) (fewest []tapRun) {
	const longestStep = 8
	for step := 1; step <= longestStep; step++ {
		var runs []tapRun
		for phase := range step {
			runs = append(runs, runsFrom(taps, phase, step)...)
		}
		if step == 1 || len(runs) < len(fewest) {
			fewest = runs
		}
	}
	slices.SortStableFunc(fewest, func(a, b tapRun) int { return cmp.Compare(a.place, b.place) })
	return fewest
}

// runsFrom joins the first taps of every step-th position, the second, and so on.
func runsFrom(taps engine.Taps, first, step int) (runs []tapRun) {
	var open []int // the latest run of each place in a position's list
	for at := first; at < len(taps); at += step {
		if len(taps[at]) == 0 {
			runs = append(runs, tapRun{at: at, source: noTap, step: 1, count: 1})
		}
		for place, tap := range taps[at] {
			if place == len(open) {
				open = append(open, noTap)
			}
			if open[place] == noTap || !runs[open[place]].extend(at, tap) {
				open[place] = len(runs)
				runs = append(runs, tapRun{at: at, source: tap.Source, step: step, sourceStep: 1, count: 1, weight: tap.Weight, place: place})
			}
		}
	}
	return runs
}

// extend adds a tap to the run if it continues the pattern.
func (r *tapRun) extend(at int, tap engine.Tap) bool {
	if tap.Weight != r.weight || at != r.at+r.count*r.step || tap.Source <= r.source {
		return false
	}
	if r.count == 1 {
		r.sourceStep = tap.Source - r.source
	}
	if tap.Source != r.source+r.count*r.sourceStep {
		return false
	}
	r.count++
	return true
}

// within returns the part of the run at positions from first up to end.
func (r tapRun) within(first, end int) tapRun {
	before, upTo := max(0, first-r.at), max(0, end-r.at)
	if r.step > 1 {
		before, upTo = ceilDiv(before, r.step), ceilDiv(upTo, r.step)
	}
	r.at, r.source, r.count = r.at+before*r.step, r.source+before*r.sourceStep, min(r.count, upTo)-before
	return r
}
