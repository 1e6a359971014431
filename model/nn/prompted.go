package nn

import (
	"context"

	"frost/engine"
)

// Prompted is a Generator that also takes a text prompt and sampling noise.
type Prompted interface {
	Generator
	// ForwardPrompted is Forward with further inputs in x's graph, which fill writes.
	ForwardPrompted(x *engine.Value) (y *engine.Value, fill Fill)
}

// Fill writes a prompted pass's own inputs before a run. Seed 0 means no sampling.
type Fill func(ctx context.Context, backend engine.Backend, feed *engine.Feed, prompt string, seed uint64) error
