//go:build gpu

package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gorgonia.org/cu"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// program is a list of steps, captured as one CUDA graph.
type program struct {
	backend    *Backend
	bf16       bool
	plan       *engine.Plan
	steps      []*step
	variables  map[*engine.Variable]*resident
	updated    []*resident
	engines    []*nvidia.Engines
	transfer   transfer
	arenaBytes int

	// tables holds what kernels look up: taps, Adam's chunks, and counters.
	tables     block
	tableBytes int
	// fills write the tables' contents, which include addresses in the arena.
	fills []func(tables []byte)

	graph    *nvidia.Graph
	captured layout
}

// layout is what a graph has to be captured again for: where the arena is, and
// how many of the variables have a bf16 copy for their updates to keep up.
type layout struct {
	arena   cu.DevicePtr
	rounded int
}

func (p *program) layout() layout {
	now := layout{arena: p.backend.arena.address}
	for _, held := range p.updated {
		now.rounded += min(held.rounded.bytes, 1)
	}
	return now
}

// Compile makes one program that runs the graphs in order.
func (b *Backend) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	return b.compile(graphs, b.options.BF16)
}

func (b *Backend) compile(graphs []*engine.Graph, bf16 bool) (engine.Program, error) {
	plan, err := engine.NewPlan(graphs, absorbs)
	if err != nil {
		return nil, err
	}
	p := &program{backend: b, bf16: bf16, plan: plan, variables: map[*engine.Variable]*resident{}}
	err = b.exclusively(func() error {
		b.programs[p] = true
		err := p.compile()
		if err != nil {
			_ = p.release()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *program) compile() error {
	b := p.backend
	if err := b.residents.freeUnreachable(); err != nil {
		return err
	}
	defer b.choices.save()
	if err := lower(p); err != nil {
		return err
	}
	if err := p.transfer.allocate(); err != nil {
		return err
	}
	if err := p.tables.allocate(p.tableBytes); err != nil {
		return err
	}
	return p.prepare()
}

// prepare brings the variables and the graph up to date.
func (p *program) prepare() error {
	b := p.backend
	if err := b.refresh(p.variables); err != nil {
		return err
	}
	if err := b.arena.reserve(p.arenaBytes); err != nil {
		return err
	}
	if p.graph != nil && p.captured == p.layout() {
		return nil
	}
	if err := p.dropGraph(); err != nil {
		return err
	}
	return p.capture()
}

func (p *program) capture() (err error) {
	b := p.backend
	rehearsed := map[any]bool{nil: true}
	for _, s := range p.steps {
		if !rehearsed[s.method] {
			rehearsed[s.method] = true
			err = cmp.Or(err, s.enqueue())
		}
	}
	tables := make([]byte, p.tableBytes)
	for _, fill := range p.fills {
		fill(tables)
	}
	if err := cmp.Or(err, upload(p.tables.address, tables, b.stream), b.stream.Synchronize()); err != nil {
		return err
	}
	p.captured = p.layout()
	p.graph, err = nvidia.Capture(b.stream, func() error {
		if b.options.Serial {
			return enqueueInOrder(p.steps)
		}
		return enqueueBranched(p.steps, b.stream)
	})
	return err
}

// Run is one upload, one graph launch and one download. It can be cancelled
// only before the launch.
func (p *program) Run(ctx context.Context, feed *engine.Feed) error {
	b := p.backend
	return b.exclusively(func() error {
		defer p.transfer.forget(feed)
		if !b.programs[p] {
			return errors.New("the program is closed")
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.prepare(); err != nil {
			return err
		}
		if err := p.transfer.send(feed, b.stream, b.uploads); err != nil {
			return fmt.Errorf("upload the inputs: %w", err)
		}
		for _, held := range p.updated {
			held.updated = true
		}
		if err := p.graph.Launch(b.stream); err != nil {
			return err
		}
		if err := p.transfer.receive(feed, b.stream); err != nil {
			return fmt.Errorf("run the program: %w", err)
		}
		return nil
	})
}

// Preload does not wait for the run in progress. If it fails, Run uploads the
// inputs itself and reports the error.
func (p *program) Preload(feed *engine.Feed) { p.transfer.preload(feed, p.backend) }

func (p *program) Bytes() int { return p.arenaBytes + p.tableBytes + p.transfer.bytes() }

func (p *program) TotalBytes() int { return p.Bytes() + p.plan.VariableBytes() }

func (p *program) Close() error {
	if err := p.backend.exclusively(p.release); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

func (p *program) dropGraph() error {
	graph := p.graph
	if p.graph = nil; graph == nil {
		return nil
	}
	return graph.Close()
}

func (p *program) release() error {
	b := p.backend
	delete(b.programs, p)
	err := cmp.Or(b.stream.Synchronize(), b.uploads.Synchronize(), p.dropGraph(), p.transfer.free(), p.tables.free())
	for _, engines := range p.engines {
		engines.Close()
	}
	needed := 0
	for other := range b.programs {
		needed = max(needed, other.arenaBytes)
	}
	// The next run takes what it needs again, so one huge photo is not paid for forever.
	if b.arena.bytes > 2*needed {
		err = cmp.Or(err, b.arena.free())
	}
	return err
}
