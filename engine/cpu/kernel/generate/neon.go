package main

import (
	"fmt"
	"math"
)

// neon is arm64's vector unit. The argument block is in R25, and R24 is scratch.
type neon struct{ listing }

func newNEON() machine { return &neon{} }

func (*neon) traits() traits {
	return traits{
		name: "neon", arch: "arm64", narrower: "plain", lanes: 4, registers: 32,
		productRows: []int{8, 8, 6, 5}, rowsPerPointer: 1,
	}
}

func (*neon) r(r reg) string {
	const platformRegister = 18
	if r >= platformRegister {
		r++
	}
	return fmt.Sprint("R", int(r))
}

func (*neon) field(f field) string       { return string(f) + "(R25)" }
func (n *neon) address(a address) string { return fmt.Sprintf("%d(%s)", a.offset, n.r(a.base)) }

func (n *neon) enter() { n.emit("MOVD args+0(FP), R25") }
func (n *neon) leave() { n.emit("RET") }

func (n *neon) loadField(r reg, f field)  { n.emit("MOVD %s, %s", n.field(f), n.r(r)) }
func (n *neon) storeField(f field, r reg) { n.emit("MOVD %s, %s", n.r(r), n.field(f)) }
func (n *neon) move(dst, src reg)         { n.emit("MOVD %s, %s", n.r(src), n.r(dst)) }
func (n *neon) addReg(r, other reg)       { n.emit("ADD %s, %s", n.r(other), n.r(r)) }
func (n *neon) addInt(r reg, by int)      { n.emit("ADD $%d, %s", by, n.r(r)) }
func (n *neon) jump(label string)         { n.emit("B %s", label) }
func (n *neon) prefetch(r reg)            { n.emit("PRFM (%s), PLDL2KEEP", n.r(r)) }

func (n *neon) addField(r reg, f field) {
	n.emit("MOVD %s, R24", n.field(f))
	n.emit("ADD R24, %s", n.r(r))
}

func (n *neon) repeatWhile(counter reg, label string) {
	n.emit("SUBS $1, %s", n.r(counter))
	n.emit("BNE %s", label)
}

func (n *neon) repeatWhileField(counter field, label string) {
	n.emit("MOVD %s, R24", n.field(counter))
	n.emit("SUBS $1, R24")
	n.emit("MOVD R24, %s", n.field(counter))
	n.emit("BNE %s", label)
}

func (n *neon) jumpIfFieldIs(f field, value int, label string) {
	n.emit("MOVD %s, R24", n.field(f))
	n.emit("CMP $%d, R24", value)
	n.emit("BEQ %s", label)
}

func (n *neon) jumpIfFieldBelow(f field, value int, label string) {
	n.emit("MOVD %s, R24", n.field(f))
	n.emit("CMP $%d, R24", value)
	n.emit("BLT %s", label)
}

func (n *neon) load(v vec, a address)      { n.emit("FMOVQ %s, F%d", n.address(a), v) }
func (n *neon) store(a address, v vec)     { n.emit("FMOVQ F%d, %s", v, n.address(a)) }
func (n *neon) broadcast(v vec, a address) { n.emit("VLD1R %s, [V%d.S4]", n.address(a), v) }

func (n *neon) broadcastField(v vec, f field) {
	n.emit("MOVWU %s, R24", n.field(f))
	n.emit("VDUP R24, V%d.S4", v)
}

func (n *neon) constant(v vec, value float32) {
	n.emit("MOVD $0x%08x, R24", math.Float32bits(value))
	n.emit("VDUP R24, V%d.S4", v)
}

func (n *neon) three(op, lanes string, dst, a, b vec) {
	n.emit("%s V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", op, b, lanes, a, dst)
}

// encoded emits an instruction on four floats that Go's assembler has no name for.
func (n *neon) encoded(name string, opcode int, dst, a, b vec) {
	n.emit("WORD $0x%08x // %s", opcode|int(b<<16|a<<5|dst), name)
}

func (n *neon) zero(v vec)        { n.three("VEOR", "B16", v, v, v) }
func (n *neon) copy(dst, src vec) { n.three("VORR", "B16", dst, src, src) }
func (n *neon) fma(sum, a, b vec) { n.three("VFMLA", "S4", sum, a, b) }
func (n *neon) add(dst, a, b vec) { n.encoded("FADD", 0x4e20d400, dst, a, b) }
func (n *neon) sub(dst, a, b vec) { n.encoded("FSUB", 0x4ea0d400, dst, a, b) }
func (n *neon) mul(dst, a, b vec) { n.encoded("FMUL", 0x6e20dc00, dst, a, b) }
func (n *neon) div(dst, a, b vec) { n.encoded("FDIV", 0x6e20fc00, dst, a, b) }
func (n *neon) max(dst, a, b vec) { n.encoded("FMAX", 0x4e20f400, dst, a, b) }
func (n *neon) min(dst, a, b vec) { n.encoded("FMIN", 0x4ea0f400, dst, a, b) }
func (n *neon) sqrt(dst, a vec)   { n.encoded("FSQRT", 0x6ea1f800, dst, a, 0) }
func (n *neon) toExponent(v vec)  { n.emit("VSHL $23, V%d.S4, V%d.S4", v, v) }

func (n *neon) whereAbove(dst, a, x, bound vec) {
	n.encoded("FCMGT", 0x6ea0e400, x, x, bound)
	n.three("VBIT", "B16", dst, a, x)
}

// transposeBlock swaps elements within pairs of rows, then halves between them.
func (n *neon) transposeBlock() (first vec) {
	for i := range vec(2) {
		n.three("VTRN1", "S4", 4+2*i, 2*i, 2*i+1)
		n.three("VTRN2", "S4", 5+2*i, 2*i, 2*i+1)
	}
	for i := range vec(2) {
		n.three("VTRN1", "D2", i, 4+i, 6+i)
		n.three("VTRN2", "D2", 2+i, 4+i, 6+i)
	}
	return 0
}
