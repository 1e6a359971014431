package train

import (
	"fmt"

	"frost/engine"
	"frost/model/nn"
)

// optimiser is Adam over one set of weights. It may update them several times
// in an iteration, and counts its own steps.
type optimiser struct {
	// adam starts with the config's settings; change them before the first update.
	adam engine.Adam
	// rateScale multiplies the schedule's learning rate.
	rateScale float64

	params  nn.Params
	states  []engine.AdamState
	updates int             // in an iteration
	sums    []*engine.Value // the gradients since the last update
}

// optimiser returns a new optimiser, whose weights and moments checkpoints hold.
func (it *Iteration) optimiser(params nn.Params) *optimiser {
	c := it.config
	adam := engine.Adam{Beta1: c.Beta1, Beta2: c.Beta2, Epsilon: c.Epsilon, Decay: c.WeightDecay, MaxNorm: c.MaxGradNorm}
	o := &optimiser{adam: adam, rateScale: 1, params: params}
	for _, param := range params {
		state := engine.NewAdamState(param.Variable)
		o.states = append(o.states, state)
		it.keep(param.Name, state.Weight)
		it.keep("adam_first."+param.Name, state.First)
		it.keep("adam_second."+param.Name, state.Second)
	}
	return o
}

// accumulate ends a graph by adding the gradients of its losses to those of o's
// next update. They must reach the same weights as the losses before.
func (it *Iteration) accumulate(o *optimiser) {
	g := it.pending.Graph()
	gradients := g.Gradients(it.pending, o.params.Variables()...)
	for i, earlier := range o.sums {
		if earlier != nil {
			gradients[i] = gradients[i].Add(g.Detach(earlier))
		}
	}
	o.sums, it.pending = gradients, nil
}

// update ends a graph with a step of o on the losses added to it, and on any accumulated.
func (it *Iteration) update(o *optimiser) {
	g, turn := it.pending.Graph(), o.updates
	it.accumulate(o)
	gradients := o.sums
	o.sums, o.updates = nil, turn+1
	for i, param := range o.params {
		if gradients[i] != nil {
			it.gradients[gradientName(param.Name, turn)] = gradients[i]
		}
	}
	rates := it.input(g, engine.Shape{engine.AdamRates}, func(rates []float32, at moment) {
		o.adam.SetRates(rates, at.rate*o.rateScale, at.step*o.updates+turn+1)
	})
	norm := o.adam.Step(rates, o.states, gradients)
	g.Output(norm)
	it.norms = append(it.norms, norm)
}

// gradientName marks a weight's later updates in an iteration: "w", "w#2", "w#3".
func gradientName(weight string, turn int) string {
	if turn == 0 {
		return weight
	}
	return fmt.Sprint(weight, "#", turn+1)
}
