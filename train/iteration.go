package train

import (
	"maps"
	"math"
	"slices"

	"frost/engine"
	"frost/model"
	"frost/model/nn"
	"frost/model/weights"
	"frost/train/config"
	"frost/train/dataset"
)

// Recipe is one model family's networks and its way of training them.
type Recipe interface {
	// Params are the weights of all the networks.
	Params() nn.Params
	// Model wraps the live generators as a model that can translate and be saved.
	Model(info model.Info) *model.Model
	// define adds the losses and updates to an iteration, starting in its first graph.
	define(it *Iteration)
}

// NewRecipe returns the config's recipe, with weights drawn from its seed.
func NewRecipe(c *config.Config) Recipe {
	recipe := newCycleGAN(c)
	recipe.Params().Init(uint64(c.Seed))
	return recipe
}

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

	config    *config.Config
	adam      engine.Adam
	rates     *engine.Value
	losses    map[string]*engine.Value
	pending   *engine.Value // the sum of the losses since the last update
	gradients map[string]*engine.Value
	norms     []*engine.Value
	pools     []pool
	state     map[string]*engine.Variable // all that a checkpoint must hold
}

// NewIteration builds the graphs of a recipe.
func NewIteration(c *config.Config, recipe Recipe) *Iteration {
	it := &Iteration{
		config: c,
		adam:   engine.Adam{Beta1: c.Beta1, Beta2: c.Beta2, Epsilon: c.Epsilon},
		losses: map[string]*engine.Value{}, gradients: map[string]*engine.Value{}, state: map[string]*engine.Variable{},
	}
	g := it.nextGraph()
	it.rates = g.Input(engine.AdamRates)
	for side := range sides {
		it.Images[side] = g.Input(c.BatchSize, c.CropSize, c.CropSize, 3)
		if c.UsesMasks() {
			it.Masks[side] = g.Input(c.BatchSize, c.CropSize, c.CropSize, 1)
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
	it.losses[lossName(kind, side)] = loss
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

// update ends a graph with an Adam step of params on the losses added to it.
func (it *Iteration) update(params nn.Params) {
	g := it.pending.Graph()
	gradients := g.Gradients(it.pending, params.Variables()...)
	states := make([]engine.AdamState, len(params))
	for i, param := range params {
		states[i] = engine.NewAdamState(param.Variable)
		it.state[param.Name] = param.Variable
		it.state["adam_first."+param.Name], it.state["adam_second."+param.Name] = states[i].First, states[i].Second
		if gradients[i] != nil {
			it.gradients[param.Name] = gradients[i]
		}
	}
	norm := it.adam.Step(g.Detach(it.rates), states, gradients)
	g.Output(norm)
	it.norms, it.pending = append(it.norms, norm), nil
}

// pooled passes fakes through their domain's history.
func (it *Iteration) pooled(side int, fakes *engine.Value) *engine.Value {
	if it.config.PoolSize == 0 {
		return fakes
	}
	p := pool{name: "pool_" + sides[side], size: it.config.PoolSize, choices: fakes.Graph().Input(fakes.Shape[0], 2)}
	it.pools = append(it.pools, p)
	it.state[p.name] = engine.NewVariable(append([]int{p.size}, fakes.Shape[1:]...)...)
	return fakes.Exchange(it.state[p.name], p.choices)
}

// SetStep fills the inputs that depend on the step, counted from 0.
func (it *Iteration) SetStep(feed *engine.Feed, step int, learningRate float64) {
	it.adam.SetRates(feed.Of(it.rates), learningRate, step+1)
	for _, p := range it.pools {
		p.choose(feed.Of(p.choices), it.config.Seed, step)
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
	for name, loss := range it.losses {
		losses[name] = feed.Of(loss)[0]
	}
	return losses
}

// finite reports whether a run's losses and gradients were all numbers.
func (it *Iteration) finite(feed *engine.Feed) bool {
	var total float64
	for _, v := range slices.AppendSeq(slices.Clone(it.norms), maps.Values(it.losses)) {
		total += float64(feed.Of(v)[0])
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
