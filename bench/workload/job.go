// Package workload is frost's side of the benchmark: the work that is timed, on
// any back end. The scripts in bench/peers do the same jobs with other engines.
package workload

import (
	"context"
	"fmt"
	"time"

	"frost/engine"
	"frost/model/weights"
)

// Kind names a sort of work.
type Kind string

// The kinds of work. The last three are whole commands.
const (
	Forward       Kind = "forward"
	Training      Kind = "train"
	TurboForward  Kind = "turbo-forward"
	TurboTraining Kind = "turbo-train"
	Masks         Kind = "masks"
	MasksCommand  Kind = "masks-command"
	Scoring       Kind = "score"
	Translate     Kind = "translate"
)

// IsForward reports whether the work is a generator's forward pass.
func (k Kind) IsForward() bool { return k == Forward || k == TurboForward }

// IsTraining reports whether the work is a recipe's iteration.
func (k Kind) IsTraining() bool { return k == Training || k == TurboTraining }

// Shape gives the size of the networks and of their images.
type Shape struct {
	// Fast chooses the fast family's networks and recipe, in place of CycleGAN's.
	Fast    bool `json:"fast"`
	Width   int  `json:"width"` // of the generators and the discriminators
	Blocks  int  `json:"blocks"`
	Batch   int  `json:"batch"`
	Rows    int  `json:"rows"`
	Columns int  `json:"columns"`
	// Network is the one that scores.
	Network string `json:"network"`
}

// Job is what one process does. bench/peers/job.py has the same fields.
type Job struct {
	Shape
	Kind   Kind   `json:"kind"`
	Engine string `json:"engine"`
	Device string `json:"device"`
	// Precision is "fp32", "auto" (bf16 for a peer) or, for PyTorch alone, "fp64".
	Precision string `json:"precision"`
	// Kernels is "avx2", or empty for the best that the CPU has.
	Kernels string `json:"kernels"`
	Threads int    `json:"threads"`
	// Tensors is a safetensors file of weights and inputs, and Pictures a folder.
	Tensors  string `json:"tensors"`
	Pictures string `json:"pictures"`
	// Base is the folder of a turbo job's base model, and Model the file of its adapters.
	Base  string `json:"base"`
	Model string `json:"model"`
	// Home is laid out like FROST_HOME, with the networks that judge a turbo iteration.
	Home string `json:"home"`
	// Output is a folder for the first run's results.
	Output string `json:"output"`
	// Seconds is how long to repeat the work after its first run.
	Seconds float64 `json:"seconds"`
	// Inspect adds an iteration's fakes and gradients to its results.
	Inspect bool `json:"inspect"`
}

// ResultsFile is the name of the tensors in a job's Output.
const ResultsFile = "results.safetensors"

// Tensors are named arrays in PyTorch's layout.
type Tensors = map[string]weights.Tensor

// Work is a job made ready to run.
type Work struct {
	Run func(ctx context.Context) error
	// Results returns what the last run computed.
	Results func() Tensors
	// FLOPs counts a run's convolutions as if they were computed directly.
	FLOPs float64
}

// Fastest repeats the work for a number of seconds, and returns its shortest time.
func (w Work) Fastest(ctx context.Context, seconds float64) (float64, error) {
	var fastest, total float64
	for total < seconds {
		start := time.Now()
		if err := w.Run(ctx); err != nil {
			return 0, err
		}
		took := time.Since(start).Seconds()
		if total == 0 || took < fastest {
			fastest = took
		}
		total += took
	}
	return fastest, nil
}

func directFLOPs(graphs ...*engine.Graph) (float64, error) {
	plan, err := engine.NewPlan(graphs, func(*engine.Value, int) bool { return false })
	if err != nil {
		return 0, fmt.Errorf("count the convolutions: %w", err)
	}
	var flops float64
	add := func(y, weight *engine.Value) {
		flops += 2 * float64(y.Shape.Len()) * float64(weight.Shape[1:].Len())
	}
	for _, v := range plan.Steps {
		switch v.Op.(type) {
		case engine.Conv:
			add(v, v.Inputs[1])
		case engine.ConvTranspose:
			add(v.Inputs[0], v.Inputs[1])
		case engine.ConvWeightGrad:
			add(v.Inputs[1], v)
		}
	}
	return flops, nil
}
