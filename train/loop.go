package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"frost/engine"
	"frost/model"
	"frost/train/dataset"
	"frost/train/runfolder"
)

// loop runs a trainer's iterations.
type loop struct {
	*trainer
	program    engine.Program
	log        *runfolder.Log
	sampler    *dataset.Sampler
	translator *model.Translator
	feeds      [2]*engine.Feed // steps take turns, so that one fills while the other runs
	saved      int             // the step of the newest checkpoint
}

func newLoop(t *trainer, program engine.Program, log *runfolder.Log) *loop {
	return &loop{
		trainer: t, program: program, log: log, saved: t.step,
		sampler:    t.data.Sampler(t.config.Seed, t.config.Pairs()),
		translator: model.NewTranslator(t.model, t.Backend),
		feeds:      [2]*engine.Feed{engine.NewFeed(t.iteration.Graphs...), engine.NewFeed(t.iteration.Graphs...)},
	}
}

// interrupted reports a run that stopped on request and can be resumed.
type interrupted struct {
	step, steps int
	cause       error
}

func (e interrupted) Unwrap() error { return e.cause }

func (e interrupted) Error() string {
	return fmt.Sprintf("stopped and saved after step %d of %d; add --resume to the command to go on", e.step, e.steps)
}

func (l *loop) run(ctx context.Context) error {
	defer l.translator.Close()
	steps := l.schedule.steps()
	l.Progress.Say(fmt.Sprintf("training %s for %d steps on %s, into %s", l.config.Name(), steps, l.Backend.Describe(), l.config.OutputDir))
	l.Progress.Begin("train", steps-l.step)
	// A cancelled iteration could be half applied, so none is ever cancelled.
	steady := context.WithoutCancel(ctx)
	loadErr := l.load(l.step)
	for l.step < steps && loadErr == nil && ctx.Err() == nil {
		next, loaded := l.step+1, make(chan error, 1)
		go func() { loaded <- l.load(next) }()
		err := l.iterate(steady)
		if loadErr = <-loaded; err != nil {
			return err
		}
		if err := l.publish(steady); err != nil {
			return err
		}
	}
	if err := errors.Join(loadErr, l.save()); err != nil || l.step == steps {
		return err
	}
	return interrupted{l.step, steps, ctx.Err()}
}

// load fills a step's feed and sends it on its way to the device.
func (l *loop) load(step int) error {
	if step == l.schedule.steps() {
		return nil
	}
	batch, err := l.sampler.Batch(step)
	if err != nil {
		return err
	}
	feed := l.feeds[step%2]
	l.iteration.setBatch(feed, batch)
	l.iteration.SetStep(feed, step, l.schedule.rate(step))
	l.program.Preload(feed)
	return nil
}

func (l *loop) iterate(ctx context.Context) error {
	feed, started := l.feeds[l.step%2], time.Now()
	if err := l.program.Run(ctx, feed); err != nil {
		return err
	}
	if !l.iteration.finite(feed) {
		return l.diverged(l.step + 1)
	}
	entry := runfolder.Entry{Step: l.step + 1, Took: time.Since(started), Rate: l.schedule.rate(l.step), Losses: l.iteration.Losses(feed)}
	l.step++
	l.Progress.Advance(summarise(entry.Losses))
	return l.log.Append(entry)
}

func (l *loop) diverged(step int) error {
	kept := "nothing had been saved yet: start again with --overwrite"
	if l.saved > 0 {
		kept = fmt.Sprintf("the checkpoint and model of step %d are kept: go on with --resume", l.saved)
	}
	return fmt.Errorf("%s: step %d gave NaN or infinite values; %s and a lower learning_rate", l.config.OutputDir, step, kept)
}

// summarise adds the main losses over both domains. More would not fit beside
// a progress bar in 80 columns.
func summarise(losses map[string]float32) string {
	var parts []string
	for _, kind := range []string{"gan", "cycle", "disc"} {
		if loss, ok := losses[lossName(kind, 0)]; ok {
			parts = append(parts, fmt.Sprintf("%s %.2f", kind, loss+losses[lossName(kind, 1)]))
		}
	}
	return strings.Join(parts, " ")
}

// publish writes what is due after a step. The last step is saved by run.
func (l *loop) publish(ctx context.Context) error {
	last := l.step == l.schedule.steps()
	if every := l.config.SampleSteps; every > 0 && (l.step%every == 0 || last) {
		if err := l.writeSamples(ctx); err != nil {
			return err
		}
	}
	if l.step%l.config.CheckpointSteps == 0 && !last {
		return l.save()
	}
	return nil
}

// save writes the checkpoint before the model, which a resumed run can make again.
func (l *loop) save() error {
	if l.step == 0 {
		return nil
	}
	if err := errors.Join(l.log.Sync(), l.Backend.Fetch(slices.Collect(maps.Values(l.iteration.state))...)); err != nil {
		return err
	}
	if l.saved < l.step {
		if err := l.writeCheckpoint(); errors.Is(err, errNotFinite) {
			return l.diverged(l.step)
		} else if err != nil {
			return err
		}
		l.saved = l.step
	}
	if err := l.model.Save(l.folder.ModelPath()); err != nil {
		return err
	}
	return l.folder.Prune(l.config.KeepCheckpoints)
}
