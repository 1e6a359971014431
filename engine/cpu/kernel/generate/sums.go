package main

// sumKernel is a mapKernel whose first operands have one row, to which all rows add.
type sumKernel struct {
	mapKernel
	sums int
}

// firstSum leaves room for one constant, and for siluGrad's scratch.
const firstSum = k0 + 2

var sumKernels = []sumKernel{
	{mapKernel{"Sum", 2, 0, func(e element) { e.add(e.sums, e.sums, e.get(a, 1)) }}, 1},
	{mapKernel{"Squares", 2, 0, func(e element) { e.fma(e.sums, e.get(a, 1), a) }}, 1},
	{mapKernel{"Deviations", 4, 0, func(e element) {
		e.sub(a, e.get(a, 2), e.get(b, 3))
		e.add(e.sums, e.sums, a)
		e.fma(e.sums+1, a, a)
	}}, 2},
	{mapKernel{"Magnitudes", 3, 0, func(e element) {
		e.sub(b, zeros, e.get(a, 2))
		e.max(a, b, a)
		e.max(e.sums, e.sums, a)
		e.add(e.sums+1, e.sums+1, a)
	}}, 2},
	normSums("NormSums", element.leakyGrad),
	normSums("NormSumsSiLU", element.siluGrad),
}

func normSums(name string, through activationGrad) sumKernel {
	return sumKernel{mapKernel{name, 7, 1, func(e element) {
		g := through(e, spill, e.get(d, 2), e.scaled(3))
		e.add(e.sums, e.sums, g)
		e.sub(a, a, e.get(b, 6))
		e.fma(e.sums+1, g, a)
	}}, 2}
}

// emitSums goes down the rows with the sums of some vectors in registers: first as
// many as fit, and then one at a time.
func emitSums(m machine, kernel sumKernel) string {
	widest := 2
	if m.traits().registers >= 32 {
		widest = 8
	}
	return function(m, kernel.name, "mapArgs", func() {
		kernel.loadArguments(m)
		for _, vectors := range []int{widest, 1} {
			blocks, done := m.text().here("block"), m.text().newLabel("done")
			m.jumpIfFieldBelow("mapArgs_vectors", vectors, done)
			kernel.block(m, vectors)
			m.jump(blocks)
			m.text().mark(done)
		}
	})
}

func (kernel sumKernel) block(m machine, vectors int) {
	operands, bytes := reg(kernel.operands), m.traits().bytes()
	counter := operands
	eachElement := func(visit func(e element)) {
		for i := range vectors {
			visit(element{m, i * bytes, firstSum + vec(i*kernel.sums)})
		}
	}
	eachSum := func(visit func(e element, operand int)) {
		for operand := range kernel.sums {
			eachElement(func(e element) { visit(e, operand) })
		}
	}
	eachSum(func(e element, operand int) { e.get(e.sums+vec(operand), operand) })
	m.loadField(counter, "mapArgs_rows")
	rows := m.text().here("row")
	eachElement(kernel.body)
	for operand := reg(kernel.sums); operand < operands; operand++ {
		m.addField(operand, operandField("strides", operand))
	}
	m.repeatWhile(counter, rows)
	eachSum(func(e element, operand int) { e.put(operand, e.sums+vec(operand)) })
	m.loadField(counter, "mapArgs_done")
	m.addInt(counter, vectors*bytes)
	m.storeField("mapArgs_done", counter)
	for operand := range operands {
		m.loadField(operand, operandField("data", operand))
		m.addReg(operand, counter)
	}
	m.loadField(counter, "mapArgs_vectors")
	m.addInt(counter, -vectors)
	m.storeField("mapArgs_vectors", counter)
}
