package turbo_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/engine/reference"
	"frost/model"
	"frost/model/turbo"
	"frost/model/turbo/seeded"
	"frost/model/weights"
)

// reference/dump_turbo.py writes the files in testdata.

// tolerance allows for the rounding of two float32 implementations.
const tolerance = 5e-5

var prompts = []string{seeded.PromptB, seeded.PromptA}

func activation(t *testing.T, name string) weights.Tensor {
	t.Helper()
	file, err := weights.Read("testdata/activations.safetensors")
	enginetest.Must(t, err)
	return file.Tensors[name]
}

func constant(t *testing.T, g *engine.Graph, name string) *engine.Value {
	tensor := activation(t, name)
	return g.Constant(tensor.Data, tensor.Shape...)
}

func newCPU(t *testing.T) engine.Backend {
	t.Helper()
	backend, err := cpu.New(cpu.Options{Threads: 1})
	enginetest.Must(t, err)
	t.Cleanup(func() { enginetest.Must(t, backend.Close()) })
	return backend
}

func open(t *testing.T, path string) *model.Model {
	t.Helper()
	m, err := model.Open(path)
	enginetest.Must(t, err)
	return m
}

func openBase(t *testing.T, dir string) *turbo.Base {
	t.Helper()
	base, err := turbo.OpenBase(dir)
	enginetest.Must(t, err)
	return base
}

func newNetwork(t *testing.T, dir string) *turbo.Network {
	t.Helper()
	network, err := turbo.NewNetwork(openBase(t, dir), seeded.TinyTuning)
	enginetest.Must(t, err)
	return network
}

// checkpoint unpacks a file that torch.save wrote in the originals' layout.
func checkpoint(t *testing.T) string {
	t.Helper()
	packed, err := os.Open("testdata/checkpoint.pkl.gz")
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, packed.Close()) }()
	reader, err := gzip.NewReader(packed)
	enginetest.Must(t, err)
	data, err := io.ReadAll(reader)
	enginetest.Must(t, err)
	path := filepath.Join(t.TempDir(), "model_2000.pkl")
	enginetest.Must(t, os.WriteFile(path, data, 0o600))
	return path
}

// generate runs a generator on the picture "odd".
func generate(t *testing.T, backend engine.Backend, generator turbo.Generator, base, prompt string) []float32 {
	t.Helper()
	enginetest.Must(t, generator.Ready(base))
	g := engine.NewGraph()
	y, fill := generator.ForwardPrompted(constant(t, g, "odd"))
	g.Output(y)
	feed := engine.NewFeed(g)
	enginetest.Must(t, fill(t.Context(), backend, feed, prompt, 0))
	enginetest.Must(t, enginetest.Compile(t, backend, g).Run(t.Context(), feed))
	return feed.Of(y)
}

func wantBothWays(t *testing.T, backend engine.Backend, generator func(side int) turbo.Generator, base, prefix string, tolerance float64) {
	t.Helper()
	for side, direction := range []string{"a2b", "b2a"} {
		got := generate(t, backend, generator(side), base, prompts[side])
		enginetest.WantClose(t, prefix+direction, got, activation(t, prefix+direction).Data, tolerance)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, part)
		}
	}
}

func TestMatchesDiffusers(t *testing.T)         { checkParity(t, reference.New(), tolerance) }
func TestMatchesDiffusersOnTheCPU(t *testing.T) { checkParity(t, newCPU(t), tolerance) }

func checkParity(t *testing.T, backend engine.Backend, tolerance float64) {
	dir := seeded.Folder(t)
	adapters, network := open(t, dir).Adapters(), newNetwork(t, dir)
	enginetest.Must(t, network.Load(adapters))
	t.Run("merged", func(t *testing.T) { wantBothWays(t, backend, adapters.Generator, dir, "", tolerance) })
	t.Run("apart", func(t *testing.T) { wantBothWays(t, backend, network.Generator, dir, "", tolerance) })
	t.Run("sampled batch", func(t *testing.T) {
		text, err := openBase(t, dir).Encode(t.Context(), seeded.PromptA)
		enginetest.Must(t, err)
		g := engine.NewGraph()
		y := network.Forward(constant(t, g, "pair"), 1, g.Read(text), constant(t, g, "noise"))
		g.Output(y)
		enginetest.WantClose(t, "sampled", enginetest.Run(t, backend, g).Of(y), activation(t, "sampled").Data, tolerance)
	})
}

func TestACheckpointMatchesAndSurvivesImportAndTraining(t *testing.T) {
	dir, backend := seeded.Folder(t), newCPU(t)
	m, network := open(t, checkpoint(t)), newNetwork(t, dir)
	enginetest.Must(t, network.Load(m.Adapters()))
	trained := model.New(m.Info, model.Generators{model.A2B: network.Generator(0), model.B2A: network.Generator(1)})
	wantBothWays(t, backend, m.Adapters().Generator, dir, "checkpoint_", tolerance)
	for _, m := range []*model.Model{m, trained} {
		path := filepath.Join(t.TempDir(), "saved.safetensors")
		enginetest.Must(t, m.Save(path))
		wantBothWays(t, backend, open(t, path).Adapters().Generator, dir, "checkpoint_", tolerance)
	}
}

func TestHalfPrecisionFilesServeAsWell(t *testing.T) {
	dir := seeded.Folder(t)
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*.safetensors"))
	enginetest.Must(t, err)
	for _, path := range paths {
		file, err := weights.Read(path)
		enginetest.Must(t, err)
		file.Half = true
		enginetest.Must(t, file.Save(strings.TrimSuffix(path, "safetensors")+"fp16.safetensors"))
		enginetest.Must(t, os.Remove(path))
	}
	got := generate(t, newCPU(t), open(t, dir).Adapters().Generator(0), dir, seeded.PromptB)
	if off := enginetest.RelativeError(got, activation(t, "a2b").Data); off < tolerance || off > 1e-2 {
		t.Errorf("the error is %g, want that of float16's rounding", off)
	}
}
