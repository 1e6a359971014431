//go:build gpu

package gpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"gorgonia.org/cu"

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

	turn    int // of the plan's step that is being lowered
	buffers []*engine.Buffer
	// features are the feature maps and their gradients, and rounded what is stored as bf16.
	features, rounded map[*engine.Value]bool
	convolutions      map[nvidia.Convolution]*nvidia.Plan
	constants         map[string]tensor
}

func lower(p *program) error {
	l := &lowering{
		program: p, features: map[*engine.Value]bool{}, rounded: map[*engine.Value]bool{},
		convolutions: map[nvidia.Convolution]*nvidia.Plan{}, constants: map[string]tensor{},
	}
	for _, v := range p.plan.Inputs {
		p.transfer.inputs.add(v)
		p.plan.Buffer(v).Bytes = 0
	}
	for _, v := range slices.Concat(p.plan.Inputs, p.plan.Steps) {
		if v.Shape.Len() > maxElements {
			return lackOfMemory(fmt.Sprintf("a tensor of %v is past the limit of %d elements", []int(v.Shape), maxElements))
		}
	}
	l.chooseStorage()
	for l.turn = 0; l.turn < len(p.plan.Steps) && l.err == nil; l.turn++ {
		l.value(p.plan.Steps[l.turn])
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
	case engine.Normalize, engine.Resample:
		l.resample(v, v, tensor{})
	case engine.NormSums:
		l.normSums(v, op)
	case engine.NormGrad:
		l.normGrad(v, op)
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

// tensor returns where a value is stored.
func (l *lowering) tensor(v *engine.Value) tensor {
	v = v.Origin()
	if variable := v.Variable(); variable != nil {
		return whole(&l.resident(variable).master, false)
	}
	if input, ok := l.transfer.inputs.tensors[v]; ok {
		return input
	}
	return tensor{&l.backend.arena, l.plan.Buffer(v), l.rounded[v]}
}

func (l *lowering) resident(variable *engine.Variable) *resident {
	held, err := l.backend.residentOf(variable)
	l.fail(err)
	l.variables[variable] = held
	return held
}

// scratch returns memory that holds while the current value is computed.
func (l *lowering) scratch(count int, bf16 bool) tensor {
	buffer := l.plan.Scratch(l.turn, count*elementBytes(bf16))
	l.buffers = append(l.buffers, buffer)
	return tensor{&l.backend.arena, buffer, bf16}
}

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

// place lays out the arena. Reusing memory makes steps wait for one another, so
// training gives every buffer its own when the device has plenty.
func (l *lowering) place() error {
	l.arenaBytes = l.plan.Place()
	trains := false
	for variable := range l.variables {
		trains = trains || l.plan.Updates(variable)
	}
	if !trains || l.backend.options.Serial {
		return nil
	}
	free, _, err := cu.MemInfo()
	total := 0
	for _, buffer := range l.buffers {
		total += aligned(buffer.Bytes)
	}
	const share = 3 // leave most of the memory to others
	if err != nil || total > (int(free)+l.backend.arena.bytes)/share {
		return err
	}
	l.arenaBytes = 0
	for _, buffer := range l.buffers {
		buffer.Offset = l.arenaBytes
		l.arenaBytes += aligned(buffer.Bytes)
	}
	return nil
}
