package study

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"frost/internal/hub"
	"frost/model"
	"frost/train"
	"frost/train/eval"
	"frost/train/study/report"
)

const (
	// probePictures of each domain are scored to time an evaluation.
	probePictures = 3
	// quickProbe is the longest first try that is worth a second, with the programs compiled.
	quickProbe = 10 * time.Second
)

// Estimate is about what the rest of a study will take.
type Estimate struct {
	Runs         int     `json:"runs"`
	Finished     int     `json:"finished"`
	TrainSeconds float64 `json:"train_seconds"`
	EvalSeconds  float64 `json:"eval_seconds"`
	Bytes        int64   `json:"bytes"`
	// Pending lists the folders of the runs to do.
	Pending []string `json:"pending"`
}

func (e Estimate) String() string {
	if e.Finished == e.Runs {
		return fmt.Sprintf("runs finished: %d of %d", e.Finished, e.Runs)
	}
	return fmt.Sprintf("runs finished: %d of %d; the rest needs about %s of training, %s of scoring and %s of disk",
		e.Finished, e.Runs, report.Duration(e.TrainSeconds), report.Duration(e.EvalSeconds), hub.Size(e.Bytes))
}

// Estimate times a step and a few translations of each kind of run that is
// not finished. It fetches the weights that those need, and writes nothing in the study's folder.
func (s *Study) Estimate(ctx context.Context, options Options) (Estimate, error) {
	return (&session{Study: s, Options: options}).survey(ctx)
}

// survey finds the pending runs and their cost. A run that could not start fails here, before any has trained.
func (n *session) survey(ctx context.Context) (Estimate, error) {
	others, err := n.identify(ctx)
	if err != nil {
		return Estimate{}, err
	}
	if others > 0 {
		n.say("%s/%s also holds %d runs of other settings or data, which are kept and not reported", n.Dir, runsDir, others)
	}
	all, networks := n.trials(), n.Scorer.Provenance().Networks
	for _, t := range all {
		if t.isScored(networks) {
			t.finish()
		} else {
			n.pending = append(n.pending, t)
		}
	}
	return n.estimate(ctx, Estimate{Runs: len(all), Finished: len(all) - len(n.pending)})
}

// probe is the measured cost of one run.
type probe struct {
	trial       *trial
	training    train.Cost
	evalSeconds float64
	evalBytes   int64
}

func (n *session) estimate(ctx context.Context, e Estimate) (Estimate, error) {
	var probes []probe
	for _, t := range n.pending {
		i := slices.IndexFunc(probes, func(p probe) bool { return t.costsAsMuchAs(p.trial) })
		if i < 0 {
			p, err := n.probe(ctx, t)
			if err != nil {
				return e, fmt.Errorf("%s: %w", t, err)
			}
			i, probes = len(probes), append(probes, p)
		}
		e.add(t, probes[i])
	}
	return e, nil
}

func (e *Estimate) add(t *trial, p probe) {
	e.Pending = append(e.Pending, t.Folder)
	e.EvalSeconds, e.Bytes = e.EvalSeconds+p.evalSeconds, e.Bytes+p.evalBytes
	if !t.stamp.Trained {
		steps, spent := t.logged()
		e.TrainSeconds += p.training.Left(steps, time.Duration(spent*float64(time.Second))).Seconds()
		e.Bytes += p.training.Bytes
	}
}

func (t *trial) costsAsMuchAs(other *trial) bool {
	return t.group == other.group && t.scoring == other.scoring && t.stamp.Trained == other.stamp.Trained &&
		agree(t.config, other.config, func(key string) bool { return isMaskKey(key) || key == "seed" || key == "learning_rate" })
}

func (n *session) probe(ctx context.Context, t *trial) (p probe, err error) {
	defer debug.FreeOSMemory() // a large model's memory is wanted for the next
	n.say("timing %s", t)
	var cost train.Cost
	if t.stamp.Trained {
		cost.Model, err = model.Open(t.path(model.FileName))
	} else {
		cost, err = train.Measure(ctx, t.config, n.Train)
	}
	if err != nil {
		return p, err
	}
	p = probe{trial: t, training: cost}
	p.training.Model = nil
	err = n.probeScoring(ctx, &p, cost.Model)
	return p, err
}

func (n *session) probeScoring(ctx context.Context, p *probe, m *model.Model) error {
	samples, err := os.MkdirTemp("", "frost-study-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(samples)
	job, err := n.job(p.trial, m, samples)
	if err != nil {
		return err
	}
	scale, err := n.shorten(&job)
	for try := 0; try < 2 && err == nil; try++ {
		started := time.Now()
		_, err = n.Scorer.Model(ctx, job)
		took := time.Since(started)
		if p.evalSeconds, p.evalBytes = scale*took.Seconds(), int64(scale*float64(bytesBelow(samples))); took > quickProbe {
			break
		}
	}
	return err
}

// shorten cuts a job down to a few pictures, and returns how many times larger the whole is.
func (n *session) shorten(job *eval.Job) (float64, error) {
	var whole, part int
	for side, dir := range []string{job.Layout.TestA, job.Layout.TestB} {
		pictures, err := eval.List(dir)
		if err != nil {
			return 0, err
		}
		count := len(pictures.Names)
		if n.Limit > 0 {
			count = min(count, n.Limit)
		}
		pictures.Names = pictures.Names[:min(count, probePictures)]
		job.HeldOut[side], whole, part = pictures, whole+count, part+len(pictures.Names)
	}
	job.Layout.TrainA, job.Layout.TrainB = "", "" // no search for copies
	return float64(whole) / float64(part), nil
}

func bytesBelow(dir string) (total int64) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			total += info.Size()
		}
		return nil
	})
	return total
}
