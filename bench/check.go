package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"frost/bench/workload"
	"frost/model/weights"
)

// check compares the results of every engine that finished the row.
func (o options) check(ctx context.Context, l line) []finding {
	var findings []finding
	var err error
	switch l.kind {
	case workload.Forward, workload.TurboForward:
		findings, err = o.checkForward(ctx, l)
	case workload.Training:
		findings, err = o.checkTraining(ctx, l)
	case workload.TurboTraining:
		findings, err = o.checkTurboTraining(ctx, l)
	case workload.Masks:
		findings, err = o.checkMasks(ctx, l)
	case workload.MasksCommand:
		findings, err = l.againstPeer(compareMaskFiles)
	case workload.Scoring:
		findings, err = l.againstPeer(compareScores)
	case workload.Translate:
		findings, err = l.againstPeer(compareTranslations)
	}
	if err != nil {
		findings = append(findings, finding{frost, fmt.Sprintf("cannot be checked: %v", err), false})
	}
	return findings
}

func (o options) checkForward(ctx context.Context, l line) ([]finding, error) {
	want, err := o.inspect(ctx, l, torchEager, fp32)
	if err != nil {
		return nil, err
	}
	return l.compareEach(want, comparison.outputs)
}

func (o options) checkMasks(ctx context.Context, l line) ([]finding, error) {
	want, err := o.inspect(ctx, l, numPy, "fp64")
	if err != nil {
		return nil, err
	}
	return l.compareEach(want, func(c comparison) finding { return c.within("mask", largestDifference, maskTolerance) })
}

// checkTraining takes gradients from runs of their own, since keeping them costs time and memory.
func (o options) checkTraining(ctx context.Context, l line) ([]finding, error) {
	want, err := o.inspect(ctx, l, torchEager, "fp64")
	if err != nil {
		return nil, err
	}
	findings, err := l.compareEach(want, comparison.losses)
	torch, torchErr := o.inspect(ctx, l, torchEager, l.precision)
	got, ourErr := o.inspect(ctx, l, frost, l.precision)
	if err := errors.Join(err, torchErr, ourErr); err != nil {
		return findings, err
	}
	c := comparison{l.entries[frost].job, got, want}
	return append(findings, c.outputs(), c.gradients(torch)), nil
}

// inspect returns all the results of one untimed run. They are kept until the code or the inputs change.
func (o options) inspect(ctx context.Context, l line, engine, precision string) (workload.Tensors, error) {
	job := l.entries[frost].job
	job.Engine, job.Precision, job.Inspect, job.Seconds = engine, precision, true, 0
	if engine != frost {
		job.Kernels = ""
	}
	if engine != frost && l.kind.IsForward() {
		job.Device = "cpu"
	}
	job.Output = o.resultsFolder(l.inputName(), engine+"-"+precision+job.Kernels)
	if _, err := o.measure(ctx, job, true); err != nil {
		return nil, fmt.Errorf("%s in %s: %w", engine, precision, err)
	}
	return readResults(job)
}

func readResults(job workload.Job) (workload.Tensors, error) {
	file, err := weights.Read(filepath.Join(job.Output, workload.ResultsFile))
	return file.Tensors, err
}

func (l line) compareEach(want workload.Tensors, compare func(comparison) finding) (findings []finding, err error) {
	for _, name := range slices.Sorted(maps.Keys(l.entries)) {
		if e := l.entries[name]; e.finished() {
			got, err := readResults(e.job)
			if err != nil {
				return findings, err
			}
			findings = append(findings, compare(comparison{e.job, got, want}))
		}
	}
	return findings, nil
}

// againstPeer compares the folder that a command wrote with its peer's, if both ran.
func (l line) againstPeer(compare func(ours, theirs string) (finding, error)) ([]finding, error) {
	for name, e := range l.entries {
		if ours := l.entries[frost]; name != frost && e.finished() && ours.finished() {
			f, err := compare(ours.job.Output, e.job.Output)
			if err != nil {
				return nil, err
			}
			return []finding{f}, nil
		}
	}
	return nil, nil
}
