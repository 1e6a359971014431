//go:build gpu

package gpu

import (
	"fmt"

	"gorgonia.org/cu"

	"frost/engine"
)

// Steps that share memory wait for one another, so unless the program is serial
// the arena spends some on letting them overlap.
const (
	// A buffer of up to lingerBytes is left alone for lingerSteps after its last use.
	lingerBytes, lingerSteps = 8 << 20, 48
	// Training reuses nothing if that takes at most spreadBytes, and one
	// spreadShare of what is free.
	spreadBytes, spreadShare = 4 << 30, 3
)

// place lays out the arena.
func (l *lowering) place() error {
	serial := l.backend.options.Serial
	l.timeBuffers()
	total := 0
	for _, buffer := range l.buffers {
		total += aligned(buffer.Bytes)
		if !serial && buffer.Bytes <= lingerBytes {
			buffer.Last += lingerSteps
		}
	}
	free, _, err := cu.MemInfo()
	if serial || len(l.updated) == 0 || total > min(spreadBytes, (int(free)+l.backend.arena.bytes)/spreadShare) {
		l.arenaBytes = l.plan.Place()
		return err
	}
	for _, buffer := range l.buffers {
		buffer.Offset = l.arenaBytes
		l.arenaBytes += aligned(buffer.Bytes)
	}
	return err
}

// timeBuffers makes each buffer hold from the first step that uses it to the
// last. After fusion those are no longer the plan's turns, and some have none.
func (l *lowering) timeBuffers() {
	used := map[*engine.Buffer]bool{}
	for i, s := range l.steps {
		for _, a := range s.accesses {
			if !used[a.part] {
				if a.block == &l.backend.arena && !a.writes {
					panic(fmt.Sprintf("gpu: step %d reads memory that nothing has written", i))
				}
				a.part.First, used[a.part] = i, true
			}
			a.part.Last = i
		}
	}
	for _, buffer := range l.buffers {
		if !used[buffer] {
			buffer.Bytes = 0
		}
	}
}
