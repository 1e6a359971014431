package engine

import (
	"cmp"
	"slices"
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

	first, last int // the steps during which it holds
}

// Scratch returns a buffer that holds during one step.
func (p *Plan) Scratch(step, bytes int) *Buffer {
	buffer := &Buffer{Bytes: bytes, first: step, last: step}
	p.arena = append(p.arena, buffer)
	return buffer
}

// Place gives each buffer, largest first, the lowest offset that is free for
// all its steps, and returns the arena's size in bytes.
func (p *Plan) Place() int {
	slices.SortStableFunc(p.arena, func(a, b *Buffer) int { return cmp.Compare(b.Bytes, a.Bytes) })
	placed := make([]*Buffer, 0, len(p.arena)) // by offset
	size := 0
	for _, buffer := range p.arena {
		buffer.Offset = lowestFit(buffer, placed)
		at, _ := slices.BinarySearchFunc(placed, buffer, func(a, b *Buffer) int { return cmp.Compare(a.Offset, b.Offset) })
		placed = slices.Insert(placed, at, buffer)
		size = max(size, buffer.end())
	}
	return size
}

func lowestFit(buffer *Buffer, placed []*Buffer) int {
	offset := 0
	for _, other := range placed {
		if other.last < buffer.first || buffer.last < other.first {
			continue
		}
		if offset+buffer.Bytes <= other.Offset {
			break
		}
		offset = max(offset, other.end())
	}
	return offset
}

func (b *Buffer) end() int { return b.Offset + (b.Bytes+Alignment-1)/Alignment*Alignment }
