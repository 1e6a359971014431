package main

import "fmt"

// mapKernel is the body of one of package kernel's Funcs, for one vector.
type mapKernel struct {
	name                string
	operands, constants int
	body                func(e element)
}

// A body's vector registers. The constants follow them.
const (
	a vec = iota
	b
	c
	d
	spill
	p
	q
	zeros
	k0
)

// element reaches the operands at the current position.
type element struct {
	machine
	offset int
	// sums is the register of the first operand in a kernel of sums. The second's follows.
	sums vec
}

func (e element) get(v vec, operand int) vec {
	e.load(v, at(reg(operand), e.offset))
	return v
}

func (e element) put(operand int, v vec) { e.store(at(reg(operand), e.offset), v) }

// addTo adds v to an operand, through the register via.
func (e element) addTo(operand int, v, via vec) {
	e.add(via, e.get(via, operand), v)
	e.put(operand, via)
}

// leaky returns the activation of v, in dst.
func (e element) leaky(dst, v vec) vec {
	e.mul(dst, v, k0)
	e.max(dst, dst, v)
	return dst
}

// leakyGrad returns dy through the activation at x, in dst. It destroys x.
func (e element) leakyGrad(dst, dy, x vec) vec {
	e.mul(dst, dy, k0)
	e.whereAbove(dst, dy, x, zeros)
	return dst
}

// scaled returns x·gain + offset in c, for the three operands from x on. It
// leaves x in a and the gain in b.
func (e element) scaled(x int) vec {
	e.fma(e.get(c, x+2), e.get(a, x), e.get(b, x+1))
	return c
}

func binary(name string, op func(m machine, dst, x, y vec)) mapKernel {
	return mapKernel{name, 3, 0, func(e element) {
		op(e.machine, a, e.get(a, 1), e.get(b, 2))
		e.put(0, a)
	}}
}

var mapKernels = []mapKernel{
	{"Affine", 2, 2, func(e element) {
		e.copy(b, k0+1)
		e.fma(b, e.get(a, 1), k0)
		e.put(0, b)
	}},
	{"Accumulate", 2, 1, func(e element) {
		e.fma(e.get(b, 0), e.get(a, 1), k0)
		e.put(0, b)
	}},
	{"Approach", 2, 1, func(e element) {
		e.sub(a, e.get(a, 1), e.get(b, 0))
		e.fma(b, a, k0)
		e.put(0, b)
	}},
	{"Leaky", 2, 1, func(e element) { e.put(0, e.leaky(b, e.get(a, 1))) }},
	{"Bias", 2, 1, func(e element) {
		e.add(a, e.get(a, 0), e.get(b, 1))
		e.put(0, e.leaky(b, a))
	}},
	{"Abs", 2, 0, func(e element) {
		e.sub(b, zeros, e.get(a, 1))
		e.max(b, b, a)
		e.put(0, b)
	}},
	{"Sqrt", 2, 0, func(e element) {
		e.sqrt(a, e.get(a, 1))
		e.put(0, a)
	}},
	binary("Add", machine.add),
	binary("Sub", machine.sub),
	binary("Mul", machine.mul),
	binary("Div", machine.div),
	binary("Max", machine.max),
	{"Clamp", 2, 2, func(e element) {
		e.max(a, k0, e.get(a, 1))
		e.min(a, k0+1, a)
		e.put(0, a)
	}},
	{"ClampGrad", 3, 2, func(e element) {
		e.copy(c, k0)
		e.whereAbove(e.get(a, 1), zeros, c, e.get(b, 2))
		e.whereAbove(a, zeros, b, k0+1)
		e.put(0, a)
	}},
	{"Claim", 4, 0, func(e element) {
		e.copy(b, e.get(a, 1))
		e.whereAbove(b, zeros, e.get(c, 3), e.get(d, 2))
		e.sub(a, a, b)
		e.put(1, a)
		e.addTo(0, b, c)
	}},
	{"AddProduct", 3, 0, func(e element) {
		e.fma(e.get(c, 0), e.get(a, 1), e.get(b, 2))
		e.put(0, c)
	}},
	{"ScaleRow", 4, 2, func(e element) {
		e.copy(b, k0+1)
		e.fma(b, e.get(a, 1), k0)
		e.fma(e.get(c, 3), b, e.get(a, 2))
		e.put(0, c)
	}},
	{"LeakyGrad", 3, 1, func(e element) { e.put(0, e.leakyGrad(c, e.get(a, 1), e.get(b, 2))) }},
	{"TanhGrad", 3, 0, func(e element) {
		e.constant(c, 1)
		e.sub(d, zeros, e.get(b, 2))
		e.fma(c, b, d)
		e.mul(c, c, e.get(a, 1))
		e.put(0, c)
	}},
	{"AbsGrad", 3, 0, func(e element) {
		e.sub(c, zeros, e.get(a, 1))
		e.sub(d, zeros, e.get(b, 2))
		e.zero(spill)
		e.whereAbove(spill, a, b, zeros)
		e.whereAbove(spill, c, d, zeros)
		e.put(0, spill)
	}},
	{"Normalize", 4, 1, func(e element) { e.put(0, e.leaky(d, e.scaled(1))) }},
	{"NormalizeAdd", 5, 1, func(e element) {
		e.add(d, e.leaky(d, e.scaled(1)), e.get(a, 4))
		e.put(0, d)
	}},
	normGrad("NormGrad", element.leakyGrad),
	{"Adam", 4, 8, adam},
}

