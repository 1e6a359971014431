package cpu

import (
	"fmt"
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

const floatBytes = 4

// tensor is where a value lives. Arena addresses are known only during a run.
type tensor struct {
	home   *[]float32
	buffer *engine.Buffer // nil if the tensor is all of home
	length int
}

func (t tensor) data() []float32 {
	if t.buffer == nil {
		return *t.home
	}
	return (*t.home)[t.buffer.Offset/floatBytes:][:t.length]
}

// overlaps needs the arena's buffers to have been placed.
func (t tensor) overlaps(other tensor) bool {
	a, b := t.buffer, other.buffer
	return t.home == other.home && (a == nil || a.Offset < b.Offset+b.Bytes && b.Offset < a.Offset+a.Bytes)
}

func (p *program) tensor(v *engine.Value) tensor {
	if variable := v.Variable(); variable != nil {
		return p.variable(variable)
	}
	return tensor{&p.arena, p.plan.Buffer(v), v.Shape.Len()}
}

func (p *program) variable(variable *engine.Variable) tensor {
	if variable.Fill != nil {
		p.deferred[variable] = true
	}
	return tensor{home: &variable.Data}
}

// grow makes memory hold at least n elements, dropping its contents if it must move.
func grow(memory *[]float32, n int) {
	const large = 16 << 20
	if len(*memory) >= n {
		return
	}
	if len(*memory) > 0 {
		// Pictures of mixed sizes would otherwise move it again and again. Pages
		// that are never touched cost nothing.
		n += n / 4
	}
	if len(*memory) > large {
		// Without this the old and the new block would be resident together.
		*memory = nil
		debug.FreeOSMemory()
	}
	*memory = allocate(n)
}

func allocate(n int) []float32 {
	memory := kernel.Aligned(n)
	useHugePages(memory)
	return memory
}

func usableMemory() (int, error) {
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return 0, fmt.Errorf("find the size of memory: %w", err)
	}
	return int(min(limit/4*3, math.MaxInt)), nil
}
