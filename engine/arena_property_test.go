package engine_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"frost/engine"
)

// lowestFreeOffset is the rule of Place, by trying every offset against every buffer.
func lowestFreeOffset(b *engine.Buffer, placed []*engine.Buffer) (offset int) {
	collides := func(other *engine.Buffer) bool {
		return b.First <= other.Last && other.First <= b.Last && offset < other.Offset+other.Bytes && other.Offset < offset+b.Bytes
	}
	for slices.ContainsFunc(placed, collides) {
		offset += engine.Alignment
	}
	return offset
}

func TestPlaceAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		plan, steps, longest := &engine.Plan{}, 1+random.IntN(70), 1+random.IntN(70)
		buffers := make([]*engine.Buffer, 1+random.IntN(60))
		for i := range buffers {
			// Half fill their slots exactly, so that gaps of just the right size come up.
			buffers[i] = plan.Scratch(random.IntN(steps), (1+random.IntN(8))*engine.Alignment-random.IntN(2)*random.IntN(engine.Alignment))
			buffers[i].Last += random.IntN(longest)
		}
		size, end := plan.Place(), 0
		slices.SortStableFunc(buffers, func(a, b *engine.Buffer) int { return cmp.Compare(b.Bytes, a.Bytes) })
		for i, b := range buffers {
			if want := lowestFreeOffset(b, buffers[:i]); b.Offset != want {
				t.Fatalf("seed %d: %+v belongs at %d", seed, *b, want)
			}
			end = max(end, b.Offset+b.Bytes)
		}
		if size < end || size >= end+engine.Alignment {
			t.Fatalf("seed %d: the arena has %d bytes for buffers that end at %d", seed, size, end)
		}
	}
}
