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
	plan       *engine.Plan
	steps      []*step
	variables  map[*engine.Variable]*resident
	engines    []*nvidia.Engines
	transfer   transfer
	arenaBytes int

	// tables holds what kernels look up: taps, Adam's chunks, and counters.
	tables     block
	tableBytes int
	// fills write the tables' contents, which include addresses in the arena.
	fills []func(tables []byte)

	graph *nvidia.Graph
	// capturedAt is where the arena was when graph was captured.
	capturedAt cu.DevicePtr
}

// Compile makes one program that runs the graphs in order.
func (b *Backend) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	plan, err := engine.NewPlan(graphs, absorbs)
	if err != nil {
		return nil, err
	}
	p := &program{backend: b, plan: plan, variables: map[*engine.Variable]*resident{}}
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

// prepare brings the variables and the graph up to date. The graph is captured
// again when a larger program has moved the arena.
func (p *program) prepare() error {
	b := p.backend
	for variable, held := range p.variables {
		if err := b.refresh(variable, held); err != nil {
			return err
		}
	}
	if err := b.arena.reserve(p.arenaBytes); err != nil {
		return err
	}
	if p.graph != nil && p.capturedAt == b.arena.address {
		return nil
	}
	if err := p.dropGraph(); err != nil {
		return err
	}
	return p.capture()
}

func (p *program) capture() (err error) {
	b := p.backend
	for _, s := range p.steps {
		if s.rehearsed {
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
	p.capturedAt = b.arena.address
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
		for variable, held := range p.variables {
			held.updated = held.updated || p.plan.Updates(variable)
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
