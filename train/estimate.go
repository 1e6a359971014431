package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"frost/engine"
	"frost/internal/hub"
	"frost/train/config"
)

// fewestTimedSteps is the least budget that is worth rehearsing for.
const fewestTimedSteps = 50

// ownBytes is what a run takes beside its networks: code, pictures and garbage.
const ownBytes = 64e6

// announce states the run's budget, and the memory and time that it expects.
func (l *loop) announce(ctx context.Context) error {
	var budget []string
	if steps := l.schedule.steps(); steps > 0 {
		budget = append(budget, fmt.Sprint(steps, " steps"))
	}
	if l.schedule.limit() > 0 {
		budget = append(budget, l.schedule.limit().String())
	}
	l.Progress.Say(fmt.Sprintf("training %s for %s on %s, into %s", l.config.Name(), strings.Join(budget, " or "), l.Backend.Describe(), l.config.OutputDir))
	expected := "expect about " + hub.Size(int64(l.program.TotalBytes())+ownBytes) + " of memory"
	pace, err := l.expectedPace(ctx)
	excused := l.clock.excuse(l.schedule.limit())
	if pace > 0 {
		left := l.schedule.left(l.step, l.clock.spent(), pace)
		expected += fmt.Sprintf(", and %s for %d steps", left.Round(time.Second), left/pace)
	}
	l.Progress.Say(expected)
	if excused >= time.Second {
		l.Progress.Say(fmt.Sprintf("getting ready took long, so the run ends %s late to leave time for training", excused.Round(time.Second)))
	}
	return err
}

// expectedPace is the time of a step so far, or else of a rehearsal, or else 0.
func (l *loop) expectedPace(ctx context.Context) (time.Duration, error) {
	if l.step > 0 {
		return l.log.Earlier / time.Duration(l.step), nil
	}
	if steps := l.schedule.steps(); steps > 0 && steps < fewestTimedSteps {
		return 0, nil
	}
	defer l.snapshot()()
	return l.rehearse(ctx)
}

// rehearse times the first step at a learning rate of 0. The first tries also
// pack weights, touch fresh memory and wake the cores, so quick steps get many.
func (l *loop) rehearse(ctx context.Context) (time.Duration, error) {
	const mostTries, enough = 20, 2 * time.Second
	if err := l.load(0); err != nil {
		return 0, err
	}
	feed, best, total := l.feeds[0], time.Duration(math.MaxInt64), time.Duration(0)
	for try := 0; try < mostTries && total < enough; try++ {
		l.iteration.SetStep(feed, 0, 0)
		l.program.Preload(feed)
		started := time.Now()
		if err := l.program.Run(ctx, feed); err != nil {
			return 0, err
		}
		took := time.Since(started)
		best, total = min(best, took), total+took
	}
	return best, l.Backend.Fetch(slices.Collect(maps.Values(l.iteration.state))...)
}

// snapshot returns a function that undoes a rehearsal. It copies little: the
// weights do not move, and nearly all else starts at zero.
func (l *loop) snapshot() (undo func()) {
	weights, copies := l.recipe.Params().Variables(), map[*engine.Variable][]float32{}
	for _, variable := range l.iteration.state {
		if !slices.Contains(weights, variable) {
			copies[variable] = nil
			if slices.ContainsFunc(variable.Data, func(value float32) bool { return value != 0 }) {
				copies[variable] = slices.Clone(variable.Data)
			}
		}
	}
	return func() {
		for variable, data := range copies {
			clear(variable.Data[copy(variable.Data, data):])
			variable.Touch()
		}
	}
}

// compile refuses a run that cannot fit, naming the nearest settings that can.
func (t *trainer) compile() (engine.Program, error) {
	program, refusal := t.Backend.Compile(t.iteration.Graphs...)
	if !errors.Is(refusal, engine.ErrMemory) {
		return program, refusal
	}
	if t.turnOnRecomputing() {
		return t.compile()
	}
	for overrides, c := range t.config.Smaller() {
		if t.fits(c) {
			return nil, fmt.Errorf("%w; it fits with --set %s", refusal, strings.Join(overrides, " --set "))
		}
	}
	return nil, fmt.Errorf("%w; no batch or crop is small enough, so train a smaller network, such as model=fast, or use a larger device", refusal)
}

func (t *trainer) fits(c *config.Config) bool {
	program, err := t.Backend.Compile(NewIteration(c, t.recipe).Graphs...)
	return err == nil && program.Close() == nil
}
