package main

import (
	"context"
	"os"
	"path/filepath"

	"frost/bench/workload"
	"frost/model/vision/standin"
)

func turboTraining(name string, side int) row {
	return row{name: name, kind: workload.TurboTraining, Shape: workload.Shape{Batch: 1, Rows: side, Columns: side}}
}

// prepareJudges writes seeded weights for CLIP and LPIPS, unless they are there.
func (o options) prepareJudges(job *workload.Job) error {
	if job.Home = filepath.Join(o.dir, "inputs", "judges"); isFolder(job.Home) {
		return nil
	}
	partial := job.Home + ".partial"
	if err := standin.Write(partial, standin.Full()); err != nil {
		return err
	}
	return os.Rename(partial, job.Home)
}

// checkTurboTraining compares the first iteration's losses, of which the later
// ones depend on the earlier updates' gradients. An iteration takes minutes, so
// PyTorch's timed run serves as the truth where it can.
func (o options) checkTurboTraining(ctx context.Context, l line) ([]finding, error) {
	var want workload.Tensors
	var err error
	if e := l.entries[torchEager]; e.finished() && l.precision == fp32 {
		want, err = readResults(e.job)
	} else {
		want, err = o.inspect(ctx, l, torchEager, fp32)
	}
	if err != nil {
		return nil, err
	}
	return l.compareEach(want, comparison.losses)
}
