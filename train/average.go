package train

import (
	"frost/engine"
	"frost/model/nn"
)

// average moves each of averages towards its weight, in a graph that runs after
// the weights' update. A young run keeps less than decay, to forget its start.
func (it *Iteration) average(g *engine.Graph, weights, averages nn.Params, decay float64) {
	const youth = 10
	share := it.input(g, engine.Shape{1}, func(share []float32, at moment) {
		share[0] = float32(max(1-decay, youth/float64(youth+at.step)))
	})
	for i, average := range averages {
		it.keep("average."+average.Name, average.Variable)
		g.Read(weights[i].Variable).Attract(average.Variable, share)
	}
}
