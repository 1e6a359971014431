//go:build gpu

package gpu

import (
	"math/big"
	"slices"

	"gorgonia.org/cu"

	"frost/gpu/internal/nvidia"
)

// step is one piece of work for the stream, with the memory that it touches.
type step struct {
	enqueue  func() error
	accesses []access
	// method is the library's plan, if the step uses one. Each runs once before
	// capture, so that its set-up happens outside. Such steps write only the arena.
	method any
}

type access struct {
	tensor
	writes bool
}

func (s *step) uses(writes bool, tensors ...tensor) {
	for _, t := range tensors {
		if t.exists() {
			s.accesses = append(s.accesses, access{t, writes})
		}
	}
}

func (a access) conflicts(b access) bool {
	return a.block == b.block && (a.writes || b.writes) &&
		a.part.Offset < b.part.Offset+b.part.Bytes && b.part.Offset < a.part.Offset+a.part.Bytes
}

func (s *step) conflicts(other *step) bool {
	return slices.ContainsFunc(s.accesses, func(a access) bool { return slices.ContainsFunc(other.accesses, a.conflicts) })
}

// prerequisites returns, for each step, the fewest earlier ones to wait for so
// that the result is that of running them all in order. All follow the first,
// which gives the graph one root.
func prerequisites(steps []*step) [][]int {
	direct := make([][]int, len(steps))
	ancestors := make([]big.Int, len(steps)) // sets of steps, one bit each
	for i, s := range steps {
		known := &ancestors[i]
		for j := i - 1; j >= 0; j-- {
			if known.Bit(j) == 0 && (j == 0 || s.conflicts(steps[j])) {
				direct[i] = append(direct[i], j)
				known.SetBit(known.Or(known, &ancestors[j]), j, 1)
			}
		}
	}
	return direct
}

func enqueueInOrder(steps []*step) error {
	for _, s := range steps {
		if err := s.enqueue(); err != nil {
			return err
		}
	}
	return nil
}

// enqueueBranched captures the steps so that independent ones may overlap. At
// batch 1 a single convolution cannot fill a large GPU, but a training
// iteration has several chains, and weight gradients are on none of them.
func enqueueBranched(steps []*step, stream cu.Stream) error {
	// Finding prerequisites is quadratic, so the branches join this often.
	const span = 2048
	for part := range slices.Chunk(steps, span) {
		if err := branchAndJoin(part, stream); err != nil {
			return err
		}
	}
	return nil
}

func branchAndJoin(steps []*step, stream cu.Stream) error {
	tails := make([][]nvidia.Node, len(steps))
	awaited := make([]bool, len(steps))
	follow := func(earlier []int) error {
		if len(earlier) == 0 {
			return nil // the first step follows what is already captured
		}
		var nodes []nvidia.Node
		for _, j := range earlier {
			nodes, awaited[j] = append(nodes, tails[j]...), true
		}
		return nvidia.Follow(stream, nodes)
	}
	for i, earlier := range prerequisites(steps) {
		err := follow(earlier)
		if err == nil {
			err = steps[i].enqueue()
		}
		if err == nil {
			tails[i], err = nvidia.Tail(stream)
		}
		if err != nil {
			return err
		}
	}
	var last []int
	for i := range steps {
		if !awaited[i] {
			last = append(last, i)
		}
	}
	return follow(last)
}
