package cpu

import "frost/engine/cpu/kernel"

// attentionPairs rounds attention's operands to 16-bit integers. A packed block
// then fills half of its room, and its rows' units follow.
type attentionPairs struct {
	depth   int
	budget  budget
	rounder rounder

	queries, transposed, sums, scales, units local
}

// fullScale is what a value's peak and the sum of a block's weights are rounded
// to. Their product fits an int32.
const fullScale = 32000

func newAttentionPairs(depth int, locals *locals) *attentionPairs {
	return &attentionPairs{
		depth: depth, budget: budgetFor(depth), rounder: locals.rounder(queryBlock),
		queries: locals.take(panelRows(depth, true) * queryBlock), transposed: locals.take(depth * keyBlock),
		sums: locals.take(queryBlock), scales: locals.take(queryBlock), units: locals.take(queryBlock),
	}
}

func (p *attentionPairs) rowUnits(block []float32) []float32 { return block[keyBlock*p.depth/2:] }

func (p *attentionPairs) layRows(w *worker, dst []float32, src kernel.Strided, keys int) {
	for key := range keys {
		p.rowUnits(dst)[key] = w.Quantize(dst[key*p.depth/2:], src.Data[key*src.Stride:][:p.depth], p.budget.byPeak.peak, 0)
	}
}

func (p *attentionPairs) layColumns(w *worker, dst []float32, src kernel.Strided, keys int) {
	transposed := p.transposed.of(w)
	if keys < keyBlock {
		clear(transposed)
	}
	w.Transpose(strided(transposed, keyBlock), src, keys, p.depth)
	for channel := range p.depth {
		p.rowUnits(dst)[channel] = w.Quantize(dst[channel*keyBlock/2:], transposed[channel*keyBlock:][:keyBlock], fullScale, 0)
	}
}

func (p *attentionPairs) roundQueries(w *worker, queries []float32) {
	p.rounder.round(w, strided(p.queries.of(w), queryBlock), queries, p.depth, queryBlock, p.budget.bySum)
}

// roundWeights pairs a block of keys' weights in place, scaled by their sums.
func (p *attentionPairs) roundWeights(w *worker, weights []float32, keys, width int) {
	scales := p.scales.of(w)
	clear(scales)
	clear(weights[keys*queryBlock : roundUp(keys, 2)*queryBlock])
	w.Map(kernel.Scales, kernel.Constants{0, 1. / fullScale, kernel.Tiny}, 1, width, flat(scales), flat(p.units.of(w)), flat(p.sums.of(w)))
	w.Map(kernel.Pair, kernel.Constants{}, ceilDiv(keys, 2), width,
		strided(weights, queryBlock), strided(weights, 2*queryBlock), strided(weights[queryBlock:], 2*queryBlock), flat(scales))
}

// halve restates the product of a packed block as one of pairs.
func (p *attentionPairs) halve(product *kernel.Product, units []float32) {
	product.Depth, product.ARow, product.Next = ceilDiv(product.Depth, 2), product.ARow/2, product.Next[:len(product.Next)/2]
	product.Units, product.RowUnits = units, strided(p.rowUnits(product.A), 1)
}
