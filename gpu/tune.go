//go:build gpu

package gpu

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/cu"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

const (
	// maxCandidates is how many of cuDNN's best suggestions are timed.
	maxCandidates = 16
	// A candidate is timed over maxRepeats runs, or fewer once they move timedBytes.
	maxRepeats, timedBytes = 4, 64 << 20
	// noEngine is the choice when cuDNN has no plan that works.
	noEngine = -1
)

// choose returns the fastest plan for a convolution, or nil if there is none.
func (b *Backend) choose(c nvidia.Convolution, engines *nvidia.Engines) (*nvidia.Plan, error) {
	key := fmt.Sprint(c)
	if index, known := b.choices.get(key); known && index < engines.Len() {
		if index < 0 {
			return nil, nil
		}
		if plan, err := engines.Plan(index); err == nil {
			return &plan, nil
		}
	}
	bench := &testBench{stream: b.stream}
	defer bench.free()
	if err := bench.prepare(c); err != nil {
		return nil, err
	}
	index, plan, err := bench.fastest(engines)
	if err == nil {
		b.choices.set(key, index)
	}
	return plan, err
}

// testBench times plans on operands of its own.
type testBench struct {
	stream      cu.Stream
	operands    [3]block
	workspace   block
	start, stop cu.Event
}

func (t *testBench) prepare(c nvidia.Convolution) (err error) {
	// As bf16 or fp32 this byte repeats to about 0.01; zeros can run faster than data.
	const filler = 0x3c
	for i := range t.operands {
		operand := &t.operands[i]
		if err := operand.allocate(engine.Shape(c.Shapes[i][:]).Len() * elementBytes(c.BF16)); err != nil {
			return err
		}
		if err := cu.MemsetD8Async(operand.address, filler, int64(operand.bytes), t.stream); err != nil {
			return err
		}
	}
	if t.start, err = cu.MakeEvent(cu.DefaultEvent); err == nil {
		t.stop, err = cu.MakeEvent(cu.DefaultEvent)
	}
	return err
}

func (t *testBench) bytes() int {
	return t.operands[0].bytes + t.operands[1].bytes + t.operands[2].bytes
}

func (t *testBench) free() {
	_ = t.stream.Synchronize()
	for _, held := range []*block{&t.operands[0], &t.operands[1], &t.operands[2], &t.workspace} {
		_ = held.free()
	}
	for _, event := range []*cu.Event{&t.start, &t.stop} {
		if *event != (cu.Event{}) {
			_ = cu.DestroyEvent(event)
		}
	}
}

func (t *testBench) fastest(engines *nvidia.Engines) (best int, chosen *nvidia.Plan, err error) {
	// The limit depends on the shape alone, so that the choice does not follow free memory.
	limit := 64<<20 + 2*t.bytes()
	best, shortest, timed := noEngine, math.Inf(1), 0
	for index := 0; index < engines.Len() && timed < maxCandidates; index++ {
		plan, err := engines.Plan(index)
		if err != nil || plan.Workspace > limit {
			continue
		}
		if err := t.workspace.reserve(plan.Workspace); err != nil {
			return 0, nil, err
		}
		elapsed, refusal := t.time(plan)
		// A plan may refuse to run or to be captured. A fault on the device is final.
		if err := t.stream.Synchronize(); err != nil {
			return 0, nil, fmt.Errorf("time a convolution: %w", err)
		}
		if refusal != nil {
			continue
		}
		if timed++; elapsed < shortest {
			best, chosen, shortest = index, &plan, elapsed
		}
	}
	return best, chosen, nil
}

// time measures a plan inside a graph, as it will run. Called directly, a small
// convolution takes longer to launch than to compute.
func (t *testBench) time(plan nvidia.Plan) (milliseconds float64, err error) {
	run := &step{enqueue: func() error {
		return plan.Run([3]cu.DevicePtr{t.operands[0].address, t.operands[1].address, t.operands[2].address}, t.workspace.address)
	}}
	if err := run.enqueue(); err != nil {
		return 0, err
	}
	repeats := min(maxRepeats, ceilDiv(timedBytes, t.bytes()))
	graph, err := nvidia.Capture(t.stream, func() error { return enqueueInOrder(slices.Repeat([]*step{run}, repeats)) })
	if err != nil {
		return 0, err
	}
	// The first launch warms up, and keeps the device busy while the second is enqueued.
	err = cmp.Or(graph.Launch(t.stream), t.start.Record(t.stream), graph.Launch(t.stream), t.stop.Record(t.stream),
		t.stop.Synchronize(), graph.Close())
	if err != nil {
		return 0, err
	}
	return t.start.Elapsed(t.stop)
}
