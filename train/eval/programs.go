package eval

import (
	"context"
	"image"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"frost/engine"
)

const cachedPrograms = 8

// programs runs one computation on inputs of many sizes. It is safe for concurrent use.
type programs struct {
	backend engine.Backend
	define  func(g *engine.Graph, size image.Point) (inputs, outputs []*engine.Value)
	turn    sync.Mutex
	bySize  *simplelru.LRU[image.Point, *compiled]
}

type compiled struct {
	engine.Program
	graph           *engine.Graph
	inputs, outputs []*engine.Value
}

// matrix is a result, with its last axis as the columns.
type matrix struct {
	values  []float32
	columns int
}

func (m matrix) rows() int { return len(m.values) / m.columns }

func newPrograms(backend engine.Backend, define func(*engine.Graph, image.Point) (inputs, outputs []*engine.Value)) *programs {
	// NewLRU fails only for a size below 1, and nothing can be done about a failed Close.
	bySize, _ := simplelru.NewLRU(cachedPrograms, func(_ image.Point, c *compiled) { _ = c.Close() })
	return &programs{backend: backend, define: define, bySize: bySize}
}

func (p *programs) run(ctx context.Context, size image.Point, inputs ...[]float32) ([]matrix, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	c, err := p.compile(size)
	if err != nil {
		return nil, err
	}
	feed := engine.NewFeed(c.graph)
	for i, input := range c.inputs {
		copy(feed.Of(input), inputs[i])
	}
	results := make([]matrix, len(c.outputs))
	for i, output := range c.outputs {
		results[i] = matrix{feed.Of(output), output.Shape[len(output.Shape)-1]}
	}
	return results, c.Run(ctx, feed)
}

func (p *programs) compile(size image.Point) (c *compiled, err error) {
	if cached, ok := p.bySize.Get(size); ok {
		return cached, nil
	}
	c = &compiled{graph: engine.NewGraph()}
	c.inputs, c.outputs = p.define(c.graph, size)
	c.graph.Output(c.outputs...)
	if c.Program, err = p.backend.Compile(c.graph); err != nil {
		return nil, err
	}
	p.bySize.Add(size, c)
	return c, nil
}

func (p *programs) close() { p.bySize.Purge() }
