package train

import (
	"context"
	"errors"
	"time"

	"frost/model"
	"frost/train/config"
	"frost/train/dataset"
)

// Cost is about what a run will take.
type Cost struct {
	Bytes int64
	// Model is the untrained model, which translates as fast as the trained one will.
	Model *model.Model

	schedule schedule
	pace     time.Duration
}

// Left is the training time that remains after so many steps, which took so long.
func (c Cost) Left(steps int, spent time.Duration) time.Duration {
	return c.schedule.left(steps, spent, c.pace)
}

// Layout finds and checks a config's folders of pictures.
func Layout(c *config.Config) (dataset.Layout, error) {
	_, err := dataOptions(c)
	return layoutOf(c), err
}

// Measure does all that a run does before its first step, and times that step. It writes no run folder.
func Measure(ctx context.Context, c *config.Config, options Options) (cost Cost, err error) {
	data, err := dataOptions(c)
	if err != nil {
		return cost, err
	}
	t := &trainer{Options: Options{Backend: options.Backend, Progress: options.Progress}, config: c, clock: startClock(nil)}
	if t.data, err = dataset.Open(ctx, data, t.Progress); err != nil {
		return cost, err
	}
	if err := t.prepare(ctx); err != nil {
		return cost, err
	}
	program, err := t.compile()
	if err != nil {
		return cost, err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	l := newLoop(t, program, nil)
	defer l.translator.Close()
	pace, err := l.rehearse(ctx)
	return Cost{t.diskBytes(), t.model, t.schedule, pace}, err
}

// diskBytes counts the checkpoints that are kept, and a model no larger than the weights that train.
func (t *trainer) diskBytes() int64 {
	const floatBytes = 4
	var state, weights int64
	for _, variable := range t.iteration.state {
		state += int64(len(variable.Data))
	}
	for _, variable := range t.recipe.Params().Variables() {
		weights += int64(len(variable.Data))
	}
	kept := t.config.KeepCheckpoints
	if steps := t.schedule.steps(); steps > 0 {
		kept = min(kept, (steps+t.config.CheckpointSteps-1)/t.config.CheckpointSteps)
	}
	return floatBytes * (int64(kept)*state + weights)
}
