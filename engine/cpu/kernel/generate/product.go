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
	pairs         pairer // nil for float32
}

func (b block) sum(row, vector int) vec { return vec(row*b.vectors + vector) }
func (b block) bVector(vector int) vec  { return vec(b.rows*b.vectors + vector) }
func (b block) aVector() vec            { return b.bVector(b.vectors) }

func (b block) pointers() reg {
	return reg((b.rows + b.traits().rowsPerPointer - 1) / b.traits().rowsPerPointer)
}

func emitProduct(m machine, pairs pairer, rows, vectors int) string {
	b, name := block{m, rows, vectors, pairs}, "Product"
	if pairs != nil {
		name = "PairProduct"
	}
	return function(m, fmt.Sprintf("%s%dx%d", name, rows, vectors), "productArgs", func() {
		b.loadArguments()
		blocks := m.text().here("block")
		for sum := range b.bVector(0) {
			m.zero(sum)
		}
		b.pointAtRows()
		segments := m.text().here("segment")
		m.loadField(counter, "productArgs_depth")
		b.terms()
		for p := range b.pointers() {
			m.addField(aRows+p, "productArgs_aSkip")
		}
		m.addField(bPointer, "productArgs_bSkip")
		m.repeatWhileField("productArgs_segmentsLeft", segments)
		if pairs != nil {
			b.scaleSums()
		}
		b.storeSums()
		m.storeField("productArgs_cBlock", cPointer)
		m.repeatWhileField("productArgs_blocks", blocks)
	})
}

func (b block) loadArguments() {
	b.loadField(counter, "productArgs_a")
	b.storeField("productArgs_aBlock", counter)
	b.loadField(counter, "productArgs_c")
	b.storeField("productArgs_cBlock", counter)
	if b.pairs != nil {
		b.loadField(counter, "productArgs_rowUnits")
		b.storeField("productArgs_rowUnit", counter)
	}
	loadStrides(b, aStride, aStride3, "productArgs_aRow")
	b.loadField(aStep, "productArgs_aStep")
	b.loadField(bStep, "productArgs_bStep")
	b.loadField(nextPointer, "productArgs_next")
	b.loadField(nextStep, "productArgs_nextStep")
}

// pointAtRows sets the pointers for this block, and moves the argument on to the next.
func (b block) pointAtRows() {
	b.loadField(counter, "productArgs_aBlock")
	pointAtRows(b, aRows, counter, aStride, b.rows)
	b.storeField("productArgs_aBlock", counter)
	b.loadField(bPointer, "productArgs_b")
	b.loadField(counter, "productArgs_segments")
	b.storeField("productArgs_segmentsLeft", counter)
}

func (b block) terms() {
	multiplyAdd := b.fma
	if b.pairs != nil {
		multiplyAdd = b.pairs.dotPairs
	}
	b.text().emit("PCALIGN $64")
	loop := b.text().here("term")
	for vector := range b.vectors {
		b.load(b.bVector(vector), at(bPointer, vector*b.traits().bytes()))
	}
	b.prefetch(nextPointer)
	for row := range b.rows {
		b.broadcast(b.aVector(), rowAddress(b, aRows, aStride, aStride3, row))
		for vector := range b.vectors {
			multiplyAdd(b.sum(row, vector), b.aVector(), b.bVector(vector))
		}
	}
	for p := range b.pointers() {
		b.addReg(aRows+p, aStep)
	}
	b.addReg(bPointer, bStep)
	b.addReg(nextPointer, nextStep)
	b.repeatWhile(counter, loop)
}

// scaleSums turns the integer sums into floats.
func (b block) scaleSums() {
	b.loadField(counter, "productArgs_units")
	for vector := range b.vectors {
		b.load(b.bVector(vector), at(counter, vector*b.traits().bytes()))
	}
	b.loadField(counter, "productArgs_rowUnit")
	for row := range b.rows {
		b.broadcast(b.aVector(), at(counter, 0))
		b.addField(counter, "productArgs_rowUnitStep")
		for vector := range b.vectors {
			sum := b.sum(row, vector)
			b.pairs.toFloat(sum)
			b.mul(sum, sum, b.bVector(vector))
			b.mul(sum, sum, b.aVector())
		}
	}
	b.storeField("productArgs_rowUnit", counter)
}

// storeSums stores the sums to C, or adds them to it, and leaves cPointer on
// the next block.
func (b block) storeSums() {
	fresh := b.text().newLabel("fresh")
	b.jumpIfFieldIs("productArgs_accumulate", 0, fresh)
	b.eachSum(func(move mover, a address, sum vec) {
		move.load(b.aVector(), a)
		b.add(sum, sum, b.aVector())
	})
	b.text().mark(fresh)
	b.eachSum(func(move mover, a address, sum vec) { move.store(a, sum) })
}

// mover moves whole vectors, or parts.
type mover struct {
	load  func(vec, address)
	store func(address, vec)
}

// eachSum visits the sums with their places in C. Masked moves are slow on some
// CPUs, so a full last vector has its own path.
func (b block) eachSum(each func(mover, address, vec)) {
	whole := mover{b.load, b.store}
	visit := func(last mover) {
		for row := range b.rows {
			for vector := range b.vectors - 1 {
				each(whole, at(cPointer, vector*b.traits().bytes()), b.sum(row, vector))
			}
			each(last, at(cPointer, (b.vectors-1)*b.traits().bytes()), b.sum(row, b.vectors-1))
			b.addField(cPointer, "productArgs_cRow")
		}
	}
	b.loadField(cPointer, "productArgs_cBlock")
	masks, ok := b.machine.(masker)
	if !ok {
		visit(whole)
		return
	}
	full, done := b.text().newLabel("full"), b.text().newLabel("done")
	b.jumpIfFieldIs("productArgs_lastLanes", b.traits().lanes, full)
	masks.setMask("productArgs_lastLanes", counter)
	visit(mover{masks.loadPartial, masks.storePartial})
	b.jump(done)
	b.text().mark(full)
	visit(whole)
	b.text().mark(done)
}
