package study

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"frost/model"
	"frost/train"
	"frost/train/eval"
	"frost/train/runfolder"
	"frost/train/study/report"
	"frost/train/study/results"
)

// Options say how to carry out a study.
type Options struct {
	// Train serves every run. Its Guard is also asked before the study writes anything of its own.
	Train  train.Options
	Scorer *eval.Scorer
}

// session is a study in progress.
type session struct {
	*Study
	Options
	pending []*trial
}

// Run says what the study needs, and then trains and scores each run that is
// not finished, rewriting the report after each. A run that fails does not stop
// the others. The results are nil only if no report was written.
func (s *Study) Run(ctx context.Context, options Options) (*results.Study, error) {
	lock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	n := &session{Study: s, Options: options}
	estimate, err := n.survey(ctx)
	if err != nil {
		return nil, err
	}
	n.say("%s", estimate)
	if err := n.diagnoseMasks(ctx); err != nil {
		return nil, err
	}
	all, err := n.publish()
	for i := 0; i < len(n.pending) && err == nil; i++ {
		n.say("run %d of %d: %s", i+1, len(n.pending), n.pending[i])
		if err = n.attempt(ctx, n.pending[i]); err == nil {
			all, err = n.publish()
		}
	}
	return all, cmp.Or(err, n.failure())
}

func (s *Study) lock() (*flock.Flock, error) {
	isStudy := isFile(filepath.Join(s.Dir, report.MarkerName))
	for _, name := range []string{report.PageName, report.CSVName, report.JSONName} {
		if !isStudy && isFile(filepath.Join(s.Dir, name)) {
			return nil, fmt.Errorf("%s has a %s that is not a study's; choose another folder with -o", s.Dir, name)
		}
	}
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("make the study's folder: %w; choose another with -o", err)
	}
	lock := flock.New(filepath.Join(s.Dir, ".lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the study's folder: %w; choose another with -o", err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another study; stop that one, or choose another folder with -o", s.Dir)
	}
	return lock, nil
}

func (n *session) say(format string, args ...any) { n.Train.Progress.Say(fmt.Sprintf(format, args...)) }

func (n *session) guard() error {
	if n.Train.Guard == nil {
		return nil
	}
	return n.Train.Guard()
}

func (n *session) writeJSON(path string, value any) error {
	if err := n.guard(); err != nil {
		return err
	}
	return eval.WriteJSON(path, value)
}

// attempt returns only the errors that end the whole study.
func (n *session) attempt(ctx context.Context, t *trial) error {
	err := n.train(ctx, t)
	if err == nil {
		err = n.score(ctx, t)
	}
	switch {
	case err == nil:
		t.finish()
	case ctx.Err() != nil:
		return fmt.Errorf("the study stopped during %s; the same command goes on from there: %w", t, ctx.Err())
	default:
		t.Status, t.Error = results.Failed, err.Error()
		n.say("%s failed: %v", t, err)
	}
	return nil
}

func (n *session) train(ctx context.Context, t *trial) error {
	if t.stamp.Trained {
		return nil
	}
	options := n.Train
	if options.Mode = runfolder.Overwrite; isFile(t.path(logName)) {
		options.Mode = runfolder.Resume
	}
	if _, err := train.Run(ctx, t.config, options); err != nil {
		return err
	}
	t.stamp = stamp{Trained: true, Device: fmt.Sprint(options.Backend.Describe())}
	return n.writeJSON(t.path(stampName), t.stamp)
}

func (n *session) score(ctx context.Context, t *trial) error {
	trained, err := model.Open(t.path(model.FileName))
	if err != nil {
		return err
	}
	job, err := n.job(t, trained, t.path(samplesDir))
	if err != nil {
		return err
	}
	started := time.Now()
	metrics, err := n.Scorer.Model(ctx, job)
	if err != nil {
		return err
	}
	metrics.Dataset, metrics.Method, metrics.Seed, metrics.Checkpoint = t.group.Name, t.method.Name, t.Seed, model.FileName
	t.stamp.Scoring, t.stamp.EvalSeconds, t.stamp.Metrics = t.scoring, time.Since(started).Seconds(), metrics
	return cmp.Or(n.writeJSON(t.path(eval.FileName), metrics), n.writeJSON(t.path(stampName), t.stamp))
}

func (n *session) job(t *trial, m *model.Model, samples string) (eval.Job, error) {
	size, err := model.ParseSize(t.config.EvalSize())
	return eval.Job{Model: m, Backend: n.Train.Backend, Layout: t.group.layout, Size: size, Limit: n.Limit, SampleDir: samples}, err
}

func (n *session) publish() (*results.Study, error) {
	all := &results.Study{Limit: n.Limit, Missing: n.Scorer.Missing()}
	for _, g := range n.groups {
		all.Datasets = append(all.Datasets, &g.Dataset)
	}
	all.Summarise()
	if err := n.guard(); err != nil {
		return nil, err
	}
	if err := report.Write(n.Dir, all); err != nil {
		return nil, err
	}
	return all, nil
}

func (n *session) failure() error {
	failed := slices.DeleteFunc(slices.Clone(n.pending), func(t *trial) bool { return t.Status != results.Failed })
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("%d of the study's runs failed, and the report has the rest; the first was %s: %s", len(failed), failed[0], failed[0].Error)
}
