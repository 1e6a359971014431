package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"frost/engine"
	"frost/model"
	"frost/train/dataset"
	"frost/train/runfolder"
)

// loop runs a trainer's iterations.
type loop struct {
	*trainer
	program              engine.Program
	log                  *runfolder.Log
	sampler              *dataset.Sampler
	translator           *model.Translator
	feeds                [2]*engine.Feed // steps take turns, so that one fills while the other runs
	rates                [2]float64      // the learning rate in each feed
	spent                time.Duration   // when the last step ended
	first, saved, looked mark            // this sitting's start, the newest checkpoint, and the last look at the previews
	shown                int             // units of the progress bar
	health               Health
}

// mark is a point in a run.
type mark struct {
	step  int
	spent time.Duration
}

func newLoop(t *trainer, program engine.Program, log *runfolder.Log) *loop {
	return &loop{
		trainer: t, program: program, log: log, health: healthy,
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
	of := ""
	if e.steps > 0 {
		of = fmt.Sprint(" of ", e.steps)
	}
	return fmt.Sprintf("stopped and saved after step %d%s; add --resume to the command to go on", e.step, of)
}

func (l *loop) run(ctx context.Context) error {
	defer l.translator.Close()
	if err := l.begin(ctx); err != nil {
		return err
	}
	if err := l.resumeValidation(ctx); err != nil {
		return err
	}
	// A cancelled iteration could be half applied, so none is ever cancelled.
	steady := context.WithoutCancel(ctx)
	loadErr := l.load(l.step)
	for !l.finished() && loadErr == nil && ctx.Err() == nil {
		next, loaded := l.step+1, make(chan error, 1)
		go func() { loaded <- l.load(next) }()
		err := l.iterate(steady)
		if loadErr = <-loaded; err != nil {
			return err
		}
		if err := l.validate(ctx); err != nil {
			return cmp.Or(err, l.save()) // the steps so far are sound
		}
		if err := l.publish(steady); err != nil {
			return err
		}
	}
	if err := errors.Join(loadErr, l.save()); err != nil || l.finished() && !l.validationDue() {
		return err
	}
	return interrupted{l.step, l.schedule.steps(), ctx.Err()}
}

func (l *loop) begin(ctx context.Context) error {
	if err := l.announce(ctx); err != nil {
		return err
	}
	l.spent = l.clock.spent()
	l.first = mark{l.step, l.spent}
	l.saved, l.looked = l.first, l.first
	var total int
	l.shown, total = l.units()
	l.Progress.Begin("train", total-l.shown)
	return nil
}

// finished reports whether the budget has no room for another step.
func (l *loop) finished() bool {
	return l.step > 0 && l.schedule.fraction(l.step, l.spent+l.pace()) == 1
}

// load fills a step's feed and sends it on its way to the device.
func (l *loop) load(step int) error {
	if step > 0 && step == l.schedule.steps() {
		return nil
	}
	batch, err := l.sampler.Batch(step)
	if err != nil {
		return err
	}
	feed := l.feeds[step%2]
	l.rates[step%2] = l.schedule.rate(step, l.clock.spent())
	l.iteration.setBatch(feed, batch)
	l.iteration.SetStep(feed, step, l.rates[step%2])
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
	entry := runfolder.Entry{Step: l.step + 1, Took: time.Since(started), Rate: l.rates[l.step%2], Losses: l.iteration.Losses(feed)}
	l.step, l.spent = l.step+1, l.clock.spent()
	l.report(entry.Losses)
	return l.log.Append(entry)
}

func (l *loop) diverged(step int) error {
	kept := "nothing had been saved yet: start again with --overwrite"
	if l.saved.step > 0 {
		kept = fmt.Sprintf("the checkpoint and model of step %d are kept: go on with --resume", l.saved.step)
	}
	return fmt.Errorf("%s: step %d gave NaN or infinite values; %s and a lower learning_rate", l.config.OutputDir, step, kept)
}

// publish writes what is due after a step. The last step is saved by run.
func (l *loop) publish(ctx context.Context) error {
	if err := l.look(ctx); err != nil {
		return err
	}
	every := l.config.CheckpointSeconds
	overdue := every > 0 && (l.spent-l.saved.spent).Seconds() >= every
	if (overdue || l.step%l.config.CheckpointSteps == 0) && !l.finished() {
		return l.save()
	}
	return nil
}

// save writes the checkpoint before the model, which a resumed run can make again.
func (l *loop) save() error {
	if l.step == 0 {
		return nil
	}
	if err := l.guard(); err != nil {
		return err
	}
	if err := errors.Join(l.log.Sync(), l.Backend.Fetch(slices.Collect(maps.Values(l.iteration.state))...)); err != nil {
		return err
	}
	if l.saved.step < l.step {
		if err := l.folder.ForgetScores(); err != nil {
			return err
		}
		if err := l.writeCheckpoint(); errors.Is(err, errNotFinite) {
			return l.diverged(l.step)
		} else if err != nil {
			return err
		}
		l.saved = mark{l.step, l.clock.spent()}
	}
	if err := l.model.Save(l.folder.ModelPath()); err != nil {
		return err
	}
	return l.folder.Prune(l.config.KeepCheckpoints, l.best().Step)
}
