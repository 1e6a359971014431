//go:build gpu

package gpu

import (
	"iter"
	"math"

	"frost/engine"
)

// maxScores bounds the memory of attention by products, to 128 MiB for each
// array of scores. Tests lower it.
var maxScores = 1 << 25

// attending is the sizes of one Attention or its gradient.
type attending struct {
	images, queries, keys, heads, depth int
	causal, bf16                        bool
	scale                               float32
}

func (l *lowering) attending(v *engine.Value, heads int, causal bool) attending {
	q, k := v.Inputs[0].Shape, v.Inputs[1].Shape
	depth := q[3] / heads
	return attending{q[0], q.Tokens(), k.Tokens(), heads, depth, causal, l.bf16 && depth%packWidth == 0, float32(1 / math.Sqrt(float64(depth)))}
}

// pitch is the distance between rows of scores.
func (a attending) pitch() int { return roundUp(a.keys, packWidth) }

// portion is some queries of some heads of one image, with all the keys.
type portion struct {
	attending
	image, head, query int // the first of each
	batch, rows        int // the numbers of heads and queries
}

// portions yields as many whole heads at a time as fit, or else parts of one.
func (a attending) portions() iter.Seq[portion] {
	rows := min(a.queries, max(maxScores/a.pitch(), 1))
	batch := max(maxScores/(rows*a.pitch()), 1)
	return func(yield func(portion) bool) {
		for image := range a.images {
			for head := 0; head < a.heads; head += batch {
				for query := 0; query < a.queries; query += rows {
					if !yield(portion{a, image, head, query, min(batch, a.heads-head), min(rows, a.queries-query)}) {
						return
					}
				}
			}
		}
	}
}

// headsAt returns the portion's heads of t, from a token on.
func (p portion) headsAt(t tensor, token int) matrix {
	channels := p.heads * p.depth
	return matrix{tensor: t.from(token*channels + p.head*p.depth), pitch: channels, stride: p.depth}
}

func (p portion) queriesOf(t tensor) matrix { return p.headsAt(t, p.image*p.queries+p.query) }
func (p portion) keysOf(t tensor) matrix    { return p.headsAt(t, p.image*p.keys) }

// scoresIn returns memory as the portion's [heads, queries, keys].
func (p portion) scoresIn(t tensor) matrix {
	return matrix{tensor: t, pitch: p.pitch(), stride: p.rows * p.pitch()}
}

func (l *lowering) newScores(p portion, bf16 bool) matrix {
	return p.scoresIn(l.scratch(p.batch*p.rows*p.pitch(), bf16))
}

// compare returns, in fp32, the scaled dot product of each query with each key.
func (l *lowering) compare(p portion, queries, keys tensor, scale float32) tensor {
	scores := l.newScores(p, false)
	l.multiply(scores, product{p.queriesOf(queries), p.keysOf(keys).transpose(), p.rows, p.keys, p.depth, p.batch}, scale, tensor{}, tensor{})
	return scores.tensor
}

// mix gives each query the sum of the keys by its weights.
func (l *lowering) mix(p portion, result, weights matrix, keys tensor, scale float32) {
	l.multiply(result, product{weights, p.keysOf(keys), p.rows, p.depth, p.keys, p.batch}, scale, tensor{}, tensor{})
}

// mixBack gives each key the sum of the queries by its weights, on top of earlier portions'.
func (l *lowering) mixBack(p portion, result, weights matrix, queries tensor, scale float32) {
	var earlier tensor
	if p.query > 0 {
		earlier = result.tensor
	}
	l.multiply(result, product{weights.transpose(), p.queriesOf(queries), p.keys, p.depth, p.rows, p.batch}, scale, earlier, tensor{})
}

func (l *lowering) softmax(kernel string, p portion, tensors ...any) {
	lookahead := p.keys
	if p.causal {
		lookahead = p.query
	}
	l.overRows(kernel, p.batch*p.rows, p.pitch(), append(tensors, p.rows, p.keys, lookahead)...)
}

// productsFor returns where products of a's operands can put v, before finish.
func (l *lowering) productsFor(v *engine.Value, a attending) tensor {
	return l.destination(v, a.bf16 && l.tensor(v).bf16)
}

func (l *lowering) attention(v *engine.Value, op engine.Attention) {
	const fusedDepth, tile, threads = 64, 64, 128 // as in attention.cu
	a := l.attending(v, op.Heads, op.Causal)
	q, k, values := l.converted(v.Inputs[0], a.bf16), l.converted(v.Inputs[1], a.bf16), l.converted(v.Inputs[2], a.bf16)
	if a.bf16 && a.depth == fusedDepth && !a.causal && a.images <= maxGrid {
		out, grid := l.destination(v, true), [3]int{ceilDiv(a.queries, tile), a.heads, a.images}
		l.launch(launch{"attention", packWidth, grid, threads, []any{out, q, k, values, a.queries, a.keys, v.Shape[3], a.scale}})
		l.finish(only(v), out)
		return
	}
	out := l.productsFor(v, a)
	for p := range a.portions() {
		weights := l.newScores(p, a.bf16)
		l.softmax("softmax", p, weights.tensor, l.compare(p, q, k, a.scale))
		l.mix(p, p.queriesOf(out), weights, values, 1)
	}
	l.finish(only(v), out)
}

func (l *lowering) attentionGrad(v *engine.Value, op engine.AttentionGrad) {
	a := l.attending(v, op.Heads, op.Causal)
	q, k, values := l.converted(v.Inputs[0], a.bf16), l.converted(v.Inputs[1], a.bf16), l.converted(v.Inputs[2], a.bf16)
	dy, out := l.converted(v.Inputs[4], a.bf16), l.productsFor(v, a)
	for p := range a.portions() {
		weights, dScores := l.newScores(p, a.bf16), l.newScores(p, a.bf16)
		l.softmax("softmax_grad", p, weights.tensor, dScores.tensor, l.compare(p, q, k, a.scale), l.compare(p, dy, values, 1))
		first := p.image * v.Shape.Tokens()
		l.mix(p, p.headsAt(out, first+p.query), dScores, k, a.scale)
		l.mixBack(p, p.headsAt(out, first+a.queries), dScores, q, a.scale)
		l.mixBack(p, p.headsAt(out, first+a.queries+a.keys), weights, dy, 1)
	}
	l.finish(only(v), out)
}
