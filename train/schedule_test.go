package train

import (
	"math"
	"testing"

	"frost/engine"
	"frost/train/config"
)

func TestSchedule(t *testing.T) {
	epochs, batches, steps, constant := config.Standard(), config.Standard(), config.Standard(), config.Standard()
	batches.BatchSize = 3
	steps.MaxSteps, steps.MaxEpochs = 10, 0
	constant.Schedule = config.ScheduleConstant
	for _, c := range []struct {
		config *config.Config
		steps  int
		shares map[int]float64 // of the learning rate, by step
	}{
		{&epochs, 2000, map[int]float64{0: 1, 999: 1, 1000: 100.0 / 101, 1009: 100.0 / 101, 1010: 99.0 / 101, 1999: 1.0 / 101}},
		{&batches, 667, map[int]float64{333: 1, 334: 100.0 / 101, 666: 1.0 / 101}},
		{&steps, 10, map[int]float64{4: 1, 5: 5.0 / 6, 9: 1.0 / 6}},
		{&constant, 2000, map[int]float64{1999: 1}},
	} {
		s := schedule{c.config, 10}
		if s.steps() != c.steps {
			t.Errorf("got %d steps, want %d", s.steps(), c.steps)
		}
		for step, share := range c.shares {
			if got := s.rate(step, 0); math.Abs(got-2e-4*share) > 1e-15 {
				t.Errorf("step %d of %d has rate %v, want %v", step, c.steps, got, 2e-4*share)
			}
		}
	}
}

func TestPoolFillsThenSwapsHalfTheTime(t *testing.T) {
	const size, batch, steps = 5, 2, 1000
	swaps := map[float32]int{}
	choices := make([]float32, 2*batch)
	for seen := range batch * steps {
		pool{name: "pool", size: size}.choose(choices, 1, seen/batch)
		take, store := choices[2*(seen%batch)], choices[2*(seen%batch)+1]
		if seen < size && (take != engine.Keep || int(store) != seen) || seen >= size && take != store {
			t.Fatalf("image %d takes slot %v and fills slot %v", seen, take, store)
		}
		swaps[take]++
	}
	for slot := range size {
		if n := swaps[float32(slot)]; n < 150 || n > 250 {
			t.Errorf("slot %d was swapped %d times, want about 200", slot, n)
		}
	}
}
