package main

import (
	"fmt"
	"slices"

	"frost/engine/cpu/winograd"
)

// The transform's general registers.
const (
	srcTile reg = iota
	dstTile
	srcChannel
	dstChannel
	line
	cursor
	srcRow
	dstColumn
	halfway
	vectorsLeft
)

// Its vector registers: a line of inputs from 0, then these, then coefficients.
const (
	evenSum vec = winograd.Tile + iota
	oddSum
	spare
	firstCoefficient
)

// transform emits T·X·Tᵀ as two passes of T, through a buffer in the cache.
type transform struct {
	machine
	matrix winograd.Matrix
	held   []float32 // the coefficients that have a register
}

func emitTransform(m machine, index int, matrix winograd.Matrix) string {
	t := &transform{machine: m, matrix: matrix}
	return function(m, fmt.Sprint("Transform", index), "transformArgs", func() {
		t.holdCoefficients()
		m.loadField(srcTile, "transformArgs_src")
		m.loadField(dstTile, "transformArgs_dst")
		m.loadField(srcRow, "transformArgs_srcRow")
		m.loadField(dstColumn, "transformArgs_dstColumn")
		m.loadField(halfway, "transformArgs_halfway")
		tiles := m.text().here("tile")
		m.move(srcChannel, srcTile)
		m.move(dstChannel, dstTile)
		m.loadField(vectorsLeft, "transformArgs_vectors")
		channels := m.text().here("channel")
		t.downColumns()
		t.alongRows()
		m.addInt(srcChannel, m.traits().bytes())
		m.addInt(dstChannel, m.traits().bytes())
		m.repeatWhile(vectorsLeft, channels)
		m.addField(srcTile, "transformArgs_srcStep")
		m.addField(dstTile, "transformArgs_dstStep")
		m.repeatWhileField("transformArgs_count", tiles)
	})
}

func (t *transform) holdCoefficients() {
	for _, c := range slices.Concat(t.matrix...) {
		next := firstCoefficient + vec(len(t.held))
		if c != 0 && c != 1 && !slices.Contains(t.held, c) && int(next) < t.traits().registers {
			t.constant(next, c)
			t.held = append(t.held, c)
		}
	}
}

func (t *transform) coefficient(c float32) vec {
	if i := slices.Index(t.held, c); i >= 0 {
		return firstCoefficient + vec(i)
	}
	t.constant(spare, c)
	return spare
}

func (t *transform) halfwayAt(row, column int) address {
	return at(halfway, (row*winograd.Tile+column)*t.traits().bytes())
}

func (t *transform) downColumns() {
	t.move(line, srcChannel)
	for column := range t.matrix[0] {
		t.move(cursor, line)
		for row := range t.matrix[0] {
			t.load(vec(row), at(cursor, 0))
			t.addReg(cursor, srcRow)
		}
		t.apply(func(row int, v vec) { t.store(t.halfwayAt(row, column), v) })
		t.addField(line, "transformArgs_srcColumn")
	}
}

func (t *transform) alongRows() {
	t.move(line, dstChannel)
	for row := range t.matrix {
		for column := range t.matrix[0] {
			t.load(vec(column), t.halfwayAt(row, column))
		}
		t.move(cursor, line)
		t.apply(func(_ int, v vec) {
			t.store(at(cursor, 0), v)
			t.addReg(cursor, dstColumn)
		})
		t.addField(line, "transformArgs_dstRow")
	}
}

// apply multiplies the line of inputs by the matrix, and puts each result in
// turn. The rows of points p and −p share their even and their odd terms.
func (t *transform) apply(put func(row int, v vec)) {
	for row := 0; row < len(t.matrix); row++ {
		if row+1 == len(t.matrix) || !mirrored(t.matrix[row], t.matrix[row+1]) {
			put(row, t.combine(evenSum, t.matrix[row]))
			continue
		}
		even, odd := make([]float32, len(t.matrix[row])), make([]float32, len(t.matrix[row]))
		for i, c := range t.matrix[row] {
			if c == t.matrix[row+1][i] {
				even[i] = c
			} else {
				odd[i] = c
			}
		}
		shared, opposed := t.combine(evenSum, even), t.combine(oddSum, odd)
		t.add(spare, shared, opposed)
		put(row, spare)
		row++
		t.sub(spare, shared, opposed)
		put(row, spare)
	}
}

// mirrored reports whether two rows differ only in some signs.
func mirrored(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return x == y || x == -y })
}

// combine returns a register that holds Σ coefficients[i]·input i, using sum.
func (t *transform) combine(sum vec, coefficients []float32) vec {
	first := slices.Index(coefficients, 1)
	partial := vec(first)
	for i, c := range coefficients {
		switch {
		case c == 0 || i == first:
			continue
		case partial < 0:
			t.mul(sum, vec(i), t.coefficient(c))
		case c == 1:
			t.add(sum, partial, vec(i))
		default:
			if partial != sum {
				t.copy(sum, partial)
			}
			t.fma(sum, vec(i), t.coefficient(c))
		}
		partial = sum
	}
	return partial
}
