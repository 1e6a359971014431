package cpu

// axis describes a direct convolution along rows or columns, as a pattern that
// repeats every outStep results and inStep source positions. A transposed
// convolution has a dense phase for each offset within its stride, so it
// multiplies no inserted zeros.
type axis struct {
	extent          int // of the result
	outStep, inStep int
	// group is how many neighbouring results a phase computes at once, side by
	// side in a vector that one result's few channels would leave empty.
	group  int
	phases []phase
	// The first repeat reads the source from first up to end.
	first, end int
}

// phase is the results from out on within a repeat, and the window they read.
type phase struct {
	out, in int
	// taps holds, for each position of the window and each result of the group,
	// the kernel index that links them, or noTap.
	taps [][]int
}

const noTap = -1

func (conv *convolution) axis(extent, kernel, group int) axis {
	a := axis{extent: extent, outStep: group, inStep: group * conv.Stride, group: group}
	link := func(out, in int) int { return in - (out*conv.Stride - conv.Pad) }
	if conv.transposed {
		a.outStep = max(group, conv.Stride)
		a.inStep = a.outStep / conv.Stride
		link = func(out, in int) int { return out - (in*conv.Stride - conv.Pad) }
	}
	reach := kernel + conv.Pad + a.inStep
	a.first, a.end = reach, -reach
	for out := 0; out < a.outStep; out += group {
		p := newPhase(out, group, kernel, reach, link)
		a.phases = append(a.phases, p)
		a.first, a.end = min(a.first, p.in), max(a.end, p.in+len(p.taps))
	}
	return a
}

// newPhase finds the window, within reach of 0, that link maps into the kernel.
// Results that no tap reaches get a window of one unused position.
func newPhase(out, group, kernel, reach int, link func(out, in int) int) phase {
	tapsAt := func(in int) (taps []int, used bool) {
		for i := range group {
			tap := link(out+i, in)
			if tap < 0 || tap >= kernel {
				tap = noTap
			}
			taps, used = append(taps, tap), used || tap != noTap
		}
		return taps, used
	}
	first, last := reach, -reach
	for in := -reach; in <= reach; in++ {
		if _, used := tapsAt(in); used {
			first, last = min(first, in), in
		}
	}
	if first > last {
		first, last = 0, 0
	}
	p := phase{out: out, in: first}
	for in := first; in <= last; in++ {
		taps, _ := tapsAt(in)
		p.taps = append(p.taps, taps)
	}
	return p
}

func (a axis) repeats() int { return ceilDiv(a.extent, a.outStep) }

// span is how many source positions that many repeats read.
func (a axis) span(repeats int) int { return (repeats-1)*a.inStep + a.end - a.first }
