// Package pcg64 draws the same numbers as NumPy's default_rng, which is PCG64
// XSL-RR behind a SeedSequence. The PCG of math/rand/v2 is another variant.
package pcg64

import "math/bits"

type uint128 struct{ high, low uint64 }

func (a uint128) add(b uint128) uint128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return uint128{a.high + b.high + carry, low}
}

func (a uint128) mul(b uint128) uint128 {
	high, low := bits.Mul64(a.low, b.low)
	return uint128{high + a.high*b.low + a.low*b.high, low}
}

// Generator is one stream of random numbers.
type Generator struct {
	state, increment uint128
	// The unused high half of an output waits here for the next 32-bit draw.
	pending    uint32
	hasPending bool
}

// New returns the generator of default_rng(seed).
func New(seed uint64) *Generator {
	words := seedSequence(seed)
	g := &Generator{increment: uint128{words[2]<<1 | words[3]>>63, words[3]<<1 | 1}}
	g.state = g.increment.add(uint128{words[0], words[1]})
	g.next64()
	return g
}

// Uniform draws from [0, 1), like random().
func (g *Generator) Uniform() float64 {
	return float64(g.next64()>>11) / (1 << 53)
}

// Integer draws from [0, n), like integers(n), for n from 2 to 2^31.
func (g *Generator) Integer(n int) int {
	bound := uint32(n)
	for {
		high, low := bits.Mul32(g.next32(), bound)
		if low >= -bound%bound { // anything lower would favour some results
			return int(high)
		}
	}
}

func (g *Generator) next64() uint64 {
	g.state = g.state.mul(uint128{0x2360ed051fc65da4, 0x4385df649fccf645}).add(g.increment)
	return bits.RotateLeft64(g.state.high^g.state.low, -int(g.state.high>>58))
}

func (g *Generator) next32() uint32 {
	if g.hasPending {
		g.hasPending = false
		return g.pending
	}
	output := g.next64()
	g.pending, g.hasPending = uint32(output>>32), true
	return uint32(output)
}

// seedSequence spreads a seed over 256 bits.
func seedSequence(seed uint64) (words [4]uint64) {
	absorb := hasher(0x43b0d7e5, 0x931e8875)
	pool := [4]uint32{absorb(uint32(seed)), absorb(uint32(seed >> 32)), absorb(0), absorb(0)}
	for from := range pool {
		for to := range pool {
			if from != to {
				mixed := 0xca01f9dd*pool[to] - 0x4973f715*absorb(pool[from])
				pool[to] = mixed ^ mixed>>16
			}
		}
	}
	emit := hasher(0x8b51f9dd, 0x58f38ded)
	for i := range 8 {
		words[i/2] |= uint64(emit(pool[i%4])) << (i % 2 * 32)
	}
	return words
}

// hasher returns a hash function whose key moves on with every call.
func hasher(key, multiplier uint32) func(uint32) uint32 {
	return func(v uint32) uint32 {
		v ^= key
		key *= multiplier
		v *= key
		return v ^ v>>16
	}
}
