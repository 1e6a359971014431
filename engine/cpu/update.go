package cpu

import (
	"math"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

func (c *compiler) exchange(v *engine.Value) {
	pool, images, choices, out := v.Inputs[0].Variable(), c.tensor(v.Inputs[1]), c.tensor(v.Inputs[2]), c.tensor(v)
	size := v.Shape[1:].Len()
	c.parallel(1, func(*worker, int) {
		for i := range v.Shape[0] {
			image, take, put := images.data()[i*size:][:size], int(choices.data()[2*i]), int(choices.data()[2*i+1])
			result := image
			if take != engine.Keep {
				result = pool.Data[take*size:][:size]
			}
			copy(out.data()[i*size:], result)
			if put != engine.Keep {
				copy(pool.Data[put*size:][:size], image)
			}
		}
		pool.Touch()
	})
}

func (c *compiler) assign(v *engine.Value) {
	variable, src := v.Inputs[0].Variable(), c.tensor(v.Inputs[1])
	move := func(_ *worker, first, end int) { copy(variable.Data[first:end], src.data()[first:]) }
	if len(v.Inputs) == 3 {
		share := c.tensor(v.Inputs[2])
		move = func(w *worker, first, end int) {
			w.Map(kernel.Approach, kernel.Constants{share.data()[0]}, 1, end-first, flat(variable.Data[first:]), flat(src.data()[first:]))
		}
	}
	c.spans(variable.Shape.Len(), 1, move)
	c.parallel(1, func(*worker, int) { variable.Touch() })
}

// adamPiece is one job's part of one weight.
type adamPiece struct {
	weight, gradient, first, second tensor
	start, length                   int
}

func (p adamPiece) of(t tensor) []float32 { return t.data()[p.start:][:p.length] }

func (c *compiler) adam(v *engine.Value, op engine.Adam) {
	const pieceLength = 32 << 10
	operands := op.Operands(v.Inputs)
	var pieces []adamPiece
	for _, o := range operands {
		for start, length := 0, o.Weight.Shape.Len(); start < length; start += pieceLength {
			pieces = append(pieces, adamPiece{
				c.tensor(o.Weight), c.tensor(o.Gradient), c.tensor(o.First), c.tensor(o.Second), start, min(pieceLength, length-start),
			})
		}
	}
	rates, norm := c.tensor(v.Inputs[0]), c.tensor(v)
	c.gradientNorm(norm, pieces)
	c.parallel(len(pieces), func(w *worker, job int) {
		p, rates, clip := pieces[job], rates.data(), op.Clip(float64(norm.data()[0]))
		k := kernel.Constants{
			float32(op.Beta1), float32((1 - op.Beta1) * clip), float32(op.Beta2), float32((1 - op.Beta2) * clip * clip),
			rates[0], rates[1], float32(op.Epsilon), rates[2],
		}
		w.Map(kernel.Adam, k, 1, p.length, flat(p.of(p.weight)), flat(p.of(p.gradient)), flat(p.of(p.first)), flat(p.of(p.second)))
	}).needed = func() bool { return norm.data()[0] <= math.MaxFloat32 } // false for NaN too
	c.parallel(1, func(*worker, int) {
		for _, o := range operands {
			o.Weight.Variable().Touch()
			o.First.Variable().Touch()
			o.Second.Variable().Touch()
		}
	})
}

func (c *compiler) gradientNorm(norm tensor, pieces []adamPiece) {
	period := periodOf(1)
	squares, row := c.scratch(len(pieces)), c.locals().take(period)
	c.parallel(len(pieces), func(w *worker, job int) {
		p, sums := pieces[job], row.of(w)
		clear(sums)
		w.mapPixels(kernel.Squares, kernel.Constants{}, p.length, period, flat(sums), strided(p.of(p.gradient), period))
		squares.data()[job] = float32(total(sums))
	})
	c.parallel(1, func(*worker, int) { norm.data()[0] = float32(math.Sqrt(total(squares.data()))) })
}

func total(terms []float32) (sum float64) {
	for _, term := range terms {
		sum += float64(term)
	}
	return sum
}
