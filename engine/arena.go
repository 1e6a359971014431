package engine

import (
	"cmp"
	"slices"
	"sort"
)

// Alignment is what every buffer's offset is a multiple of, in bytes.
const Alignment = 256

// Buffer is a part of a program's arena. No step's result shares memory with
// its inputs or its scratch.
type Buffer struct {
	// Bytes starts as the size of float32 elements; a back end that stores the
	// value more narrowly changes it before Place.
	Bytes int
	// Offset is set by Place.
	Offset int
	// First and Last are the steps during which it holds. A back end may widen
	// them before Place.
	First, Last int
	// lane is 1 for the second of two twins, whose memory lies apart from all other.
	lane int
}

// Scratch returns a buffer that holds during one step, and during its twin.
func (p *Plan) Scratch(step, bytes int) *Buffer {
	buffer := &Buffer{Bytes: bytes, First: step, Last: step}
	if p.Twins(step - 1) {
		buffer.First, buffer.lane = step-1, 1
	} else if p.Twins(step) {
		buffer.Last++
	}
	p.arena = append(p.arena, buffer)
	return buffer
}

// Place gives each buffer, largest first, the lowest offset that is free for
// all its steps, and returns the arena's size in bytes.
func (p *Plan) Place() (size int) {
	slices.SortStableFunc(p.arena, func(a, b *Buffer) int { return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(b.Bytes, a.Bytes)) })
	steps, lane, start := &period{}, 0, 0
	for _, buffer := range p.arena {
		steps.last = max(steps.last, buffer.Last)
	}
	var taken []*ranges
	for _, buffer := range p.arena {
		if buffer.lane != lane {
			lane, start = buffer.lane, size
		}
		taken = steps.during(buffer, taken[:0])
		buffer.Offset = lowestFit(start, buffer.Bytes, taken)
		steps.add(buffer)
		size = max(size, buffer.end())
	}
	return size
}

func (b *Buffer) end() int { return b.Offset + (b.Bytes+Alignment-1)/Alignment*Alignment }

func lowestFit(offset, bytes int, taken []*ranges) int {
	for moved := true; moved; {
		moved = false
		for _, r := range taken {
			if free := r.firstGap(offset, bytes); free > offset {
				offset, moved = free, true
			}
		}
	}
	return offset
}

// period is a node of a segment tree over steps. A Turbo iteration has too many
// buffers to compare each with every other.
type period struct {
	first, last int
	// throughout is the memory in use for all of the period, and ever for any of it.
	throughout, ever ranges
	halves           []period
}

func (p *period) meets(b *Buffer) bool  { return b.First <= p.last && p.first <= b.Last }
func (p *period) within(b *Buffer) bool { return b.First <= p.first && p.last <= b.Last }

func (p *period) add(b *Buffer) {
	if !p.meets(b) {
		return
	}
	p.ever.add(b.Offset, b.end())
	if p.within(b) {
		p.throughout.add(b.Offset, b.end())
		return
	}
	if middle := (p.first + p.last) / 2; p.halves == nil {
		p.halves = []period{{first: p.first, last: middle}, {first: middle + 1, last: p.last}}
	}
	p.halves[0].add(b)
	p.halves[1].add(b)
}

// during appends the memory that is in use at any of b's steps.
func (p *period) during(b *Buffer, taken []*ranges) []*ranges {
	if !p.meets(b) {
		return taken
	}
	if p.within(b) {
		return append(taken, &p.ever)
	}
	taken = append(taken, &p.throughout)
	for i := range p.halves {
		taken = p.halves[i].during(b, taken)
	}
	return taken
}

// ranges is a set of bytes, as sorted runs that do not touch.
type ranges []struct{ start, end int }

func (r *ranges) add(start, end int) {
	runs := *r
	first := sort.Search(len(runs), func(i int) bool { return runs[i].end >= start })
	next := first
	for ; next < len(runs) && runs[next].start <= end; next++ {
		start, end = min(start, runs[next].start), max(end, runs[next].end)
	}
	*r = slices.Replace(runs, first, next, struct{ start, end int }{start, end})
}

// firstGap returns the lowest offset, from the given one on, with that many free bytes.
func (r *ranges) firstGap(offset, bytes int) int {
	runs := *r
	for _, run := range runs[sort.Search(len(runs), func(i int) bool { return runs[i].end > offset }):] {
		if offset+bytes <= run.start {
			break
		}
		offset = run.end
	}
	return offset
}
