package main

import (
	"fmt"
	"math"
)

// The argument block is in DI.
var x86Registers = []string{"AX", "BX", "CX", "DX", "SI", "R8", "R9", "R10", "R11", "R12", "R13", "R15"}

// x86 is what AVX2 and AVX-512 share.
type x86 struct {
	listing
	facts  traits
	prefix string
}

func (x *x86) traits() traits     { return x.facts }
func (x *x86) v(v vec) string     { return fmt.Sprint(x.prefix, int(v)) }
func (*x86) r(r reg) string       { return x86Registers[r] }
func (*x86) field(f field) string { return string(f) + "(DI)" }

func (x *x86) address(a address) string {
	text := "(" + x.r(a.base) + ")"
	if a.offset != 0 {
		text = fmt.Sprint(a.offset, text)
	}
	if a.scale != 0 {
		text += fmt.Sprintf("(%s*%d)", x.r(a.index), a.scale)
	}
	return text
}

func (x *x86) enter() { x.emit("MOVQ args+0(FP), DI") }

func (x *x86) leave() {
	x.emit("VZEROUPPER")
	x.emit("RET")
}

func (x *x86) loadField(r reg, f field)  { x.emit("MOVQ %s, %s", x.field(f), x.r(r)) }
func (x *x86) storeField(f field, r reg) { x.emit("MOVQ %s, %s", x.r(r), x.field(f)) }
func (x *x86) addField(r reg, f field)   { x.emit("ADDQ %s, %s", x.field(f), x.r(r)) }
func (x *x86) move(dst, src reg)         { x.emit("MOVQ %s, %s", x.r(src), x.r(dst)) }
func (x *x86) addReg(r, other reg)       { x.emit("ADDQ %s, %s", x.r(other), x.r(r)) }
func (x *x86) addInt(r reg, n int)       { x.emit("ADDQ $%d, %s", n, x.r(r)) }
func (x *x86) jump(label string)         { x.emit("JMP %s", label) }
func (x *x86) prefetch(r reg)            { x.emit("PREFETCHT1 (%s)", x.r(r)) }

func (x *x86) repeatWhile(counter reg, label string) {
	x.emit("DECQ %s", x.r(counter))
	x.emit("JNZ %s", label)
}

func (x *x86) repeatWhileField(counter field, label string) {
	x.emit("DECQ %s", x.field(counter))
	x.emit("JNZ %s", label)
}

func (x *x86) jumpIfFieldIs(f field, n int, label string) {
	x.emit("CMPQ %s, $%d", x.field(f), n)
	x.emit("JEQ %s", label)
}

func (x *x86) jumpIfFieldBelow(f field, n int, label string) {
	x.emit("CMPQ %s, $%d", x.field(f), n)
	x.emit("JLT %s", label)
}

func (x *x86) load(v vec, a address)         { x.emit("VMOVUPS %s, %s", x.address(a), x.v(v)) }
func (x *x86) store(a address, v vec)        { x.emit("VMOVUPS %s, %s", x.v(v), x.address(a)) }
func (x *x86) broadcast(v vec, a address)    { x.emit("VBROADCASTSS %s, %s", x.address(a), x.v(v)) }
func (x *x86) broadcastField(v vec, f field) { x.emit("VBROADCASTSS %s, %s", x.field(f), x.v(v)) }
func (x *x86) constant(v vec, value float32) { x.emit("VBROADCASTSS %s, %s", x.word(value), x.v(v)) }

func (x *x86) three(op string, dst, a, b vec) { x.emit("%s %s, %s, %s", op, x.v(b), x.v(a), x.v(dst)) }

func (x *x86) zero(v vec)        { x.three("VXORPS", v, v, v) }
func (x *x86) copy(dst, src vec) { x.emit("VMOVAPS %s, %s", x.v(src), x.v(dst)) }
func (x *x86) add(dst, a, b vec) { x.three("VADDPS", dst, a, b) }
func (x *x86) sub(dst, a, b vec) { x.three("VSUBPS", dst, a, b) }
func (x *x86) mul(dst, a, b vec) { x.three("VMULPS", dst, a, b) }
func (x *x86) div(dst, a, b vec) { x.three("VDIVPS", dst, a, b) }
func (x *x86) max(dst, a, b vec) { x.three("VMAXPS", dst, a, b) }
func (x *x86) min(dst, a, b vec) { x.three("VMINPS", dst, a, b) }
func (x *x86) fma(sum, a, b vec) { x.three("VFMADD231PS", sum, a, b) }
func (x *x86) sqrt(dst, a vec)   { x.emit("VSQRTPS %s, %s", x.v(a), x.v(dst)) }
func (x *x86) toExponent(v vec)  { x.emit("VPSLLD $23, %s, %s", x.v(v), x.v(v)) }

