package main

import "fmt"

// The product's general registers. The row pointers of A follow aRows.
const (
	bPointer reg = iota
	counter
	aStride
	aStride3
	aStep
	bStep
	nextPointer
	nextStep
	cPointer
	aRows
)

// block is a product kernel that keeps rows × vectors sums in registers.
type block struct {
	machine
	rows, vectors int
}

func (b block) sum(row, vector int) vec { return vec(row*b.vectors + vector) }
func (b block) bVector(vector int) vec  { return vec(b.rows*b.vectors + vector) }
func (b block) aVector() vec            { return b.bVector(b.vectors) }

func (b block) pointers() reg {
	return reg((b.rows + b.traits().rowsPerPointer - 1) / b.traits().rowsPerPointer)
}

func (b block) aAddress(row int) address {
	per := b.traits().rowsPerPointer
	a := address{base: aRows + reg(row/per), index: aStride, scale: row % per}
	if a.scale == 3 {
		a.index, a.scale = aStride3, 1
	}
	return a
}

func emitProduct(m machine, rows, vectors int) string {
	b := block{m, rows, vectors}
	return function(m, fmt.Sprintf("Product%dx%d", rows, vectors), "productArgs", func() {
		b.loadArguments()
		blocks := m.text().here("block")
		b.startSums()
		b.pointAtRows()
		segments := m.text().here("segment")
		m.loadField(counter, "productArgs_depth")
		b.terms()
		for p := range b.pointers() {
			m.addField(aRows+p, "productArgs_aSkip")
		}
		m.addField(bPointer, "productArgs_bSkip")
		m.repeatWhileField("productArgs_segmentsLeft", segments)
		b.moveSums(func(v vec, a address) { m.store(a, v) }, func(v vec, a address) { m.storePartial(a, v) })
		m.storeField("productArgs_cBlock", cPointer)
		m.repeatWhileField("productArgs_blocks", blocks)
	})
}

func (b block) loadArguments() {
	if b.traits().masks {
		b.setMask("productArgs_lastLanes", counter)
	}
	b.loadField(counter, "productArgs_a")
	b.storeField("productArgs_aBlock", counter)
	b.loadField(counter, "productArgs_c")
	b.storeField("productArgs_cBlock", counter)
	b.loadField(aStride, "productArgs_aRow")
	b.move(aStride3, aStride)
	b.addReg(aStride3, aStride)
	b.addReg(aStride3, aStride)
	b.loadField(aStep, "productArgs_aStep")
	b.loadField(bStep, "productArgs_bStep")
	b.loadField(nextPointer, "productArgs_next")
	b.loadField(nextStep, "productArgs_nextStep")
}

func (b block) startSums() {
	fresh, started := b.text().newLabel("fresh"), b.text().newLabel("started")
	b.jumpIfFieldIs("productArgs_accumulate", 0, fresh)
	b.moveSums(b.load, b.loadPartial)
	b.jump(started)
	b.text().mark(fresh)
	for sum := range b.bVector(0) {
		b.zero(sum)
	}
	b.text().mark(started)
}

// pointAtRows sets the pointers for this block, and moves the argument on to the next.
func (b block) pointAtRows() {
	b.loadField(counter, "productArgs_aBlock")
	for row := range b.rows {
		if a := b.aAddress(row); a.scale == 0 {
			b.move(a.base, counter)
		}
		b.addReg(counter, aStride)
	}
	b.storeField("productArgs_aBlock", counter)
	b.loadField(bPointer, "productArgs_b")
	b.loadField(counter, "productArgs_segments")
	b.storeField("productArgs_segmentsLeft", counter)
}

func (b block) terms() {
	b.text().emit("PCALIGN $64")
	loop := b.text().here("term")
	for vector := range b.vectors {
		b.load(b.bVector(vector), at(bPointer, vector*b.traits().bytes()))
	}
	b.prefetch(nextPointer)
	for row := range b.rows {
		b.broadcast(b.aVector(), b.aAddress(row))
		for vector := range b.vectors {
			b.fma(b.sum(row, vector), b.aVector(), b.bVector(vector))
		}
	}
	for p := range b.pointers() {
		b.addReg(aRows+p, aStep)
	}
	b.addReg(bPointer, bStep)
	b.addReg(nextPointer, nextStep)
	b.repeatWhile(counter, loop)
}

// moveSums moves the sums to or from C, and leaves cPointer on the next block.
// Masked moves are slow on some CPUs, so full vectors have their own path.
func (b block) moveSums(whole, partial func(vec, address)) {
	moveAll := func(last func(vec, address)) {
		for row := range b.rows {
			for vector := range b.vectors - 1 {
				whole(b.sum(row, vector), at(cPointer, vector*b.traits().bytes()))
			}
			last(b.sum(row, b.vectors-1), at(cPointer, (b.vectors-1)*b.traits().bytes()))
			b.addField(cPointer, "productArgs_cRow")
		}
	}
	b.loadField(cPointer, "productArgs_cBlock")
	if !b.traits().masks {
		moveAll(whole)
		return
	}
	full, moved := b.text().newLabel("full"), b.text().newLabel("moved")
	b.jumpIfFieldIs("productArgs_lastLanes", b.traits().lanes, full)
	moveAll(partial)
	b.jump(moved)
	b.text().mark(full)
	moveAll(whole)
	b.text().mark(moved)
}
