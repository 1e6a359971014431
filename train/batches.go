package train

import "frost/engine"

// batch is the part of an iteration's pictures that goes through the networks at once.
type batch struct {
	g        *engine.Graph
	from, to int
	// share weighs its losses, so that their gradients add up to those of one large batch.
	share float64
}

// updateInBatches makes one update of o from all the iteration's batches, whose
// losses add adds. The first takes the newest graph, and each other one its own.
func (it *Iteration) updateInBatches(o *optimiser, add func(batch)) {
	g, size, pairs := it.Graphs[len(it.Graphs)-1], it.config.BatchSize, it.config.Pairs()
	for from := 0; from < pairs; from += size {
		if from > 0 {
			it.accumulate(o)
			g = it.nextGraph()
		}
		add(batch{g, from, from + size, float64(size) / float64(pairs)})
	}
	it.update(o)
}

// of returns the batch's rows of a value that has one for each pair, without a gradient.
func (b batch) of(all *engine.Value) *engine.Value {
	rows := b.g.Detach(all)
	if b.to-b.from == all.Shape[0] {
		return rows
	}
	return rows.Slice(0, b.from, b.to)
}
