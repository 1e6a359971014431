package main

import "math"

// smoothKernels are the maps that need a transcendental function.
var smoothKernels = []mapKernel{
	{"Tanh", 2, 0, tanh},
	{"Exp", 2, 0, func(e element) { e.put(0, e.exp(e.get(a, 1), b, c, d)) }},
	{"ExpSum", 3, 0, func(e element) {
		e.sub(a, e.get(a, 0), e.get(b, 2))
		e.put(0, e.exp(a, b, c, d))
		e.addTo(1, a, b)
	}},
	{"Sigmoid", 2, 0, func(e element) {
		e.constant(c, 1)
		e.div(c, c, e.overSigmoid(b, e.get(a, 1), d))
		e.put(0, c)
	}},
	{"SiLU", 2, 1, func(e element) {
		e.mul(c, e.get(a, 1), k0)
		e.div(a, a, e.overSigmoid(b, c, d))
		e.put(0, a)
	}},
	{"SiLUGrad", 3, 1, func(e element) {
		e.mul(c, e.get(c, 2), k0)
		e.put(0, e.siluGrad(spill, e.get(d, 1), c))
	}},
	{"GELU", 2, 0, func(e element) {
		tail, _ := e.normalTail(e.get(a, 1), b)
		e.mul(tail, tail, b)
		e.max(a, zeros, a)
		e.sub(a, a, tail)
		e.put(0, a)
	}},
	{"GELUGrad", 3, 0, func(e element) {
		tail, bell := e.normalTail(e.get(a, 2), b)
		e.constant(b, float32(1/math.Sqrt(2*math.Pi)))
		e.mul(bell, bell, b)
		e.mul(bell, bell, a)
		e.constant(b, 1)
		e.sub(b, b, tail)
		e.whereAbove(tail, b, a, zeros)
		e.add(tail, tail, bell)
		e.mul(tail, tail, e.get(a, 1))
		e.put(0, tail)
	}},
	{"NormalizeSiLU", 4, 0, func(e element) {
		e.div(c, c, e.overSigmoid(b, e.scaled(1), d))
		e.put(0, c)
	}},
	normGrad("NormGradSiLU", element.siluGrad),
}

func (e element) clamp(v, scratch vec, bound float32) {
	e.constant(scratch, bound)
	e.min(v, scratch, v)
	e.constant(scratch, -bound)
	e.max(v, scratch, v)
}

// polynomial returns scale·Σ coefficients[i]·xⁱ, in sum or in other.
func (e element) polynomial(x, sum, other vec, scale float64, coefficients ...float64) vec {
	last := len(coefficients) - 1
	e.constant(sum, float32(scale*coefficients[last]))
	for i := last - 1; i >= 0; i-- {
		e.constant(other, float32(scale*coefficients[i]))
		e.fma(other, sum, x)
		sum, other = other, sum
	}
	return sum
}

// exp raises e to v in place, as 2ⁿ·eʳ with |r| ≤ ln 2/2, through three scratch
// registers. Below −87.7 it gives zero, and above 88.4 infinity.
func (e element) exp(v, power, s, t vec) vec {
	// Adding this rounds to a whole number, and leaves n's biased exponent in the low bits.
	const rounder = 3<<22 + 127
	const ln2High = 0.693359375 // short, so that its multiples are exact
	e.constant(s, 88.8)
	e.min(v, s, v)
	e.constant(s, -88)
	e.max(v, s, v)
	e.constant(t, rounder)
	e.copy(power, t)
	e.constant(s, math.Log2E)
	e.fma(power, v, s)
	e.sub(t, power, t)
	for _, part := range []float32{ln2High, math.Ln2 - ln2High} {
		e.constant(s, -part)
		e.fma(v, t, s)
	}
	e.toExponent(power)
	e.mul(v, e.polynomial(v, s, t, 1, 1, 1, 1./2, 1./6, 1./24, 1./120, 1./720), power)
	return v
}

// overSigmoid returns 1 + e⁻ˣ in dst. It destroys scratch, p and q.
func (e element) overSigmoid(dst, x, scratch vec) vec {
	e.sub(dst, zeros, x)
	e.exp(dst, scratch, p, q)
	e.constant(p, 1)
	e.add(dst, dst, p)
	return dst
}

// siluGrad is an activationGrad: dy·σ·(1 + x·(1 − σ)). It borrows the register
// after k0, as its kernels have one constant at most.
func (e element) siluGrad(dst, dy, x vec) vec {
	e.div(dst, p, e.overSigmoid(dst, x, k0+1)) // p is left holding 1
	e.sub(q, p, dst)
	e.fma(p, q, x)
	e.mul(dst, dst, p)
	e.mul(dst, dst, dy)
	return dst
}

// normalTail returns Φ(−|x|) and e^(−x²/2), and leaves |x| in magnitude. It is
// formula 26.2.17 of Abramowitz and Stegun, which is within 7.5e-8.
func (e element) normalTail(x, magnitude vec) (tail, bell vec) {
	e.sub(magnitude, zeros, x)
	e.max(magnitude, magnitude, x)
	e.constant(c, -0.5)
	e.mul(c, c, x)
	e.mul(c, c, x)
	bell = e.exp(c, d, p, q)
	e.constant(p, 1)
	e.copy(d, p)
	e.constant(q, 0.2316419)
	e.fma(d, magnitude, q)
	e.div(d, p, d)
	tail = e.polynomial(d, p, q, 1/math.Sqrt(2*math.Pi), 0, 0.319381530, -0.356563782, 1.781477937, -1.821255978, 1.330274429)
	e.mul(tail, tail, bell)
	return tail, bell
}

// tanh is Lambert's continued fraction x/(1 + x²/(3 + x²/(5 + …))), cut off
// and written as a ratio of polynomials in x².
func tanh(e element) {
	const depth, saturated = 16, 9
	numerator, denominator := []float64{0}, []float64{1}
	for level := depth - 1; level >= 0; level-- {
		// n/d becomes d/((2·level + 1)·d + x²·n).
		next := append([]float64{0}, numerator...)
		for i, coefficient := range denominator {
			next[i] += float64(2*level+1) * coefficient
		}
		numerator, denominator = denominator, next
	}
	e.clamp(e.get(a, 1), b, saturated)
	e.mul(c, a, a)
	e.mul(a, a, e.polynomial(c, d, spill, 1/denominator[0], numerator...))
	e.div(a, a, e.polynomial(c, d, spill, 1/denominator[0], denominator...))
	e.clamp(a, b, 1)
	e.put(0, a)
}
