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

// transfer moves feeds. The first Preload adds a second stage, so that one
// fills while the other's run computes.
type transfer struct {
	inputs, outputs port
	results         pinned

	mu     sync.Mutex
	stages []*stage
}

func (t *transfer) bytes() int { return 3*t.inputs.size + t.outputs.size }

func (t *transfer) allocate() error {
	err := cmp.Or(t.inputs.allocate(t.inputs.size), t.outputs.allocate(t.outputs.size), t.results.allocate(t.outputs.size))
	if err != nil || t.inputs.size == 0 {
		return err
	}
	return t.addStage()
}

func (t *transfer) addStage() (err error) {
	s := &stage{}
	if s.arrived, err = cu.MakeEvent(cu.DisableTiming); err != nil {
		return err
	}
	if err := cmp.Or(s.device.allocate(t.inputs.size), s.host.allocate(t.inputs.size)); err != nil {
		_ = s.free()
		return err
	}
	t.stages = append(t.stages, s)
	return nil
}

func (s *stage) free() error {
	return cmp.Or(s.arrived.Synchronize(), cu.DestroyEvent(&s.arrived), s.device.free(), s.host.free())
}

func (t *transfer) free() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := cmp.Or(t.inputs.free(), t.outputs.free(), t.results.free())
	for _, s := range t.stages {
		err = cmp.Or(err, s.free())
	}
	t.stages = nil
	return err
}

// stageFor returns the stage that holds feed, else an empty one, else one that
// waits for another run. It passes over that of the run in progress.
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
	if len(t.stages) == 0 {
		return // there are no inputs, or the program is closed
	}
	_ = b.onDevice(func() error {
		if len(t.stages) == 1 {
			if err := t.addStage(); err != nil {
				return err
			}
		}
		return t.fill(t.stageFor(feed), feed, b.uploads)
	})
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
