package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

// attentionGrad gives a job a split of one head's queries. Each split sums the
// gradients of the keys and the values into its own copy of them.
type attentionGrad struct {
	*attention
	splits                int
	dy, out, partials     tensor
	valueRows, keyColumns tensor
	slopes, wide          local
}

func (c *compiler) attentionGrad(v *engine.Value, op engine.AttentionGrad) {
	const plentyOfJobs = 16
	locals := c.locals()
	g := &attentionGrad{attention: c.newAttention(v.Inputs, op.Heads, op.Causal, false, locals), dy: c.tensor(v.Inputs[4]), out: c.tensor(v)}
	heads, length := g.images*g.heads, 2*g.keys*g.depth
	g.splits = min(g.blocks(), ceilDiv(plentyOfJobs, heads))
	g.keyColumns, g.valueRows = g.packColumns(c, v.Inputs[1]), g.packRows(c, v.Inputs[2])
	g.slopes, g.wide = locals.take(g.keys*queryBlock), locals.take(queryBlock*g.depth+kernel.Slack)
	g.partials = c.scratch(heads * g.splits * length)
	c.parallel(heads*g.splits, func(w *worker, job int) {
		first, end := part(g.blocks(), g.splits, job%g.splits)
		for index := first; index < end; index++ {
			g.run(w, g.block(job/g.splits, index), g.partials.data()[job*length:], index > first)
		}
	})
	c.parallel(2*heads, func(w *worker, job int) {
		head, half := job/2, job%2
		sum := g.partials.data()[head*g.splits*length+half*length/2:]
		if g.splits > 1 {
			w.Map(kernel.Accumulate, kernel.Constants{1}, g.splits-1, length/2, flat(sum), strided(sum[length:], length))
		}
		w.Copy(g.joined(head, g.queries+half*g.keys), strided(sum, g.depth), g.keys, g.depth)
	})
}

func (g *attentionGrad) joined(head, token int) kernel.Strided {
	return g.tokens(g.out, g.queries+2*g.keys, head, token)
}

func (g *attentionGrad) run(w *worker, b block, partial []float32, accumulate bool) {
	weights, slopes, sums := g.scores.of(w), g.slopes.of(w), g.sums.of(w)
	g.score(w, b)
	g.exponentiate(w, b, span{0, g.keys})
	w.byQuery(kernel.Div, weights, g.keys, b, sums)

	// A score's gradient is its weight times the excess of dy·v over its weighted
	// mean. The scale of the scores rides on dy.
	g.spread(w, g.dy, b, g.scale())
	for key := 0; key < g.keys; key += keyBlock {
		g.compare(w, slopes, g.valueRows, b, key)
	}
	clear(sums)
	w.Map(kernel.AddProduct, kernel.Constants{}, g.keys, b.width, flat(sums), strided(weights, queryBlock), strided(slopes, queryBlock))
	w.byQuery(kernel.Sub, slopes, g.keys, b, sums)
	w.Map(kernel.Mul, kernel.Constants{}, g.keys, b.width, strided(slopes, queryBlock), strided(slopes, queryBlock), strided(weights, queryBlock))

	for key := 0; key < g.keys; key += keyBlock {
		g.mix(w, g.keyColumns, slopes, b, key)
	}
	w.Transpose(g.joined(b.head, b.queries.first), strided(g.narrow.of(w), queryBlock), g.depth, b.queries.count)
	g.gather(w, partial, slopes, g.q, b, accumulate)
	g.gather(w, partial[g.keys*g.depth:], weights, g.dy, b, accumulate)
}

// gather sums a block's tokens of t into each key's row of dst, by its weights.
func (g *attentionGrad) gather(w *worker, dst, weights []float32, t tensor, b block, accumulate bool) {
	w.Copy(strided(g.wide.of(w), g.depth), g.tokens(t, g.queries, b.head, b.queries.first), b.queries.count, g.depth)
	g.multiply(w, kernel.Product{
		A: weights, B: g.wide.of(w), C: dst, Accumulate: accumulate,
		Rows: g.keys, Columns: g.depth, Depth: b.queries.count, ARow: queryBlock, BStep: g.depth, CRow: g.depth,
	})
}
