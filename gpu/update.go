//go:build gpu

package gpu

import (
	"encoding/binary"

	"frost/engine"
)

func (l *lowering) exchange(v *engine.Value) {
	pool, size := v.Inputs[0], v.Shape[1:].Len()
	l.launch(spread("exchange", widthFor(size), size,
		l.tensor(v), l.tensor(pool), l.tensor(v.Inputs[1]), l.tensor(v.Inputs[2]), size, v.Shape[0], pool.Shape[0]))
}

// chunkElements is how much of a weight one block takes.
const chunkElements = 8192

// chunk is the kernels' Chunk.
type chunk struct {
	// Tensors holds the gradient, the weight, its two moments and its bf16 copy.
	Tensors    [5]uint64
	Begin, End int32
}

// weightGroup is the weights that one launch takes: those of one pack width.
type weightGroup struct {
	width   int
	tensors [][5]tensor
	counts  []int
	// table holds the chunks, of which there are blocks.
	table  tensor
	blocks int
}

func (g *weightGroup) chunks() any {
	var chunks []chunk
	for i, tensors := range g.tensors {
		var next chunk
		for j, t := range tensors {
			next.Tensors[j] = t.tagged()
		}
		for begin := 0; begin < g.counts[i]; begin += chunkElements {
			next.Begin, next.End = int32(begin), int32(min(begin+chunkElements, g.counts[i]))
			chunks = append(chunks, next)
		}
	}
	return chunks
}

func (l *lowering) weightGroups(operands []engine.AdamOperands) (groups []*weightGroup, blocks int) {
	for _, width := range []int{1, packWidth} {
		g := &weightGroup{width: width}
		for _, o := range operands {
			if count := o.Weight.Shape.Len(); widthFor(count) == width {
				g.tensors = append(g.tensors, [5]tensor{l.tensor(o.Gradient), l.tensor(o.Weight), l.tensor(o.First), l.tensor(o.Second), l.roundedWeight(o.Weight)})
				g.counts = append(g.counts, count)
				g.blocks += ceilDiv(count, chunkElements)
			}
		}
		if g.blocks > 0 {
			g.table = l.table(g.blocks*binary.Size(chunk{}), g.chunks)
			groups, blocks = append(groups, g), blocks+g.blocks
		}
	}
	return groups, blocks
}

// launchGroup launches a kernel that finds its tensors through the group's table.
func (l *lowering) launchGroup(kernel string, g *weightGroup, updates bool, arguments ...any) {
	s := l.launch(launch{kernel, g.width, [3]int{g.blocks, 1, 1}, sumThreads, append([]any{g.table}, arguments...)})
	for _, tensors := range g.tensors {
		s.uses(false, tensors[0])
		if updates {
			s.uses(true, tensors[1:]...)
		}
	}
}

// adam takes the gradients' norm first, and the update reads it on the device.
func (l *lowering) adam(v *engine.Value, op engine.Adam) {
	groups, blocks := l.weightGroups(op.Operands(v.Inputs))
	squares, norm, offset := l.scratch(blocks, false), l.tensor(v), 0
	for _, g := range groups {
		l.launchGroup("gradient_squares", g, false, squares, offset)
		offset += g.blocks
	}
	l.sum(norm, squares, 1, blocks, 1)
	l.apply(engine.Pointwise{Func: engine.Sqrt}, norm, norm, tensor{}, 1, 1)
	for _, g := range groups {
		l.launchGroup("adam", g, true, norm, l.tensor(v.Inputs[0]),
			float32(op.Beta1), float32(1-op.Beta1), float32(op.Beta2), float32(1-op.Beta2), float32(op.Epsilon))
	}
}
