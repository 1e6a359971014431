package main

import (
	"fmt"
	"slices"

	"frost/engine/cpu/winograd"
)

// The transform's general registers. The pointers to a column's rows follow srcRows.
const (
	srcChannel reg = iota
	dstChannel
	cursor
	srcRow
	srcRow3
	srcColumn
	dstRow
	dstColumn
	spillArea
	vectorsLeft
	srcRows
)

// transform emits T·X·Tᵀ for a few rows of the result at a time. What lies between
// its two passes then stays in registers, and a store costs as much as five sums.
type transform struct {
	*straight
	matrix winograd.Matrix
}

func emitTransform(m machine, index int, matrix winograd.Matrix) string {
	t := transform{newStraight(m, spillArea), matrix}
	for _, rows := range t.rowGroups(1) {
		for i, halfway := range t.downColumns(rows, false) {
			t.storeRow(rows[i], t.line(halfway).times)
		}
	}
	return t.emit(fmt.Sprint("Transform", index))
}

func emitPairTransform(m machine, pairs pairer, index winograd.Transform) string {
	t := transform{newStraight(m, spillArea), winograd.Matrices[index]}
	t.then(func() {
		m.loadField(cursor, "transformArgs_scale")
		m.addInt(cursor, m.traits().bytes())
		m.storeField("transformArgs_scale", cursor)
	})
	scale := t.load(at(cursor, -m.traits().bytes()))
	for _, rows := range t.rowGroups(2) {
		factors := map[float32]value{}
		rounded := func(l *line, row, column int) value {
			gain := winograd.Gains[index][row*winograd.Tile+column]
			if factors[gain] == nil {
				factors[gain] = t.binary(m.mul, scale, t.constant(1/gain))
			}
			return t.update(func(dst vec, in ...vec) { pairs.scaleAndAdd(dst, in[1], in[2]) }, l.times(column), factors[gain], t.constant(wholeShift))
		}
		lows, highs := t.downColumns(rows, false), t.downColumns(rows, true)
		for i, row := range rows {
			low, high := t.line(lows[i]), t.line(highs[i])
			t.storeRow(row, func(column int) value {
				return t.update(func(dst vec, in ...vec) { pairs.pair(dst, in[1]) }, rounded(low, row, column), rounded(high, row, column))
			})
		}
	}
	return t.emit(fmt.Sprint("PairTransform", index))
}

// emit puts the code in loops over tiles, and over their vectors of channels.
func (t transform) emit(name string) string {
	m := t.m
	return function(m, name, "transformArgs", func() {
		m.loadField(srcChannel, "transformArgs_src")
		m.loadField(dstChannel, "transformArgs_dst")
		m.loadField(srcColumn, "transformArgs_srcColumn")
		m.loadField(dstRow, "transformArgs_dstRow")
		m.loadField(dstColumn, "transformArgs_dstColumn")
		m.loadField(spillArea, "transformArgs_spills")
		tiles := m.text().here("tile")
		m.loadField(vectorsLeft, "transformArgs_vectors")
		m.loadField(cursor, "transformArgs_scales")
		m.storeField("transformArgs_scale", cursor)
		channels := m.text().here("channel")
		t.flush()
		m.addInt(srcChannel, m.traits().bytes())
		m.addInt(dstChannel, m.traits().bytes())
		m.repeatWhile(vectorsLeft, channels)
		m.addField(srcChannel, "transformArgs_srcSkip")
		m.addField(dstChannel, "transformArgs_dstSkip")
		m.repeatWhileField("transformArgs_count", tiles)
	})
}

// rowGroups puts together the rows that share terms, or all if that many tiles of them fit.
func (t transform) rowGroups(tiles int) [][]int {
	const spare = 8
	groups := make([][]int, 2)
	for row := range t.matrix {
		groups[row%2] = append(groups[row%2], row)
	}
	if len(t.matrix) == winograd.Tile && mirrored(t.matrix[1], t.matrix[2]) {
		groups = [][]int{{0, 5}, {1, 2}, {3, 4}}
	}
	if tiles*len(t.matrix)*len(t.matrix[0])+spare <= t.m.traits().registers {
		return [][]int{slices.Concat(groups...)}
	}
	return groups
}

// downColumns returns some rows of T·X, for the tile or for the one that it is paired with.
func (t transform) downColumns(rows []int, paired bool) [][]value {
	m, side, per := t.m, len(t.matrix[0]), t.m.traits().rowsPerPointer
	t.then(func() {
		m.move(cursor, srcChannel)
		stride := field("transformArgs_srcRow")
		if paired {
			m.addField(cursor, "transformArgs_gap")
			stride = "transformArgs_highRow"
		}
		loadStrides(m, srcRow, srcRow3, stride)
		pointAtRows(m, srcRows, cursor, srcRow, side)
	})
	halfway := make([][]value, len(rows))
	for column := range side {
		l := t.line(make([]value, side))
		l.read = func(row int) value { return t.load(rowAddress(m, srcRows, srcRow, srcRow3, row)) }
		for i, row := range rows {
			halfway[i] = append(halfway[i], l.times(row))
		}
		for pointer := reg(0); int(pointer)*per < side && column+1 < side; pointer++ {
			t.then(func() { m.addReg(srcRows+pointer, srcColumn) })
		}
	}
	return halfway
}

func (t transform) storeRow(row int, result func(column int) value) {
	t.then(func() {
		t.m.move(cursor, dstChannel)
		for range row {
			t.m.addReg(cursor, dstRow)
		}
	})
	for column := range t.matrix {
		t.store(at(cursor, 0), result(column))
		t.then(func() { t.m.addReg(cursor, dstColumn) })
	}
}
