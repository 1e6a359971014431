package workload

import (
	"context"

	"frost/engine"
	"frost/masks"
	"frost/model/cyclegan"
	"frost/model/fast"
	"frost/model/nn"
	"frost/model/weights"
	"frost/train"
	"frost/train/config"
)

// imageNames are the inputs of domains A and B, beside the weights in a job's Tensors.
var imageNames = [2]string{"images_a", "images_b"}

// Generator returns the network of the forward pass, and its unset weights.
func (s Shape) Generator() (network nn.Generator, _ nn.Params) {
	network = cyclegan.NewResNet(cyclegan.ResNetShape{Width: s.Width, Blocks: s.Blocks})
	if s.Fast {
		network = fast.NewGenerator(fast.Shape{Width: s.Width, Blocks: s.Blocks})
	}
	return network, nn.ParamsOf("a2b", network)
}

func (s Shape) config() *config.Config {
	c := config.Standard()
	if s.Fast {
		c = config.Fast()
		c.MaskMode = masks.None
	}
	c.GeneratorWidth, c.DiscriminatorWidth, c.GeneratorBlocks = s.Width, s.Width, s.Blocks
	c.BatchSize, c.CropSize = s.Batch, s.Rows
	return &c
}

// load sets the weights from a job's Tensors, and returns its images in the engine's layout.
func load(path string, params nn.Params) (images [2][]float32, err error) {
	file, err := weights.Read(path)
	if err != nil {
		return images, err
	}
	for side, name := range imageNames {
		images[side] = nn.FromTorch(file.Tensors[name])
		delete(file.Tensors, name)
	}
	return images, params.Load(file.Tensors)
}

// NewForward compiles the generator. Its result is "output".
func NewForward(backend engine.Backend, job Job) (Work, error) {
	network, params := job.Generator()
	images, err := load(job.Tensors, params)
	if err != nil {
		return Work{}, err
	}
	g := engine.NewGraph()
	input := g.Input(job.Batch, job.Rows, job.Columns, 3)
	return forwardWork(backend, input, network.Forward(input), images[0], func(context.Context, *engine.Feed) error { return nil })
}

// forwardWork compiles the graph from input to output. fill writes its other inputs before each run.
func forwardWork(backend engine.Backend, input, output *engine.Value, images []float32, fill func(context.Context, *engine.Feed) error) (Work, error) {
	g := input.Graph()
	g.Output(output)
	program, err := backend.Compile(g)
	if err != nil {
		return Work{}, err
	}
	feed := engine.NewFeed(g)
	copy(feed.Of(input), images)
	run := func(ctx context.Context) error {
		if err := fill(ctx, feed); err != nil {
			return err
		}
		return program.Run(ctx, feed)
	}
	flops, err := directFLOPs(g)
	return Work{run, func() Tensors { return Tensors{"output": nn.ToTorch(output.Shape, feed.Of(output))} }, flops}, err
}

// NewTraining compiles an iteration of the standard CycleGAN or fast recipe. Its results
// are "loss/NAME" and, if the job inspects, "output/DOMAIN" and "gradient/WEIGHT".
func NewTraining(backend engine.Backend, job Job) (Work, error) {
	c := job.config()
	recipe, err := train.NewRecipe(context.Background(), c)
	if err != nil {
		return Work{}, err
	}
	images, err := load(job.Tensors, recipe.Params())
	if err != nil {
		return Work{}, err
	}
	it := train.NewIteration(c, recipe)
	return trainingWork(backend, it, c.LearningRate, job.Inspect, map[*engine.Value][]float32{it.Images[0]: images[0], it.Images[1]: images[1]})
}

// trainingWork runs one iteration after another on the same inputs.
func trainingWork(backend engine.Backend, it *train.Iteration, rate float64, inspect bool, inputs map[*engine.Value][]float32) (Work, error) {
	if inspect {
		it.Inspect()
	}
	program, err := backend.Compile(it.Graphs...)
	if err != nil {
		return Work{}, err
	}
	feed, step := engine.NewFeed(it.Graphs...), 0
	run := func(ctx context.Context) error {
		it.SetStep(feed, step, rate)
		for input, values := range inputs {
			copy(feed.Of(input), values)
		}
		step++
		return program.Run(ctx, feed)
	}
	flops, err := directFLOPs(it.Graphs...)
	return Work{run, func() Tensors { return trainingResults(it, feed, inspect) }, flops}, err
}

func trainingResults(it *train.Iteration, feed *engine.Feed, inspected bool) Tensors {
	results := Tensors{}
	for name, loss := range it.Losses(feed) {
		results["loss/"+name] = weights.Tensor{Shape: []int{1}, Data: []float32{loss}}
	}
	if !inspected {
		return results
	}
	for side, domain := range []string{"a", "b"} {
		results["output/"+domain] = nn.ToTorch(it.Fakes[side].Shape, feed.Of(it.Fakes[side]))
	}
	for name, gradient := range it.Gradients(feed) {
		results["gradient/"+name] = gradient
	}
	return results
}
