package main

import (
	"fmt"
	"regexp"
	"slices"

	"frost/bench/workload"
	"frost/masks"
)

const (
	fp32 = "fp32"
	auto = "auto"
	avx2 = "avx2"
)

// row is one line of the table.
type row struct {
	name string
	kind workload.Kind
	workload.Shape
	precision, kernels string
}

func forward(name string, width, blocks, columns, rows int) row {
	return row{name: name, kind: workload.Forward, Shape: workload.Shape{Width: width, Blocks: blocks, Batch: 1, Rows: rows, Columns: columns}}
}

func training(name string, width, blocks, side, batch int) row {
	return row{name: name, kind: workload.Training, Shape: workload.Shape{Width: width, Blocks: blocks, Batch: batch, Rows: side, Columns: side}}
}

func (r row) ofFast() row {
	r.Fast = true
	return r
}

func (r row) in(precision string) row {
	r.name, r.precision = r.name+"-"+precision, precision
	return r
}

func (r row) withAVX2() row {
	r.name, r.kernels = "avx2-"+r.name, avx2
	return r.in(fp32)
}

func inBothPrecisions(rows ...row) (both []row) {
	for _, r := range rows {
		both = append(both, r.in(fp32), r.in(auto))
	}
	return both
}

func allRows() []row {
	forward256, train1 := forward("forward-256", 64, 9, 256, 256), training("train-batch1", 64, 9, 256, 1)
	return slices.Concat(
		inBothPrecisions(
			forward256, forward("forward-512", 64, 9, 512, 512), forward("forward-720p", 64, 9, 1280, 720),
			train1, training("train-batch4", 64, 9, 256, 4),
			forward("narrow-forward", 16, 6, 256, 256), training("narrow-train", 16, 6, 256, 1),
			forward("fast-forward", 32, 7, 256, 256).ofFast(), training("fast-train", 32, 7, 128, 1).ofFast(),
			turboForward("turbo-256", 256, 256), turboForward("turbo-512", 512, 512), turboTraining("turbo-train", 256),
		),
		[]row{
			{name: "masks-compute", kind: workload.Masks, Shape: workload.Shape{Batch: 12, Rows: masks.GridSize, Columns: masks.GridSize}},
			{name: "masks-command", kind: workload.MasksCommand},
			row{name: "translate", kind: workload.Translate, Shape: workload.Shape{Width: 64, Blocks: 9, Batch: 200, Rows: 256}}.in(auto),
			scoring("score-inception", "inception", 120, 256, 256), scoring("score-dino", "dino", 16, 256, 256),
			scoring("score-dinov2", "dinov2", 120, 256, 256), scoring("untuned-score-dinov2", "dinov2", 20, 1280, 720),
			forward256.withAVX2(), train1.withAVX2(),
		},
		inBothPrecisions(
			forward("untuned-forward-w10", 10, 6, 333, 251), forward("untuned-forward-w24", 24, 4, 411, 307),
			forward("untuned-forward-w48", 48, 9, 181, 203), training("untuned-train-w24", 24, 3, 108, 3),
			forward("untuned-fast-forward", 32, 7, 464, 304).ofFast(),
			turboForward("untuned-turbo", 360, 200),
		),
	)
}

func selectRows(pattern string) ([]row, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("--rows: %w", err)
	}
	rows := slices.DeleteFunc(allRows(), func(r row) bool { return !expression.MatchString(r.name) })
	if len(rows) == 0 {
		return nil, fmt.Errorf("--rows %q matches no row; see --list", pattern)
	}
	return rows, nil
}

func (r row) isCommand() bool {
	return slices.Contains([]workload.Kind{workload.MasksCommand, workload.Scoring, workload.Translate}, r.kind)
}

func (r row) title() string {
	network := fmt.Sprintf("ResNet-%d, width %d", r.Blocks, r.Width)
	if r.Fast {
		network = "fast"
	}
	title := map[workload.Kind]string{
		workload.Forward:       fmt.Sprintf("Forward: %s, %d×%d", network, r.Columns, r.Rows),
		workload.Training:      fmt.Sprintf("Iteration: %s, %d×%d, batch %d", network, r.Columns, r.Rows, r.Batch),
		workload.TurboForward:  fmt.Sprintf("Forward: CycleGAN-Turbo, %d×%d", r.Columns, r.Rows),
		workload.TurboTraining: fmt.Sprintf("Iteration: CycleGAN-Turbo, %d×%d, batch %d", r.Columns, r.Rows, r.Batch),
		workload.Masks:         fmt.Sprintf("Masks of %d images, compute, one core", r.Batch),
		workload.MasksCommand:  "`frost masks` on the data set",
		workload.Scoring:       fmt.Sprintf("`frost eval` with %s, %d pictures a folder, %d×%d", r.Network, r.Batch, r.Columns, r.Rows),
		workload.Translate:     fmt.Sprintf("`frost translate` on %d JPEGs: %s", r.Batch, network),
	}[r.kind]
	if r.kernels == avx2 {
		title += ", AVX2"
	}
	return title
}
