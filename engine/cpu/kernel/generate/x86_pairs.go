package main

import "math"

func (x *x86) toInt(v vec)              { x.emit("VCVTPS2DQ %s, %s", x.v(v), x.v(v)) }
func (x *x86) toFloat(v vec)            { x.emit("VCVTDQ2PS %s, %s", x.v(v), x.v(v)) }
func (x *x86) storeLane(f field, v vec) { x.emit("VMOVSS X%d, %s", v, x.field(f)) }

func (x *x86) fetch(a address) { x.emit("PREFETCHT0 %s", x.address(a)) }

func (x *x86) scaleAndAdd(v, scale, addend vec) { x.three("VFMADD213PS", v, scale, addend) }

func (x *avx2) pair(low, high vec) {
	x.emit("VPSLLD $16, %s, %[1]s", x.v(high))
	x.three("VPBLENDW $0xaa,", low, low, high)
}

// pair takes low's bits where a mask is set, and else high's.
func (x *avx512) pair(low, high vec) {
	x.emit("VPSLLD $16, %s, %[1]s", x.v(high))
	x.emit("VPTERNLOGD.BCST $0xe4, %s, %s, %s", x.word(math.Float32frombits(math.MaxUint16)), x.v(high), x.v(low))
}

// Magnitudes compare as integers, with NaN above infinity.
func (x *x86) peak(dst, v, magnitude vec) {
	x.three("VANDPS", v, v, magnitude)
	x.three("VPMAXSD", dst, dst, v)
}

// peakThrough folds v with each of the given shuffles of itself.
func (x *x86) peakThrough(v, scratch vec, shuffles ...string) {
	for _, shuffle := range append(shuffles, "VSHUFPS $0x4e,", "VSHUFPS $0xb1,") {
		x.three(shuffle, scratch, v, v)
		x.three("VPMAXSD", v, v, scratch)
	}
}

func (x *avx512) peakAcross(v, scratch vec) {
	x.peakThrough(v, scratch, "VSHUFF32X4 $0x4e,", "VSHUFF32X4 $0xb1,")
}

func (x *avx512) dotPairs(sum, a, b vec)          { x.three("VPDPWSSD", sum, a, b) }
func (x *avx512) storeHalves(a address, v, _ vec) { x.emit("VPMOVDW %s, %s", x.v(v), x.address(a)) }

func (x *avx2) peakAcross(v, scratch vec) { x.peakThrough(v, scratch, "VPERM2F128 $1,") }

// dotPairs borrows the mask's register, which is loaded just before each use.
func (x *avx2) dotPairs(sum, a, b vec) {
	x.three("VPMADDWD", 15, a, b)
	x.three("VPADDD", sum, sum, 15)
}

func (x *avx2) storeHalves(a address, v, scratch vec) {
	x.emit("VEXTRACTI128 $1, Y%d, X%d", v, scratch)
	x.emit("VPACKSSDW X%d, X%d, X%d", scratch, v, v)
	x.emit("VMOVDQU X%d, %s", v, x.address(a))
}