// greaterThan is VCMPPS's ordered, quiet predicate.
const greaterThan = 0x1e

// laneMasks puts a run of set words, then of clear ones, at the start of the
// constants. A mask of n lanes starts n words before the first clear one.
func (x *x86) laneMasks() {
	x.words = make([]uint32, 2*x.facts.lanes)
	for i := range x.facts.lanes {
		x.words[i] = math.MaxUint32
	}
}

func (x *x86) loadLaneMask(v vec, lanes field, scratch reg) {
	x.emit("LEAQ constants<>+%d(SB), %s", x.facts.bytes(), x.r(scratch))
	for range 4 {
		x.emit("SUBQ %s, %s", x.field(lanes), x.r(scratch))
	}
	x.load(v, at(scratch, 0))
}

type avx512 struct{ x86 }

func newAVX512() machine {
	m := &avx512{x86{prefix: "Z", facts: traits{
		name: "avx512", arch: "amd64", narrower: "avx2", lanes: 16, registers: 32,
		productRows: []int{12, 12, 8, 6}, rowsPerPointer: 4,
	}}}
	m.laneMasks()
	return m
}

func (x *avx512) setMask(lanes field, scratch reg) {
	x.loadLaneMask(31, lanes, scratch)
	x.emit("VPMOVD2M Z31, K1")
}

func (x *avx512) loadPartial(v vec, a address)  { x.emit("VMOVUPS.Z %s, K1, %s", x.address(a), x.v(v)) }
func (x *avx512) storePartial(a address, v vec) { x.emit("VMOVUPS %s, K1, %s", x.v(v), x.address(a)) }

func (x *avx512) whereAbove(dst, a, v, bound vec) {
	x.emit("VCMPPS $%d, %s, %s, K2", greaterThan, x.v(bound), x.v(v))
	x.emit("VMOVAPS %s, K2, %s", x.v(a), x.v(dst))
}

// avx2 keeps its lane mask in Y15.
type avx2 struct{ x86 }

func newAVX2() machine {
	m := &avx2{x86{prefix: "Y", facts: traits{
		name: "avx2", arch: "amd64", narrower: "plain", lanes: 8, registers: 16,
		productRows: []int{12, 6}, rowsPerPointer: 4,
	}}}
	m.laneMasks()
	return m
}

func (x *avx2) setMask(lanes field, scratch reg) { x.loadLaneMask(15, lanes, scratch) }
func (x *avx2) loadPartial(v vec, a address)     { x.emit("VMASKMOVPS %s, Y15, %s", x.address(a), x.v(v)) }
func (x *avx2) storePartial(a address, v vec)    { x.emit("VMASKMOVPS %s, Y15, %s", x.v(v), x.address(a)) }

func (x *avx2) whereAbove(dst, a, v, bound vec) {
	x.emit("VCMPPS $%d, %s, %s, %s", greaterThan, x.v(bound), x.v(v), x.v(v))
	x.emit("VBLENDVPS %s, %s, %s, %s", x.v(v), x.v(a), x.v(dst), x.v(dst))
}

// transposeBlock interleaves elements, then pairs, then halves.
func (x *avx2) transposeBlock() (first vec) {
	for i := range vec(4) {
		x.three("VUNPCKLPS", 8+2*i, 2*i, 2*i+1)
		x.three("VUNPCKHPS", 9+2*i, 2*i, 2*i+1)
	}
	for _, half := range []vec{0, 4} {
		for i := range vec(2) {
			x.three("VUNPCKLPD", half+2*i, 8+half+i, 10+half+i)
			x.three("VUNPCKHPD", half+2*i+1, 8+half+i, 10+half+i)
		}
	}
	for i := range vec(4) {
		x.three("VPERM2F128 $0x20,", 8+i, i, 4+i)
		x.three("VPERM2F128 $0x31,", 12+i, i, 4+i)
	}
	return 8
}
