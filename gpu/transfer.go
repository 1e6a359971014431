//go:build gpu

package gpu

import (
	"cmp"
	"sync"
	"unsafe"

	"gorgonia.org/cu"

	"frost/engine"
	"frost/gpu/internal/nvidia"
)

// port is a block that holds a program's inputs, or its outputs, side by side,
// so that one copy moves them all.
type port struct {
	block
	size    int
	tensors map[*engine.Value]tensor
}

func (p *port) add(v *engine.Value) tensor {
	if p.tensors == nil {
		p.tensors = map[*engine.Value]tensor{}
	}
	p.tensors[v] = extend(&p.block, &p.size, v.Shape.Len()*floatBytes)
	return p.tensors[v]
}

// pinned is page-locked host memory, which the device copies without the CPU.
type pinned []float32

func (p *pinned) allocate(bytes int) error {
	if bytes == 0 {
		return nil
	}
	memory, err := nvidia.AllocPinned(bytes)
	if err == nil {
		*p = unsafe.Slice((*float32)(memory), bytes/floatBytes)
		clear(*p)
	}
	return err
}

func (p *pinned) free() error {
	memory := *p
	if *p = nil; memory == nil {
		return nil
	}
	return cu.MemFreeHost(unsafe.Pointer(&memory[0]))
}

// stage is a place on the device where inputs wait for their run.
type stage struct {
	host    pinned
	device  block
	arrived cu.Event
	// feed is whose inputs it holds, and taken that their run has begun.
	feed  *engine.Feed
	taken bool
}

// transfer moves feeds. It has two stages, so that one fills while the other's run computes.
type transfer struct {
	inputs, outputs port
	results         pinned

	mu     sync.Mutex
	stages []*stage
}

func (t *transfer) bytes() int { return 3*t.inputs.size + t.outputs.size }

func (t *transfer) allocate() error {
	err := cmp.Or(t.inputs.allocate(t.inputs.size), t.outputs.allocate(t.outputs.size), t.results.allocate(t.outputs.size))
	for err == nil && t.inputs.size > 0 && len(t.stages) < 2 {
		s := &stage{}
		if s.arrived, err = cu.MakeEvent(cu.DisableTiming); err == nil {
			t.stages = append(t.stages, s)
			err = cmp.Or(s.device.allocate(t.inputs.size), s.host.allocate(t.inputs.size))
		}
	}
	return err
}

func (t *transfer) free() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := cmp.Or(t.inputs.free(), t.outputs.free(), t.results.free())
	for _, s := range t.stages {
		err = cmp.Or(err, s.arrived.Synchronize(), cu.DestroyEvent(&s.arrived), s.device.free(), s.host.free())
	}
	t.stages = nil
	return err
}

// stageFor returns the stage that holds feed, else an empty one, else one that
// waits for another run. Only one run is in progress, so one is not taken.
func (t *transfer) stageFor(feed *engine.Feed) *stage {
	var best *stage
	for _, s := range t.stages {
		if !s.taken && (best == nil || s.feed == feed || s.feed == nil && best.feed != feed) {
			best = s
		}
	}
	return best
}

// fill starts moving the feed's inputs to a stage.
func (t *transfer) fill(s *stage, feed *engine.Feed, uploads cu.Stream) error {
	s.feed = nil
	if err := s.arrived.Synchronize(); err != nil {
		return err
	}
	for v, part := range t.inputs.tensors {
		copy(s.host[part.part.Offset/floatBytes:], feed.Of(v))
	}
	err := cmp.Or(cu.MemcpyHtoDAsync(s.device.address, unsafe.Pointer(&s.host[0]), int64(t.inputs.size), uploads), s.arrived.Record(uploads))
	if err == nil {
		s.feed = feed
	}
	return err
}

func (t *transfer) preload(feed *engine.Feed, b *Backend) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.stageFor(feed); s != nil {
		_ = b.onDevice(func() error { return t.fill(s, feed, b.uploads) })
	}
}

// send puts the feed's inputs where the graph reads them.
func (t *transfer) send(feed *engine.Feed, stream, uploads cu.Stream) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.stageFor(feed)
	if s == nil {
		return nil // there are no inputs
	}
	if s.feed != feed {
		if err := t.fill(s, feed, uploads); err != nil {
			return err
		}
	}
	s.taken = true
	return cmp.Or(stream.Wait(s.arrived, 0), cu.MemcpyDtoDAsync(t.inputs.address, s.device.address, int64(t.inputs.size), stream))
}

// receive waits for the run and fills the feed's outputs.
func (t *transfer) receive(feed *engine.Feed, stream cu.Stream) error {
	if err := download(t.results, t.outputs.address, stream); err != nil {
		return err
	}
	for v, part := range t.outputs.tensors {
		copy(feed.Of(v), t.results[part.part.Offset/floatBytes:])
	}
	return nil
}

// forget frees the stage of a run that is over, even one that never started.
func (t *transfer) forget(feed *engine.Feed) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.stages {
		if s.feed == feed {
			s.feed, s.taken = nil, false
		}
	}
}
