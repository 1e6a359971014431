package cpu

import (
	"math"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

// A job takes a block of queries of one head, and keeps them side by side in its
// vectors: it holds scores as [key][query] and results as [channel][query]. The
// softmax then needs no sum across a vector.
const (
	queryBlock = widestPanel
	keyBlock   = 128 // whose scores stay in L1
)

// attention is the geometry and the scratch that Attention and its gradient share.
type attention struct {
	images, heads, depth int
	queries, keys        int
	causal               bool
	panelWidth           int
	q, keyRows           tensor
	// pairs is set when the products are of 16-bit integers.
	pairs *attentionPairs

	narrow, scores, peaks, sums local
}

// block is some queries of one head. Heads are numbered through the batch.
type block struct {
	head    int
	queries span
	width   int // the queries, padded to whole vectors
}

func (c *compiler) newAttention(inputs []*engine.Value, heads int, causal, paired bool, locals *locals) *attention {
	q, k := inputs[0], inputs[1]
	a := &attention{
		images: q.Shape[0], heads: heads, depth: q.Shape[3] / heads, queries: q.Shape.Tokens(), keys: k.Shape.Tokens(),
		causal: causal, panelWidth: c.set.Widest(), q: c.tensor(q),
	}
	if paired && a.depth%kernel.QuantizeStep == 0 {
		a.pairs = newAttentionPairs(a.depth, locals)
	}
	a.keyRows = a.packRows(c, k)
	a.narrow, a.scores = locals.take(a.depth*queryBlock), locals.take(roundUp(a.keys, 2)*queryBlock)
	a.peaks, a.sums = locals.take(queryBlock), locals.take(queryBlock)
	return a
}

func (a *attention) scale() float32 { return float32(1 / math.Sqrt(float64(a.depth))) }
func (a *attention) blocks() int    { return ceilDiv(a.queries, queryBlock) }

func (a *attention) block(head, index int) block {
	count := min(queryBlock, a.queries-index*queryBlock)
	return block{head, span{index * queryBlock, count}, roundUp(count, lineFloats)}
}

// tokens views a head's channels, from a token on, in a tensor of that many tokens an image.
func (a *attention) tokens(t tensor, count, head, first int) kernel.Strided {
	return strided(t.data()[((head/a.heads*count+first)*a.heads+head%a.heads)*a.depth:], a.heads*a.depth)
}

// pack adds a pass that lays out each head's blocks of keys or values.
func (a *attention) pack(c *compiler, v *engine.Value, lay func(w *worker, dst []float32, src kernel.Strided, keys int)) tensor {
	blocks, length := ceilDiv(a.keys, keyBlock), keyBlock*a.depth
	src, packed := c.tensor(v), c.scratch(a.images*a.heads*blocks*length)
	c.parallel(a.images*a.heads*blocks, func(w *worker, job int) {
		first := job % blocks * keyBlock
		lay(w, packed.data()[job*length:], a.tokens(src, a.keys, job/blocks, first), min(keyBlock, a.keys-first))
	})
	return packed
}

// packRows makes blocks [key][channel].
func (a *attention) packRows(c *compiler, v *engine.Value) tensor {
	if a.pairs != nil {
		return a.pack(c, v, a.pairs.layRows)
	}
	return a.pack(c, v, func(w *worker, dst []float32, src kernel.Strided, keys int) {
		w.Copy(strided(dst, a.depth), src, keys, a.depth)
	})
}

// packColumns makes blocks [channel][key].
func (a *attention) packColumns(c *compiler, v *engine.Value) tensor {
	if a.pairs != nil {
		return a.pack(c, v, a.pairs.layColumns)
	}
	return a.pack(c, v, func(w *worker, dst []float32, src kernel.Strided, keys int) {
		w.Transpose(strided(dst, keyBlock), src, keys, a.depth)
	})
}

func (a *attention) packedFrom(packed tensor, head, key int) []float32 {
	return packed.data()[(head*roundUp(a.keys, keyBlock)+key)*a.depth:]
}

// spread puts a block's tokens of t, times a factor, side by side in the narrow scratch.
func (a *attention) spread(w *worker, t tensor, b block, factor float32) {
	narrow := a.narrow.of(w)
	if b.queries.count < queryBlock {
		clear(narrow)
	}
	w.Transpose(strided(narrow, queryBlock), a.tokens(t, a.queries, b.head, b.queries.first), b.queries.count, a.depth)
	w.Map(kernel.Affine, kernel.Constants{factor}, a.depth, b.width, strided(narrow, queryBlock), strided(narrow, queryBlock))
}

// multiply computes a product of any width.
func (a *attention) multiply(w *worker, p kernel.Product) {
	p.Segments, p.AStep = 1, 1
	for first := 0; first < p.Columns; first += a.panelWidth {
		w.multiplyPart(p, span{0, p.Rows}, span{first, min(a.panelWidth, p.Columns-first)})
	}
}

// compare sets a block of keys' part of dst to their packed rows times the narrow scratch.
func (a *attention) compare(w *worker, dst []float32, rows tensor, b block, key int) {
	packed := a.packedFrom(rows, b.head, key)
	p := kernel.Product{
		A: packed, B: a.narrow.of(w), C: dst[key*queryBlock:], Next: following(packed, keyBlock*a.depth),
		Rows: min(keyBlock, a.keys-key), Columns: b.width, Depth: a.depth, ARow: a.depth, BStep: queryBlock, CRow: queryBlock,
	}
	if a.pairs != nil {
		p.B = a.pairs.queries.of(w)
		a.pairs.halve(&p, p.B[a.depth/2*queryBlock:])
	}
	a.multiply(w, p)
}

// mix adds a block of keys' packed columns, weighed by their part of weights, to the narrow scratch.
func (a *attention) mix(w *worker, columns tensor, weights []float32, b block, key int) {
	packed := a.packedFrom(columns, b.head, key)
	p := kernel.Product{
		A: packed, B: weights[key*queryBlock:], C: a.narrow.of(w), Accumulate: key > 0, Next: following(packed, keyBlock*a.depth),
		Rows: a.depth, Columns: b.width, Depth: min(keyBlock, a.keys-key), ARow: keyBlock, BStep: queryBlock, CRow: queryBlock,
	}
	if a.pairs != nil {
		a.pairs.halve(&p, a.pairs.units.of(w))
	}
	a.multiply(w, p)
}

// score computes a block's scores and their peaks.
func (a *attention) score(w *worker, b block) {
	scores, peaks := a.scores.of(w), a.peaks.of(w)
	a.spread(w, a.q, b, a.scale())
	if a.pairs != nil {
		a.pairs.roundQueries(w, a.narrow.of(w))
	}
	fill(peaks, minusInfinity)
	clear(a.sums.of(w))
	for key := 0; key < a.keys; key += keyBlock {
		end := min(key+keyBlock, a.keys)
		a.compare(w, scores, a.keyRows, b, key)
		for later := max(key, b.queries.first+1); a.causal && later < end; later++ {
			fill(scores[later*queryBlock:][:min(later-b.queries.first, b.width)], minusInfinity)
		}
		w.Map(kernel.Max, kernel.Constants{}, end-key, b.width, flat(peaks), flat(peaks), strided(scores[key*queryBlock:], queryBlock))
	}
}

// exponentiate turns some keys' scores into weights that are yet to be divided by their sums.
func (a *attention) exponentiate(w *worker, b block, keys span) {
	weights, sums := a.scores.of(w)[keys.first*queryBlock:], a.sums.of(w)
	if a.pairs != nil {
		sums = a.pairs.sums.of(w)
		clear(sums)
	}
	w.Map(kernel.ExpSum, kernel.Constants{}, keys.count, b.width, strided(weights, queryBlock), flat(sums), flat(a.peaks.of(w)))
	if a.pairs != nil {
		w.Map(kernel.Accumulate, kernel.Constants{1}, 1, b.width, flat(a.sums.of(w)), flat(sums))
		a.pairs.roundWeights(w, weights, keys.count, b.width)
	}
}

// byQuery applies fn to each row of data and a value for each query, in place.
func (w *worker) byQuery(fn kernel.Func, data []float32, rows int, b block, values []float32) {
	w.Map(fn, kernel.Constants{}, rows, b.width, strided(data, queryBlock), strided(data, queryBlock), flat(values))
}

func (c *compiler) attention(v *engine.Value, op engine.Attention) {
	a := c.newAttention(v.Inputs, op.Heads, op.Causal, c.int16, c.locals())
	values, out := a.packColumns(c, v.Inputs[2]), c.tensor(v)
	c.parallel(a.images*a.heads*a.blocks(), func(w *worker, job int) {
		b := a.block(job/a.blocks(), job%a.blocks())
		a.score(w, b)
		for key := 0; key < a.keys; key += keyBlock {
			a.exponentiate(w, b, span{key, min(keyBlock, a.keys-key)})
			a.mix(w, values, a.scores.of(w), b, key)
		}
		w.byQuery(kernel.Div, a.narrow.of(w), a.depth, b, a.sums.of(w))
		w.Transpose(a.tokens(out, a.queries, b.head, b.queries.first), strided(a.narrow.of(w), queryBlock), a.depth, b.queries.count)
	})
}
