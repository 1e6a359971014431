package train

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"frost/engine"
	"frost/model"
	"frost/model/nn"
	"frost/model/weights"
	"frost/train/config"
	"frost/train/dataset"
	"frost/train/internal/draw"
)

// sides names the domains in the order of every array of two.
var sides = [2]string{"a", "b"}

// Iteration is a recipe laid out as graphs, one per optimiser update. To run
// it, compile Graphs, fill a feed's Images and Masks, and call SetStep.
type Iteration struct {
	Graphs []*engine.Graph
	// Images are the inputs [n, h, w, 3] of domains A and B, and Masks their
	// masks [n, h, w, 1], or nil without the structure loss.
	Images, Masks [2]*engine.Value
	// Fakes are the translations into domains A and B. See Inspect.
	Fakes [2]*engine.Value
	// Draws are the random inputs by use, which a comparison may overwrite after SetStep.
	Draws map[string]*engine.Value

	config    *config.Config
	inputs    []stepInput
	losses    map[string][]*engine.Value // parts that are logged as one sum
	pending   *engine.Value              // the sum of the losses since the last update
	gradients map[string]*engine.Value
	norms     []*engine.Value
	state     map[string]*engine.Variable // all that a checkpoint must hold
}

// NewIteration builds the graphs of a recipe.
func NewIteration(c *config.Config, recipe Recipe) *Iteration {
	it := &Iteration{
		Draws: map[string]*engine.Value{}, config: c,
		losses: map[string][]*engine.Value{}, gradients: map[string]*engine.Value{}, state: map[string]*engine.Variable{},
	}
	g := it.nextGraph()
	for side := range sides {
		it.Images[side] = g.Input(c.Pairs(), c.CropSize, c.CropSize, 3)
		if c.UsesMasks() {
			it.Masks[side] = g.Input(c.Pairs(), c.CropSize, c.CropSize, 1)
		}
	}
	recipe.define(it)
	return it
}

func (it *Iteration) nextGraph() *engine.Graph {
	g := engine.NewGraph()
	it.Graphs = append(it.Graphs, g)
	return g
}

func lossName(kind string, side int) string { return kind + "_" + sides[side] }

// addLoss logs weight·term as, say, "cycle_a", and adds it to the next update's loss.
func (it *Iteration) addLoss(kind string, side int, weight float64, term *engine.Value) {
	loss := term.Scale(float32(weight))
	loss.Graph().Output(loss)
	name := lossName(kind, side)
	it.losses[name] = append(it.losses[name], loss)
	if it.pending != nil {
		loss = it.pending.Add(loss)
	}
	it.pending = loss
}

// addStructureLoss holds the translation of a side's images to their masks, if the run has any.
func (it *Iteration) addStructureLoss(side int, translated *engine.Value) {
	if mask := it.Masks[side]; mask != nil {
		g := translated.Graph()
		it.addLoss("structure", side, it.config.LambdaMask, structureLoss(g.Detach(it.Images[side]), translated, g.Detach(mask)))
	}
}

// keep adds a variable to what checkpoints hold. Optimisers keep their own.
func (it *Iteration) keep(name string, variable *engine.Variable) { it.state[name] = variable }

// Set overwrites parts of the state with tensors in PyTorch's layout.
func (it *Iteration) Set(tensors map[string]weights.Tensor) error {
	var params nn.Params
	for name := range tensors {
		if variable := it.state[name]; variable != nil {
			params = append(params, nn.Param{Name: name, Variable: variable})
		}
	}
	return params.Load(tensors)
}

// moment says where in a run an iteration is.
type moment struct {
	step int // counted from 0
	rate float64
}

// stepInput is an input that depends on nothing but the moment.
type stepInput struct {
	value *engine.Value
	fill  func(values []float32, at moment)
}

// input adds to g an input that SetStep fills.
func (it *Iteration) input(g *engine.Graph, shape engine.Shape, fill func(values []float32, at moment)) *engine.Value {
	value := g.Input(shape...)
	it.inputs = append(it.inputs, stepInput{value, fill})
	return value
}

// random adds to g an input that is drawn afresh for each step. Each use needs its own name.
func (it *Iteration) random(g *engine.Graph, use string, shape engine.Shape, fill func(values []float32, random *rand.Rand)) *engine.Value {
	it.Draws[use] = it.input(g, shape, func(values []float32, at moment) { fill(values, draw.For(it.config.Seed, at.step, use)) })
	return it.Draws[use]
}

// SetStep fills the inputs that depend on the step, counted from 0.
func (it *Iteration) SetStep(feed *engine.Feed, step int, learningRate float64) {
	for _, input := range it.inputs {
		input.fill(feed.Of(input.value), moment{step, learningRate})
	}
}

func (it *Iteration) setBatch(feed *engine.Feed, batch [2][]dataset.Sample) {
	area := it.config.CropSize * it.config.CropSize
	for side, samples := range batch {
		for i, sample := range samples {
			model.FromPixels(feed.Of(it.Images[side])[3*area*i:][:3*area], sample.Image)
			if it.Masks[side] != nil {
				copy(feed.Of(it.Masks[side])[area*i:], sample.Mask)
			}
		}
	}
}

// Losses returns a run's weighted losses, under the names that the log uses.
func (it *Iteration) Losses(feed *engine.Feed) map[string]float32 {
	losses := make(map[string]float32, len(it.losses))
	for name, parts := range it.losses {
		for _, part := range parts {
			losses[name] += feed.Of(part)[0]
		}
	}
	return losses
}

// finite reports whether a run's losses and gradients were all numbers.
func (it *Iteration) finite(feed *engine.Feed) bool {
	var total float64
	for _, norm := range it.norms {
		total += float64(feed.Of(norm)[0])
	}
	for _, loss := range it.Losses(feed) {
		total += float64(loss)
	}
	return !math.IsNaN(total) && !math.IsInf(total, 0)
}

// Inspect makes outputs of Fakes and of the gradients, at a cost in time and
// memory. Call it before compiling.
func (it *Iteration) Inspect() {
	for _, v := range slices.AppendSeq(slices.Clone(it.Fakes[:]), maps.Values(it.gradients)) {
		v.Graph().Output(v)
	}
}

// Gradients returns an inspected run's gradients by weight, in PyTorch's
// layout. A bias that a norm cancels has none.
func (it *Iteration) Gradients(feed *engine.Feed) map[string]weights.Tensor {
	tensors := make(map[string]weights.Tensor, len(it.gradients))
	for name, gradient := range it.gradients {
		tensors[name] = nn.ToTorch(gradient.Shape, feed.Of(gradient))
	}
	return tensors
}
