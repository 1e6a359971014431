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
	// fetch brings a line into L1.
	fetch(a address)
	storeLane(f field, v vec)
}

// wholeShift, added to a small number, rounds it and leaves it in the low bits.
const wholeShift = 3 << 22

// quantizeStep and tiny are package kernel's QuantizeStep and Tiny.
const (
	quantizeStep = 64
	tiny         = 1e-30
)

func emitQuantize(m machine, p pairer) string {
	const (
		src reg = iota
		dst
		stepsLeft
		ahead
	)
	const (
		peaks     vec = 0 // four, to hide their latency
		x         vec = 4
		scratch   vec = 5
		magnitude vec = 6
		scale     vec = 7
	)
	bytes := m.traits().bytes()
	eachVector := func(body func(i int)) {
		m.loadField(src, "quantizeArgs_src")
		m.loadField(stepsLeft, "quantizeArgs_steps")
		loop := m.text().here("step")
		for i := range quantizeStep / m.traits().lanes {
			m.load(x, at(src, i*bytes))
			body(i)
		}
		m.addInt(src, quantizeStep*4)
		m.addInt(dst, quantizeStep*2)
		m.repeatWhile(stepsLeft, loop)
	}
	return function(m, "Quantize", "quantizeArgs", func() {
		m.constant(magnitude, math.Float32frombits(math.MaxInt32))
		for i := range vec(4) {
			m.constant(peaks+i, tiny)
		}
		eachVector(func(i int) { p.peak(peaks+vec(i%4), x, magnitude) })
		for i := vec(1); i < 4; i++ {
			p.peak(peaks, peaks+i, magnitude)
		}
		p.peakAcross(peaks, scratch)
		m.broadcastField(scale, "quantizeArgs_limit")
		m.div(scale, scale, peaks)
		p.storeLane("quantizeArgs_scale", scale)
		m.loadField(dst, "quantizeArgs_dst")
		m.loadField(ahead, "quantizeArgs_ahead")
		eachVector(func(i int) {
			if i*bytes%64 == 0 {
				p.fetch(address{src, ahead, 1, i * bytes})
			}
			m.mul(x, x, scale)
			p.toInt(x)
			p.storeHalves(at(dst, i*bytes/2), x, scratch)
		})
	})
}
