package main

import "slices"

// value is the result of an instruction of straight code.
type value = *instruction

type instruction struct {
	emit     func(dst vec, operands ...vec)
	operands []value
	// inPlace says that dst starts as the first operand, and remade that the value
	// is made again wherever it has lost its register.
	inPlace, remade bool

	uses  []int // the instructions still to read it
	spill int   // its place in the spill area, from 1
}

// straight is code without branches, over any number of values. It gives them
// registers when it is flushed, and spills the one that is needed latest.
type straight struct {
	m         machine
	code      []*instruction
	constants map[float32]value
	held      []value // by register
	spillArea reg
	spills    int
}

func newStraight(m machine, spillArea reg) *straight {
	return &straight{m: m, constants: map[float32]value{}, held: make([]value, m.traits().registers), spillArea: spillArea}
}

// do adds an instruction. One whose value is never read gets no register.
func (s *straight) do(emit func(dst vec, operands ...vec), operands ...value) value {
	for _, operand := range operands {
		operand.uses = append(operand.uses, len(s.code))
	}
	s.code = append(s.code, &instruction{emit: emit, operands: operands})
	return s.code[len(s.code)-1]
}

// then adds work on general registers.
func (s *straight) then(emit func()) { s.do(func(vec, ...vec) { emit() }) }

func (s *straight) constant(c float32) value {
	if s.constants[c] == nil {
		s.constants[c] = &instruction{emit: func(dst vec, _ ...vec) { s.m.constant(dst, c) }, remade: true}
	}
	return s.constants[c]
}

func (s *straight) load(a address) value {
	return s.do(func(dst vec, _ ...vec) { s.m.load(dst, a) })
}

func (s *straight) store(a address, v value) {
	s.do(func(_ vec, in ...vec) { s.m.store(a, in[0]) }, v)
}

func (s *straight) binary(op func(dst, a, b vec), a, b value) value {
	return s.do(func(dst vec, in ...vec) { op(dst, in[0], in[1]) }, a, b)
}

// update adds an instruction that overwrites its first operand.
func (s *straight) update(emit func(dst vec, operands ...vec), operands ...value) value {
	v := s.do(emit, operands...)
	v.inPlace = true
	return v
}

func (s *straight) fma(sum, a, b value) value {
	return s.update(func(dst vec, in ...vec) { s.m.fma(dst, in[1], in[2]) }, sum, a, b)
}

func (s *straight) flush() {
	for _, in := range s.code {
		var operands []vec
		for _, operand := range in.operands {
			operands = append(operands, s.fetch(operand, in.operands))
		}
		for _, operand := range in.operands {
			operand.uses = operand.uses[1:]
		}
		var dst vec
		switch {
		case len(in.uses) == 0:
		case in.inPlace && len(in.operands[0].uses) == 0:
			dst = operands[0]
			s.held[dst] = in
		case in.inPlace:
			dst = s.take(in, in.operands)
			s.m.copy(dst, operands[0])
		default:
			dst = s.take(in, slices.DeleteFunc(slices.Clone(in.operands), func(v value) bool { return len(v.uses) == 0 }))
		}
		in.emit(dst, operands...)
	}
}

// fetch returns v's register, after bringing it back into one if need be.
func (s *straight) fetch(v value, pinned []value) vec {
	if held := slices.Index(s.held, v); held >= 0 {
		return vec(held)
	}
	dst := s.take(v, pinned)
	if v.remade {
		v.emit(dst)
	} else {
		s.m.load(dst, s.spillAt(v))
	}
	return dst
}

// take gives v a register that no pinned value holds.
func (s *straight) take(v value, pinned []value) vec {
	best, latest := 0, -1
	for register, held := range s.held {
		next := len(s.code)
		if held != nil && len(held.uses) > 0 {
			next = held.uses[0]
		}
		if next > latest && !slices.Contains(pinned, held) {
			best, latest = register, next
		}
	}
	if held := s.held[best]; latest < len(s.code) && !held.remade && held.spill == 0 {
		s.spills++
		held.spill = s.spills
		s.m.store(s.spillAt(held), vec(best))
	}
	s.held[best] = v
	return vec(best)
}

// spillVectors is the size of package kernel's spill area.
const spillVectors = 256

func (s *straight) spillAt(v value) address {
	if v.spill > spillVectors {
		panic("the spill area is too small")
	}
	return at(s.spillArea, (v.spill-1)*s.m.traits().bytes())
}
