package main

import "math"

// pairer is a machine that can multiply 16-bit integers faster than floats.
type pairer interface {
	// dotPairs adds the dot product of each lane's two int16s to the int32 sum.
	dotPairs(sum, a, b vec)
	toInt(v vec)
	toFloat(v vec)
	// scaleAndAdd sets v to v·scale + addend.
	scaleAndAdd(v, scale, addend vec)
	// pair joins the low halves of low's and high's lanes into low. It destroys high.
	pair(low, high vec)
	// storeHalves stores v's int32s as half a vector of int16s. It may destroy both.
	storeHalves(a address, v, scratch vec)
	// peak sets dst to the larger of dst and |v|, counting NaN as the largest.
	// It destroys v. The register magnitude holds all bits but the sign.
	peak(dst, v, magnitude vec)
	// peakAcross sets each lane of v to the largest, as peak does.
	peakAcross(v, scratch vec)
	storeLane(f field, v vec)
}

// wholeShift, added to a small number, rounds it and leaves it in the low bits.
const wholeShift = 3 << 22

// quantizeStep and tiny are package kernel's QuantizeStep and Tiny.
const (
	quantizeStep = 64
	tiny         = 1e-30
)

// Quantize's general registers.
const (
	unrounded reg = iota
	rounded
	stepsLeft
)

// Its vector registers. The first four hold peaks, to hide their latency.
const (
	peaks vec = 4 * iota
	element0
	shuffled
	magnitude
)

// eachStep loads each vector of the source in turn.
func eachStep(m machine, body func(i int)) {
	m.loadField(unrounded, "quantizeArgs_src")
	m.loadField(stepsLeft, "quantizeArgs_steps")
	loop := m.text().here("step")
	for i := range quantizeStep / m.traits().lanes {
		m.load(element0, at(unrounded, i*m.traits().bytes()))
		body(i)
	}
	m.addInt(unrounded, quantizeStep*4)
	m.addInt(rounded, quantizeStep*2)
	m.repeatWhile(stepsLeft, loop)
}

// findPeak leaves the source's largest magnitude in every lane of peaks.
func findPeak(m machine, p pairer) {
	m.constant(magnitude, math.Float32frombits(math.MaxInt32))
	for i := range vec(4) {
		m.constant(peaks+i, tiny)
	}
	eachStep(m, func(i int) { p.peak(peaks+vec(i%4), element0, magnitude) })
	for i := vec(1); i < 4; i++ {
		p.peak(peaks, peaks+i, magnitude)
	}
	p.peakAcross(peaks, shuffled)
	p.storeLane("quantizeArgs_peak", peaks)
}

func emitPeak(m machine, p pairer) string {
	return function(m, "Peak", "quantizeArgs", func() { findPeak(m, p) })
}

func emitQuantize(m machine, p pairer) string {
	const scale = magnitude
	return function(m, "Quantize", "quantizeArgs", func() {
		findPeak(m, p)
		m.broadcastField(scale, "quantizeArgs_limit")
		m.div(scale, scale, peaks)
		m.loadField(rounded, "quantizeArgs_dst")
		eachStep(m, func(i int) {
			m.mul(element0, element0, scale)
			p.toInt(element0)
			p.storeHalves(at(rounded, i*m.traits().bytes()/2), element0, shuffled)
		})
	})
}
