package train

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/cpu/kernel"
	"frost/engine/enginetest"
	"frost/engine/reference"
	"frost/model/nn"
	"frost/model/weights"
	"frost/train/config"
)

const (
	// tolerance is a relative L2 error per tensor. Three steps move a weight by
	// about 2%, so it tells a wrong update from a right one too.
	tolerance = 1e-4
	// cancelledGradient bounds PyTorch's gradient of a bias that feeds a norm.
	cancelledGradient = 1e-10
)

func TestParityWithPyTorch(t *testing.T) {
	t.Run("reference", func(t *testing.T) { checkParity(t, reference.New()) })
	for _, set := range kernel.Sets() {
		t.Run(set.Name, func(t *testing.T) { checkParity(t, openCPU(t, cpu.Options{Kernels: set.Name})) })
	}
}

// parity compares with the dump that reference/dump_training.py or dump_fast.py writes.
type parity struct {
	*testing.T
	dump      map[string]weights.Tensor
	worst     map[string]float64
	tolerance float64
}

func checkParity(t *testing.T, backend engine.Backend) {
	checkFamily(t, backend, config.ModelCycleGAN, "testdata/parity.safetensors", tolerance)
	// Its norms over 3×3 pixels magnify float32's rounding.
	checkFamily(t, backend, config.ModelFast, "testdata/fast.safetensors", 5*tolerance)
}

func checkFamily(t *testing.T, backend engine.Backend, family, path string, tolerance float64) {
	file, err := weights.Read(path)
	must(t, err)
	c, _, err := config.ForFolders("a", "b", strings.Fields("model="+family+" "+file.Metadata["config"]))
	must(t, err)
	p := parity{t, file.Tensors, map[string]float64{}, tolerance}
	recipe, err := NewRecipe(t.Context(), c)
	must(t, err)
	must(t, recipe.Params().Load(p.below("start/")))
	it := NewIteration(c, recipe)
	it.Inspect()
	program, feed := enginetest.Compile(t, backend, it.Graphs...), engine.NewFeed(it.Graphs...)

	for step := range c.MaxSteps {
		dumped := p.below(fmt.Sprint(step, "/"))
		for side, name := range sides {
			copy(feed.Of(it.Images[side]), dumped["image_"+name].Data)
			copy(feed.Of(it.Masks[side]), dumped["mask_"+name].Data)
		}
		it.SetStep(feed, step, c.LearningRate)
		must(t, program.Run(t.Context(), feed))
		p.checkOutputs(it, feed, step)
		if step == 0 {
			p.checkGradients(it.Gradients(feed))
		}
	}
	must(t, backend.Fetch(recipe.Params().Variables()...))
	p.checkWeights(recipe.Params(), it)
	for name, want := range p.below("state/") {
		must(t, backend.Fetch(it.state[name]))
		p.compare("state", name, it.state[name].Data, nn.FromTorch(want))
	}
	t.Log("worst relative errors:", p.worst)
}

func (p parity) below(prefix string) map[string]weights.Tensor {
	tensors := map[string]weights.Tensor{}
	for name, tensor := range p.dump {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			tensors[rest] = tensor
		}
	}
	return tensors
}

func (p parity) compare(kind, name string, got, want []float32) {
	p.Helper()
	enginetest.WantClose(p, kind+" "+name, got, want, p.tolerance)
	p.worst[kind] = max(p.worst[kind], enginetest.RelativeError(got, want))
}

func (p parity) checkOutputs(it *Iteration, feed *engine.Feed, step int) {
	for side, domain := range sides {
		name := fmt.Sprint(step, "/fake_", domain)
		p.compare("output", name, feed.Of(it.Fakes[side]), p.dump[name].Data)
	}
	p.checkLosses(it.Losses(feed), fmt.Sprint(step, "/loss/"))
}

func (p parity) checkLosses(got map[string]float32, prefix string) {
	want := p.below(prefix)
	if len(got) != len(want) {
		p.Errorf("got the losses %v, want %v", got, want)
	}
	for name, loss := range want {
		p.compare("loss", prefix+name, []float32{got[name]}, loss.Data)
	}
}

func (p parity) checkGradients(got map[string]weights.Tensor) {
	large := func(v float32) bool { return math.Abs(float64(v)) > cancelledGradient }
	for name := range p.below("start/") {
		want := p.dump["gradient/"+name].Data
		if gradient, ok := got[name]; ok {
			p.compare("gradient", name, gradient.Data, want)
		} else if !strings.HasSuffix(name, ".bias") || slices.ContainsFunc(want, large) {
			p.Errorf("%s has no gradient, but has one in PyTorch", name)
		}
	}
}

func (p parity) checkWeights(params nn.Params, it *Iteration) {
	for name, got := range params.Tensors() {
		if it.gradients[name] != nil {
			p.compare("weight", name, got.Data, p.dump["end/"+name].Data)
		}
	}
}
