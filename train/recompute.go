package train

import "frost/train/config"

// turnOnRecomputing lays a turbo iteration out again so that it keeps fewer
// activations, and reports whether that was left to do. Results do not change.
func (t *trainer) turnOnRecomputing() bool {
	if t.config.Model != config.ModelTurbo || t.config.Turbo.Recompute {
		return false
	}
	lean := *t.config
	lean.Turbo.Recompute = true
	it := NewIteration(&lean, t.recipe)
	for name, variable := range it.state {
		variable.Data = t.iteration.state[name].Data // a resumed run's moments
	}
	t.config, t.iteration = &lean, it
	t.Progress.Say("memory is short, so activations are computed again for the gradients, which is slower")
	return true
}
