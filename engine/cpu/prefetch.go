package cpu

import "frost/engine/cpu/kernel"

// wishes is memory that a worker will soon touch, for its products to fetch
// while they compute. On a map too large for the caches, a job would otherwise
// wait on main memory for as long as it works.
type wishes struct {
	ranges     [64][]float32
	first, end int
}

// uncachedFloats is the size from which a tensor is taken to be in main memory.
const uncachedFloats = 3 << 20

func (q *wishes) reset() { q.first, q.end = 0, 0 }

func (q *wishes) add(memory []float32) {
	if q.end < len(q.ranges) {
		q.ranges[q.end] = memory
		q.end++
	}
}

// during takes as much as a product can fetch, or else returns otherwise.
func (q *wishes) during(p *kernel.Product, otherwise []float32) []float32 {
	const blockRows = 6 // a block fetches a line in each of its steps
	if q.first == q.end {
		return otherwise
	}
	n := ceilDiv(p.Rows, blockRows) * p.Segments * p.Depth * lineFloats
	memory := q.ranges[q.first]
	if len(memory) <= n {
		q.first++
		return memory
	}
	q.ranges[q.first] = memory[n:]
	return memory[:n]
}

// wish asks for the stored pixels behind a region.
func (s *source) wish(q *wishes, r region) {
	first, end := s.storedWidth, 0
	for _, run := range s.columns {
		if run = run.within(r.left, r.left+r.width); run.count > 0 && run.source != noTap {
			first, end = min(first, run.source), max(end, run.source+(run.count-1)*run.sourceStep+1)
		}
	}
	for row := r.top; row < r.top+r.height && first < end; row++ {
		if stored := s.storedRow(row); stored != noTap && (row == r.top || stored != s.storedRow(row-1)) {
			q.add(s.storedFrom(r.image, stored, first)[:(end-first)*s.channels])
		}
	}
}

// wish asks for a region's results, and for what they are combined with.
func (s *sink) wish(q *wishes, r region) {
	for row := r.top; row < min(r.top+r.height, s.height); row++ {
		pixel, length := s.pixel(r.image, row, r.left), min(r.width, s.width-r.left)*s.channels
		q.add(s.data()[pixel*s.channels:][:length])
		if s.then != nil && s.then.x != s.then.y {
			other := s.then.x
			if other == s.then.out {
				other = s.then.y
			}
			q.add(other.at(pixel, 0).Data[:length])
		}
	}
}
