package workload

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"frost/engine"
	"frost/masks"
	"frost/model/nn"
	"frost/model/turbo/seeded"
	"frost/model/vision"
	"frost/model/weights"
	"frost/train"
	"frost/train/config"
)

// turboTrainingInputs are what both sides must share besides the images and
// the files of weights: the critics, a mask, and draws that serve every pass.
func turboTrainingInputs(s Shape) Tensors {
	random, tensors := rand.New(rand.NewPCG(seed, seed)), Tensors{}
	for _, name := range []string{"critic_a", "critic_b"} {
		critic := vision.NewCritic(vision.NewCLIP(vision.CLIPB32()), random)
		maps.Copy(tensors, slices.Concat(nn.ParamsOf(name, critic), critic.Vectors(name)).Tensors())
	}
	add := func(name string, draw func() float64, shape ...int) []float32 {
		values := make([]float32, engine.Shape(shape).Len())
		for i := range values {
			values[i] = float32(draw())
		}
		tensors[name] = weights.Tensor{Shape: shape, Data: values}
		return values
	}
	add("mask", random.Float64, s.Batch, 1, s.Rows, s.Columns)
	add("noise", random.NormFloat64, s.Batch, seeded.Full().VAE.Latent, s.Rows/8, s.Columns/8)
	vision.DrawAugment(add("augment", random.Float64, s.Batch, vision.AugmentDraws), s.Rows, random)
	return tensors
}

// NewTurboTraining compiles an iteration of FROST's recipe, with the structure loss. Its results are "loss/NAME".
func NewTurboTraining(backend engine.Backend, job Job) (Work, error) {
	c := config.Turbo()
	c.BatchSize, c.CropSize, c.MaskMode, c.FromModel = job.Batch, job.Rows, masks.FuzzyRough, job.Model
	c.Turbo.Base, c.Turbo.PromptA, c.Turbo.PromptB = job.Base, seeded.PromptA, seeded.PromptB
	file, err := weights.Read(job.Tensors)
	if err := errors.Join(err, os.Setenv("FROST_HOME", job.Home)); err != nil {
		return Work{}, err
	}
	recipe, err := train.NewRecipe(context.Background(), &c)
	if err != nil {
		return Work{}, err
	}
	it := train.NewIteration(&c, recipe)
	inputs := takeInputs(it, file.Tensors)
	if err := it.Set(file.Tensors); err != nil {
		return Work{}, fmt.Errorf("%s: %w", job.Tensors, err)
	}
	return trainingWork(backend, it, c.LearningRate, false, inputs)
}

// takeInputs moves the iteration's inputs out of tensors, into the engine's layout.
func takeInputs(it *train.Iteration, tensors Tensors) map[*engine.Value][]float32 {
	names := map[*engine.Value]string{it.Images[0]: imageNames[0], it.Images[1]: imageNames[1], it.Masks[0]: "mask", it.Masks[1]: "mask"}
	for use, input := range it.Draws {
		names[input], _, _ = strings.Cut(use, "_")
	}
	inputs := map[*engine.Value][]float32{}
	for input, name := range names {
		inputs[input] = nn.FromTorch(tensors[name])
	}
	for _, name := range names {
		delete(tensors, name)
	}
	return inputs
}