// activationGrad returns dy through an activation at x, in dst. It may destroy
// x, p and q.
type activationGrad func(e element, dst, dy, x vec) vec

func normGrad(name string, through activationGrad) mapKernel {
	return mapKernel{name, 7, 1, func(e element) {
		g := through(e, spill, e.get(d, 1), e.scaled(2))
		e.fma(e.get(c, 6), a, e.get(d, 5))
		e.fma(c, g, b)
		e.put(0, c)
	}}
}

func pairKernels(pairs pairer) []mapKernel {
	return []mapKernel{
		{"Scales", 3, 3, func(e element) {
			e.mul(a, e.get(a, 0), k0)
			e.max(a, a, k0+2)
			e.mul(b, e.get(b, 2), k0+1)
			e.max(a, a, b)
			e.put(1, a)
			e.constant(b, 1)
			e.div(a, b, a)
			e.put(0, a)
		}},
		{"Pair", 4, 0, func(e element) {
			e.constant(d, wholeShift)
			pairs.scaleAndAdd(e.get(a, 1), e.get(c, 3), d)
			pairs.scaleAndAdd(e.get(b, 2), c, d)
			pairs.pair(a, b)
			e.put(0, a)
		}},
	}
}

func adam(e element) {
	g, first, second := e.get(a, 1), b, c
	e.mul(first, e.get(first, 2), k0)
	e.fma(first, g, k0+1)
	e.put(2, first)
	e.mul(second, e.get(second, 3), k0+2)
	e.mul(d, g, k0+3)
	e.fma(second, d, g)
	e.put(3, second)
	e.sqrt(second, second)
	e.copy(d, k0+6)
	e.fma(d, second, k0+5)
	e.mul(first, first, k0+4)
	e.div(first, first, d)
	e.mul(a, e.get(a, 0), k0+7)
	e.sub(a, a, first)
	e.put(0, a)
}

func operandField(name string, operand reg) field {
	return field(fmt.Sprintf("(mapArgs_%s+%d)", name, 8*operand))
}

func (kernel mapKernel) loadArguments(m machine) {
	m.zero(zeros)
	for i := range kernel.constants {
		m.broadcastField(k0+vec(i), field(fmt.Sprintf("(mapArgs_constants+%d)", 4*i)))
	}
	for operand := range reg(kernel.operands) {
		m.loadField(operand, operandField("data", operand))
	}
}

func emitMap(m machine, kernel mapKernel) string {
	operands := reg(kernel.operands)
	vectorsLeft, rowsLeft, back := operands, operands+1, operands+2
	return function(m, kernel.name, "mapArgs", func() {
		kernel.loadArguments(m)
		m.loadField(back, "mapArgs_back")
		m.loadField(rowsLeft, "mapArgs_rows")
		rows := m.text().here("row")
		m.loadField(vectorsLeft, "mapArgs_vectors")
		vectors := m.text().here("vector")
		kernel.body(element{machine: m})
		for operand := range operands {
			m.addInt(operand, m.traits().bytes())
		}
		m.repeatWhile(vectorsLeft, vectors)
		for operand := range operands {
			m.addField(operand, operandField("strides", operand))
			m.addReg(operand, back)
		}
		m.repeatWhile(rowsLeft, rows)
	})
}
