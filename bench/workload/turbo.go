package workload

import (
	"context"
	"errors"

	"frost/engine"
	"frost/model"
	"frost/model/turbo/seeded"
)

// NewTurboForward compiles the job's Model on its Base, as a translator does. Its result is "output".
func NewTurboForward(backend engine.Backend, job Job) (Work, error) {
	m, err := model.Open(job.Model)
	if err != nil {
		return Work{}, err
	}
	generator := m.Adapters().Generator(0)
	images, err := load(job.Tensors, nil)
	if err := errors.Join(err, generator.Ready(job.Base)); err != nil {
		return Work{}, err
	}
	g := engine.NewGraph()
	input := g.Input(job.Batch, job.Rows, job.Columns, 3)
	output, fill := generator.ForwardPrompted(input)
	return forwardWork(backend, input, output, images[0], func(ctx context.Context, feed *engine.Feed) error {
		return fill(ctx, backend, feed, seeded.PromptB, 0)
	})
}
