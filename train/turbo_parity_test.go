package train

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/model/nn"
	"frost/model/weights"
)

// The one-step formula multiplies the UNet's rounding errors by 15.
const turboTolerance = 1e-3

func TestTurboParityWithPyTorch(t *testing.T) {
	t.Run("one batch", func(t *testing.T) { checkTurboParity(t, exactCPU(t), 2, "train_batch_size=2") })
	t.Run("accumulated and recomputed", func(t *testing.T) {
		checkTurboParity(t, exactCPU(t), 2, "gradient_accumulation_steps=2", "gradient_checkpointing=true")
	})
}

// checkTurboParity compares one or two iterations with what reference/dump_turbo_training.py writes.
func checkTurboParity(t *testing.T, backend engine.Backend, steps int, overrides ...string) {
	file, err := weights.Read("testdata/turbo.safetensors")
	must(t, err)
	c := tinyTurbo(t, append(strings.Fields(file.Metadata["config"]), overrides...)...)
	c.FromModel = c.Turbo.Base
	p := parity{t, file.Tensors, map[string]float64{}, turboTolerance}
	recipe, err := NewRecipe(t.Context(), c)
	must(t, err)
	it := NewIteration(c, recipe)
	must(t, it.Set(p.below("start/")))
	start := recipe.Params().Tensors()
	it.Inspect()
	program, feed := enginetest.Compile(t, backend, it.Graphs...), engine.NewFeed(it.Graphs...)

	for step := range steps {
		it.SetStep(feed, step, c.LearningRate)
		p.setTurboInputs(it, feed)
		must(t, program.Run(t.Context(), feed))
		p.checkLosses(it.Losses(feed), fmt.Sprint(step, "/"))
		if step > 0 {
			continue
		}
		for side, domain := range sides {
			p.compare("output", domain, feed.Of(it.Fakes[side]), nn.FromTorch(p.dump["fake_"+domain]))
		}
		p.checkSketches("gradients", it.Gradients(feed))
		must(t, backend.Fetch(recipe.Params().Variables()...))
		p.checkSketches("changes", subtract(recipe.Params().Tensors(), start))
	}
	t.Log("worst relative errors:", p.worst)
}

func (p parity) setTurboInputs(it *Iteration, feed *engine.Feed) {
	inputs := maps.Clone(it.Draws)
	for side, domain := range sides {
		inputs["image_"+domain], inputs["mask_"+domain] = it.Images[side], it.Masks[side]
	}
	dumped := p.below("input/")
	if len(inputs) != len(dumped) {
		p.Fatalf("the iteration has %d inputs, want %d", len(inputs), len(dumped))
	}
	for name, tensor := range dumped {
		copy(feed.Of(inputs[name]), nn.FromTorch(tensor))
	}
}

func subtract(tensors, others map[string]weights.Tensor) map[string]weights.Tensor {
	for name, tensor := range tensors {
		for i, other := range others[name].Data {
			tensor.Data[i] -= other
		}
	}
	return tensors
}

// checkSketches compares each tensor with its row of the dump, in the order of their names.
func (p parity) checkSketches(kind string, tensors map[string]weights.Tensor) {
	want := p.dump[kind]
	rows, size := want.Shape[0], want.Shape[1]
	if len(tensors) != rows {
		p.Fatalf("there are %d %s, want %d", len(tensors), kind, rows)
	}
	for row, name := range slices.Sorted(maps.Keys(tensors)) {
		p.compare(kind, name, sketch(tensors[name].Data, size), want.Data[row*size:][:size])
	}
}

// sketch sums the values under each of size rows of fixed random signs. That
// keeps the distance between two tensors roughly as it is, in a few numbers.
func sketch(values []float32, size int) []float32 {
	sums := make([]float32, size)
	for i := range len(values) * size {
		h := uint32(i+1) * 0x9E3779B1
		h = (h ^ h>>15) * 0x85EBCA6B
		h = (h ^ h>>13) * 0xC2B2AE35
		sums[i%size] += values[i/size] * (1 - 2*float32(h>>31))
	}
	return sums
}
