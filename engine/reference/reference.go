// Package reference is the plain definition of every op: slow loops in float64
// that the real back ends are tested against. Only tests use it.
package reference

import (
	"context"
	"fmt"
	"sync"

	"frost/engine"
)

type backend struct{ mu sync.Mutex }

// New returns the reference back end.
func New() engine.Backend { return &backend{} }

func (*backend) Describe() engine.Description {
	return engine.Description{Device: "cpu", Detail: "reference", Precision: "fp32"}
}

func (*backend) Fetch(...*engine.Variable) error { return nil }
func (*backend) Close() error                    { return nil }
func (b *backend) Exact() engine.Backend         { return b }

func (b *backend) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	plan, err := engine.NewPlan(graphs, func(*engine.Value, int) bool { return false })
	if err != nil {
		return nil, err
	}
	return &program{backend: b, plan: plan, bytes: plan.Place()}, nil
}

type program struct {
	backend *backend
	plan    *engine.Plan
	bytes   int
}

func (p *program) Preload(*engine.Feed) {}
func (p *program) Bytes() int           { return p.bytes }
func (p *program) TotalBytes() int      { return p.bytes + p.plan.VariableBytes() }
func (p *program) Close() error         { return nil }

func (p *program) Run(ctx context.Context, feed *engine.Feed) error {
	p.backend.mu.Lock()
	defer p.backend.mu.Unlock()
	// Buffers ignore their offsets, so a planning fault shows as a difference.
	held := memory{p.plan, map[*engine.Buffer][]float32{}}
	for _, v := range p.plan.Inputs {
		held.buffers[p.plan.Buffer(v)] = feed.Of(v)
	}
	for _, v := range p.plan.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		result := make([]float32, v.Shape.Len())
		for i, element := range held.compute(v) {
			result[i] = float32(element)
		}
		held.buffers[p.plan.Buffer(v)] = result
	}
	for _, v := range p.plan.Outputs {
		copy(feed.Of(v), held.of(v))
	}
	return nil
}

type memory struct {
	plan    *engine.Plan
	buffers map[*engine.Buffer][]float32
}

func (m memory) of(v *engine.Value) []float32 {
	if variable := v.Variable(); variable != nil {
		return variable.Values()
	}
	return m.buffers[m.plan.Buffer(v)]
}

type tensor struct {
	shape engine.Shape
	data  []float32
}

func (t tensor) at(i int) float64 { return float64(t.data[i]) }

func (m memory) compute(v *engine.Value) []float64 {
	in := make([]tensor, len(v.Inputs))
	for i, input := range v.Inputs {
		in[i] = tensor{input.Shape, m.of(input)}
	}
	out := make([]float64, v.Shape.Len())
	switch op := v.Op.(type) {
	case engine.Conv:
		eachProduct(op.Window, in[0].shape, in[1].shape, v.Shape, func(x, w, y int) { out[y] += in[0].at(x) * in[1].at(w) })
		addBias(out, in)
	case engine.ConvTranspose:
		eachProduct(op.Window, v.Shape, in[1].shape, in[0].shape, func(x, w, y int) { out[x] += in[0].at(y) * in[1].at(w) })
		addBias(out, in)
	case engine.ConvWeightGrad:
		eachProduct(op.Window, in[0].shape, v.Shape, in[1].shape, func(x, w, y int) { out[w] += in[0].at(x) * in[1].at(y) })
	case engine.Moments:
		moments(out, in[0], op)
	case engine.Normalize:
		for i := range out {
			out[i] = normalize(in, op, i).result
		}
	case engine.NormSums:
		normSums(out, in, engine.Normalize(op))
	case engine.NormGrad:
		normGrad(out, in, engine.Normalize(op))
	case engine.LayerNorm:
		layerNorm(out, in[0], in[1], in[2], op.Epsilon)
	case engine.LayerNormGrad:
		layerNormGrad(out, in[0], in[1], in[2], op.Epsilon)
	case engine.Attention:
		attention(out, in[0], in[1], in[2], op)
	case engine.AttentionGrad:
		attentionGrad(out, in, op)
	case engine.Pointwise:
		for i := range out {
			out[i] = pointwise(op, in[0].at(i), in[len(in)-1].at(i))
		}
	case engine.Reduce:
		eachAround(in[0].shape, op.From, op.To, func(i, kept int) { out[kept] += in[0].at(i) })
	case engine.Broadcast:
		eachAround(v.Shape, op.From, op.To, func(i, kept int) { out[i] = in[0].at(kept) })
	case engine.Concat:
		eachInSlab(v.Shape, in[0].shape, op.Axis, 0, func(whole, part int) { out[whole] = in[0].at(part) })
		eachInSlab(v.Shape, in[1].shape, op.Axis, in[0].shape[op.Axis], func(whole, part int) { out[whole] = in[1].at(part) })
	case engine.Slice:
		eachInSlab(in[0].shape, v.Shape, op.Axis, op.From, func(whole, part int) { out[part] = in[0].at(whole) })
	case engine.Resample:
		resample(out, in[0], op)
	case engine.Shift:
		shift(out, in[0], in[1])
	case engine.MaxPool:
		eachLargest(in[0], v.Shape, op.Size, op.Window, func(pooled, largest int) { out[pooled] = in[0].at(largest) })
	case engine.MaxPoolGrad:
		eachLargest(in[1], in[0].shape, op.Size, op.Window, func(pooled, largest int) { out[largest] += in[0].at(pooled) })
	case engine.Assign:
		assign(in)
		v.Inputs[0].Variable().Touch()
	case engine.Exchange:
		exchange(out, in[0], in[1], in[2])
	case engine.Adam:
		out[0] = m.adam(op, v.Inputs)
	default:
		panic(fmt.Sprintf("reference: %v has no definition", v))
	}
	return out
}
