package train

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"frost/model"
	"frost/train/dataset"
	"frost/train/eval"
	"frost/train/runfolder"
)

// validator scores the live model on pictures that are in neither the training nor the test set.
type validator struct {
	scorer *eval.Scorer
	job    eval.Job
	basis  string
}

// openValidator takes its pictures out of the training set, if the run validates.
func (t *trainer) openValidator(ctx context.Context) (err error) {
	c := t.config
	if !c.Validation.On() {
		return nil
	}
	v, network := &validator{}, eval.Inception
	if v.job.HeldOut, err = t.holdOut(); err != nil {
		return err
	}
	if v.job.Size, err = model.ParseSize(c.EvalSize()); err != nil {
		return err
	}
	if strings.HasSuffix(c.Validation.Metric, eval.DINOv2) {
		network = eval.DINOv2
	}
	options := eval.Options{Backend: t.Backend, Networks: []string{network}, Extractors: t.Extractors, CacheDir: c.CacheDir, Progress: barless{t.Progress}}
	if v.scorer, err = eval.Open(ctx, options); err != nil {
		return fmt.Errorf("validation: %w", err)
	}
	basis := sha256.Sum256(fmt.Append(nil, c.Validation.Metric, v.job.Size, v.job.HeldOut[0].Names, v.job.HeldOut[1].Names, v.scorer.Provenance().Networks))
	v.basis, t.validator = fmt.Sprintf("%x", basis[:6]), v
	return nil
}

func (t *trainer) closeValidator() {
	if t.validator != nil {
		t.validator.scorer.Close()
	}
}

// barless leaves the progress bar to training.
type barless struct{ dataset.Progress }

func (barless) Begin(string, int) {}
func (barless) Advance(string)    {}

// best returns the validation whose model is kept, or one of step 0.
func (t *trainer) best() runfolder.Validation {
	for _, v := range slices.Backward(t.validations) {
		if v.Best {
			return v
		}
	}
	return runfolder.Validation{}
}

// resumeValidation does what the last sitting may have been stopped short of.
func (l *loop) resumeValidation(ctx context.Context) (err error) {
	if l.validations, err = l.folder.Validations(l.step); err != nil || l.step == 0 {
		return err
	}
	if l.best().Step == l.step {
		return l.model.Save(l.folder.BestPath())
	}
	return l.validate(ctx)
}

func (l *loop) validationDue() bool {
	done := slices.ContainsFunc(l.validations, func(v runfolder.Validation) bool { return v.Step == l.step })
	return l.validator != nil && !done && (l.step%l.config.Validation.Steps == 0 || l.finished())
}

// validate scores the model if that is due, and saves it if it is the best yet.
// An interruption leaves that to the resumed run.
func (l *loop) validate(ctx context.Context) error {
	if !l.validationDue() {
		return nil
	}
	l.validator.job.Model = l.model
	metrics, err := l.validator.scorer.Model(ctx, l.validator.job)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return fmt.Errorf("validation after step %d: %w", l.step, err)
	}
	v := l.rank(metrics)
	if err := l.guard(); err != nil {
		return err
	}
	l.validations = append(l.validations, v)
	if err := l.folder.WriteValidations(l.validations); err != nil {
		return err
	}
	best := l.best()
	l.Progress.Say(fmt.Sprintf("step %d: %s %.5g on the validation pictures; the best is %.5g, at step %d", v.Step, v.Metric, v.Score, best.Score, best.Step))
	if !v.Best {
		return nil
	}
	return l.saveBest()
}

func (l *loop) rank(metrics *eval.Metrics) runfolder.Validation {
	v := runfolder.Validation{Step: l.step, Metric: l.config.Validation.Metric, Basis: l.validator.basis, A2B: metrics.A2B.ByName(), B2A: metrics.B2A.ByName()}
	v.Score = (v.A2B[v.Metric] + v.B2A[v.Metric]) / float64(len(l.model.Info.Directions))
	best := l.best()
	v.Best = best.Basis != v.Basis || v.Score < best.Score
	return v
}

// saveBest writes the checkpoint first, from which a resumed run can make the model again.
func (l *loop) saveBest() error {
	if err := l.save(); err != nil {
		return err
	}
	if err := l.folder.ForgetBestScores(); err != nil {
		return err
	}
	return l.model.Save(l.folder.BestPath())
}
