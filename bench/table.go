package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"frost/bench/workload"
)

const method = `Each engine runs alone in its own process. A time is the fastest run after a warm-up, or the one run
of a whole command, where Python's imports are not counted. In auto rows the peers use bf16. "Ratio" is the
fastest peer's time over frost's. Memory is the process's peak resident size, or on a GPU all that is in use
there after the runs, and its share is of the leanest peer's. "Of peak" counts convolutions as if computed directly, against the fp32 rate of frost's
matrix product on data in cache, so fewer multiplications or narrower arithmetic can pass 100%.`

type table struct {
	options
	lines []line
}

func (t table) markdown() string {
	peers := slices.DeleteFunc(slices.Clone(allPeers), func(p peer) bool {
		return !slices.ContainsFunc(t.lines, func(l line) bool { return l.entries[p.name].job.Engine != "" })
	})
	headings := []string{"Work", "Precision", frost}
	for _, p := range peers {
		headings = append(headings, p.heading)
	}
	headings = append(headings, "Ratio", "Of peak", "Check")
	text := []string{tableRow(headings), "|" + strings.Repeat("---|", len(headings))}
	for _, l := range t.lines {
		cells := []string{l.title(), l.precision, cmp.Or(l.skipped, l.entries[frost].cell())}
		for _, p := range peers {
			cells = append(cells, l.entries[p.name].cell())
		}
		text = append(text, tableRow(append(cells, l.ratio(), t.shareOfPeak(l), l.verdict())))
	}
	text = append(text, "", t.machine(), "", method)
	if !t.unchecked {
		text = append(text, "", rules)
	}
	return strings.Join(slices.Concat(text, []string{""}, t.notes()), "\n") + "\n"
}

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func (e entry) cell() string {
	switch {
	case e.err != nil:
		return "**failed**"
	case !e.finished():
		return e.obstacle
	case e.job.Kind.IsTraining() || e.job.Kind == workload.TurboForward:
		return fmt.Sprintf("%s, %.2f GB", duration(e.Seconds), e.PeakBytes/1e9)
	}
	return duration(e.Seconds)
}

func duration(seconds float64) string {
	if seconds >= 0.9995 {
		return fmt.Sprintf("%.2f s", seconds)
	}
	return fmt.Sprintf("%.3g ms", seconds*1000)
}

// bestOfPeers returns the least time and the least memory of any peer.
func (l line) bestOfPeers() (fastest, leanest float64) {
	fastest, leanest = math.Inf(1), math.Inf(1)
	for name, e := range l.entries {
		if name != frost && e.finished() {
			fastest, leanest = min(fastest, e.Seconds), min(leanest, e.PeakBytes)
		}
	}
	return fastest, leanest
}

func (l line) ratio() string {
	ours := l.entries[frost]
	fastest, leanest := l.bestOfPeers()
	if !ours.finished() || math.IsInf(fastest, 1) {
		return ""
	}
	ratio := fmt.Sprintf("**%.2f×**", fastest/ours.Seconds)
	if l.kind == workload.Training {
		ratio += fmt.Sprintf(", %.0f%% of the memory", 100*ours.PeakBytes/leanest)
	}
	return ratio
}

// peak is the best that any row saw of an instruction set.
func (t table) peak(kernels string) (peak float64) {
	for _, l := range t.lines {
		if l.kernels == kernels {
			peak = max(peak, l.peak)
		}
	}
	return peak
}

func (t table) shareOfPeak(l line) string {
	ours := l.entries[frost]
	if l.peak == 0 || !ours.finished() {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100*ours.FLOPs/ours.Seconds/t.peak(l.kernels))
}

func (l line) verdict() string {
	switch {
	case l.disagrees():
		return "**failed**"
	case len(l.checks) == 0:
		return "none"
	}
	return "passed"
}

func (t table) machine() string {
	text := fmt.Sprintf("%s, %d threads.", procField("/proc/cpuinfo", "model name"), t.threads)
	for _, set := range [][2]string{{"", "Peak"}, {avx2, "Peak with AVX2"}} {
		if peak := t.peak(set[0]); peak > 0 {
			text += fmt.Sprintf(" %s: %.0f GFLOP/s.", set[1], peak/1e9)
		}
	}
	details := map[string]bool{}
	for _, l := range t.lines {
		for _, e := range l.entries {
			details[e.Detail] = true
		}
	}
	delete(details, "")
	return text + "\n" + strings.Join(slices.Sorted(maps.Keys(details)), "; ")
}

// notes lists why engines failed, and what frost's checks and any failed ones saw.
func (t table) notes() (notes []string) {
	for _, l := range t.lines {
		var remarks []string
		for _, name := range slices.Sorted(maps.Keys(l.entries)) {
			if err := l.entries[name].err; err != nil {
				remarks = append(remarks, fmt.Sprintf("%s failed: %v", name, err))
			}
		}
		for _, f := range l.checks {
			if f.engine == frost || !f.passed {
				remarks = append(remarks, f.String())
			}
		}
		if len(remarks) > 0 {
			notes = append(notes, fmt.Sprintf("- `%s`: %s.", l.name, strings.Join(remarks, "; ")))
		}
	}
	return notes
}

// failure names the rows in which an engine or a check failed.
func (t table) failure() error {
	var names []string
	for _, l := range t.lines {
		crashed := slices.ContainsFunc(slices.Collect(maps.Values(l.entries)), func(e entry) bool { return e.err != nil })
		if crashed || l.disagrees() {
			names = append(names, l.name)
		}
	}
	if len(names) > 0 {
		return fmt.Errorf("an engine or a check failed in %s; see the notes under the table", strings.Join(names, ", "))
	}
	return nil
}

// disagrees reports a failed check of frost or of the peer that the ratio rests
// on. Another peer's own inaccuracy is only noted.
func (l line) disagrees() bool {
	fastest, _ := l.bestOfPeers()
	return slices.ContainsFunc(l.checks, func(f finding) bool {
		return !f.passed && (f.engine == frost || l.entries[f.engine].Seconds == fastest)
	})
}
