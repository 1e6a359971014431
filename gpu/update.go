//go:build gpu

package gpu

import (
	"encoding/binary"

	"frost/engine"
)

// target returns both copies of a variable that is about to change. The bf16
// one has no memory unless some program reads it.
func (l *lowering) target(v *engine.Value) (master, rounded tensor) {
	clear(l.derived)
	master = l.tensor(v)
	return master, whole(&l.variables[v.Variable()].rounded.block, v.Shape.Len(), true)
}

func (l *lowering) assign(v *engine.Value) {
	master, rounded := l.target(v.Inputs[0])
	count, share := v.Inputs[0].Shape.Len(), l.converted(optional(v.Inputs, 2), false)
	l.launch(spread("assign", widthFor(count), count, master, rounded, l.tensor(v.Inputs[1]), share, count))
}

func (l *lowering) exchange(v *engine.Value) {
	pool, rounded := l.target(v.Inputs[0])
	size, slots := v.Shape[1:].Len(), v.Inputs[0].Shape[0]
	l.launch(spread("exchange", widthFor(size), size, l.tensor(v), pool, rounded, l.tensor(v.Inputs[1]), l.tensor(v.Inputs[2]), size, v.Shape[0], slots))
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
				weight, rounded := l.target(o.Weight)
				g.tensors = append(g.tensors, [5]tensor{l.tensor(o.Gradient), weight, l.tensor(o.First), l.tensor(o.Second), rounded})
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
	l.apply(engine.Pointwise{Func: engine.Sqrt}, norm, norm, tensor{}, 1)
	for _, g := range groups {
		l.launchGroup("adam", g, true, norm, l.tensor(v.Inputs[0]),
			float32(op.Beta1), float32(1-op.Beta1), float32(op.Beta2), float32(1-op.Beta2), float32(op.Epsilon),
			float32(op.MaxNorm), float32(engine.ClipEpsilon))
	}
}
