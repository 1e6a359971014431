//go:build gpu

package gpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// maxElements keeps every index of a tensor, and a block beyond, within an int32.
const maxElements = 2_000_000_000

// lowering turns a plan's values into a program's steps. After its first error
// the steps it makes are never run.
type lowering struct {
	*program
	err error

	// users lists each value's consumers, with nil for being an output.
	users map[*engine.Value][]*engine.Value
	// done are the values that have their steps, some of them before their turn.
	done map[*engine.Value]bool
	// features are the feature maps and their gradients.
	features map[*engine.Value]bool
	stored   map[*engine.Value]tensor
	// owed holds the bias that a sum has to add for one of its terms.
	owed map[*engine.Value]*engine.Value
	// derived holds other forms of values, until a variable changes.
	derived      map[form]tensor
	convolutions map[nvidia.Convolution]*nvidia.Plan
	algorithms   map[nvidia.Product]*nvidia.Algorithm
	constants    map[string]tensor
	buffers      []*engine.Buffer
}

func lower(p *program) error {
	l := &lowering{
		program: p, users: usersIn(p.plan), done: map[*engine.Value]bool{}, features: map[*engine.Value]bool{},
		stored: map[*engine.Value]tensor{}, owed: map[*engine.Value]*engine.Value{}, derived: map[form]tensor{},
		convolutions: map[nvidia.Convolution]*nvidia.Plan{}, algorithms: map[nvidia.Product]*nvidia.Algorithm{},
		constants: map[string]tensor{},
	}
	for _, v := range p.plan.Inputs {
		l.stored[v], l.done[v] = p.transfer.inputs.add(v), true
		p.plan.Buffer(v).Bytes = 0
	}
	for _, v := range slices.Concat(p.plan.Inputs, p.plan.Steps) {
		if v.Shape.Len() > maxElements {
			return lackOfMemory(fmt.Sprintf("a tensor of %v is past the limit of %d elements", []int(v.Shape), maxElements))
		}
	}
	l.chooseStorage()
	for _, v := range p.plan.Steps {
		if l.err == nil && !l.done[v] {
			l.value(v)
			l.done[v] = true
		}
	}
	for _, v := range p.plan.Outputs {
		l.copy(p.transfer.outputs.add(v), l.tensor(v), v.Shape.Len())
	}
	if l.err != nil {
		return l.err
	}
	return l.place()
}

func (l *lowering) value(v *engine.Value) {
	switch op := v.Op.(type) {
	case engine.Conv:
		l.convolve(nvidia.Y, op.Window, v.Inputs[0], v.Inputs[1], v)
	case engine.ConvTranspose:
		l.convolve(nvidia.X, op.Window, v, v.Inputs[1], v.Inputs[0])
	case engine.ConvWeightGrad:
		l.convolve(nvidia.W, op.Window, v.Inputs[0], v, v.Inputs[1])
	case engine.Moments:
		l.moments(v, op)
	case engine.Normalize:
		l.overImage("normalize", v, []any{l.tensor(v.Inputs[0]), v.Shape[1], v.Shape[2]}, l.normArguments(v.Inputs, op))
	case engine.Resample:
		l.resample(v, v, tensor{})
	case engine.NormSums:
		l.normSums(v, op)
	case engine.NormGrad:
		l.normGrad(v, op)
	case engine.LayerNorm:
		l.layerNorm(v, op)
	case engine.LayerNormGrad:
		l.layerNormGrad(v, op)
	case engine.Attention:
		l.attention(v, op)
	case engine.AttentionGrad:
		l.attentionGrad(v, op)
	case engine.MaxPool:
		l.overImage("max_pool", v, []any{l.tensor(v.Inputs[0])}, poolArguments(v.Inputs[0], v, op.Size, op.Window))
	case engine.MaxPoolGrad:
		l.overImage("max_pool_grad", v, []any{l.tensor(v.Inputs[0]), l.tensor(v.Inputs[1])}, poolArguments(v, v.Inputs[0], op.Size, op.Window))
	case engine.Shift:
		l.overImage("shift", v, []any{l.tensor(v.Inputs[0]), l.converted(v.Inputs[1], false), v.Shape[1], v.Shape[2]})
	case engine.Pointwise:
		l.pointwise(v, op)
	case engine.Reduce:
		outer, rows, inner := v.Inputs[0].Shape.Around(op.From, op.To)
		l.sum(l.tensor(v), l.tensor(v.Inputs[0]), outer, rows, inner)
	case engine.Broadcast:
		l.broadcast(v, op)
	case engine.Concat:
		l.concat(v, op)
	case engine.Slice:
		l.slice(v, op)
	case engine.Assign:
		l.assign(v)
	case engine.Exchange:
		l.exchange(v)
	case engine.Adam:
		l.adam(v, op)
	default:
		l.fail(fmt.Errorf("%v has no CUDA kernel; use --device cpu", v))
	}
}

func (l *lowering) fail(err error) { l.err = cmp.Or(l.err, err) }

func (l *lowering) add(s *step) *step {
	l.steps = append(l.steps, s)
	return s
}

func (l *lowering) launch(kernel launch) *step { return l.add(l.backend.stepOf(kernel)) }

func (l *lowering) copy(to, from tensor, count int) { l.add(l.backend.copyStep(to, from, count)) }

// table returns a part of the program's tables. It holds what contents returns
// once addresses are known, or zeros if contents is nil.
func (l *lowering) table(bytes int, contents func() any) tensor {
	part := extend(&l.tables, &l.tableBytes, bytes)
	if contents != nil {
		l.fills = append(l.fills, func(tables []byte) {
			if _, err := binary.Encode(tables[part.part.Offset:][:bytes], binary.NativeEndian, contents()); err != nil {
				panic(fmt.Sprintf("gpu: fill a table: %v", err))
			}
		})
	}
	return part
}
