// Package seeded writes base models and adapters of random weights, for tests,
// benchmarks and checks that must work without a download. diffusers reads them too.
package seeded

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/model"
	"frost/model/nn"
	"frost/model/turbo"
	"frost/model/weights"
)

// The default prompts of a seeded model.
const (
	PromptA = "a horse"
	PromptB = "a zebra"
)

// Write puts a base in dir, and beside it a model, which model.Open finds by that folder.
func Write(dir string, config turbo.Config, tuning turbo.Tuning) error {
	if err := WriteBase(dir, config, 1); err != nil {
		return err
	}
	return WriteModel(filepath.Join(dir, model.FileName), dir, tuning, 2)
}

// Folder writes the tiny base and model for a test, whose prompts are then cached apart from the user's.
func Folder(t testing.TB) string {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv(turbo.BaseVariable, "")
	dir := t.TempDir()
	if err := Write(dir, Tiny(), TinyTuning); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Model returns the path of the model in a new Folder.
func Model(t testing.TB) string { return filepath.Join(Folder(t), model.FileName) }

// WriteBase writes a base in the hub's layout.
func WriteBase(dir string, config turbo.Config, seed uint64) error {
	files := tokenizerFiles(config.Text.Vocabulary)
	for _, file := range config.Files() {
		settings := maps.Clone(file.Fixed)
		if err := json.Unmarshal(asJSON(file.Part), &settings); err != nil {
			return err
		}
		files[file.Name] = asJSON(settings)
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return err
		}
	}
	for name, params := range config.Params() {
		tensors := map[string]weights.Lazy{}
		for _, param := range params {
			tensors[param.Name] = weights.Lazy{Shape: nn.TorchShape(param.Shape), Values: func() []float32 { return draw(param, seed) }}
		}
		if err := weights.Save(filepath.Join(dir, name), tensors, map[string]string{"format": "pt"}); err != nil {
			return err
		}
	}
	return nil
}

func asJSON(value any) []byte {
	text, _ := json.Marshal(value) // it is given only numbers, strings and containers
	return text
}

// WriteModel writes a model for the base in a folder. Every adapter, skip and
// first convolution differs from a new network's.
func WriteModel(path, baseDir string, tuning turbo.Tuning, seed uint64) error {
	baseDir, err := filepath.Abs(baseDir)
	if err != nil {
		return err
	}
	base, err := turbo.OpenBase(baseDir)
	if err != nil {
		return err
	}
	tuning.TrainSkips = true
	network, err := turbo.NewNetwork(base, tuning)
	if err != nil {
		return err
	}
	for _, param := range network.Trained() {
		param.Data = draw(param, seed)
	}
	info := model.Info{
		Family: turbo.Family, DomainA: "horse", DomainB: "zebra", Base: baseDir,
		Prompts: map[model.Direction]string{model.A2B: PromptB, model.B2A: PromptA},
	}
	return model.New(info, model.Generators{model.A2B: network.Generator(0), model.B2A: network.Generator(1)}).Save(path)
}

// gains keep every part of the network audible in a result that is seldom clamped.
var gains = map[string]float64{
	"lora_B.weight":           0.1,
	"post_quant_conv.weight":  0.02, // the one step multiplies a latent by 80
	"decoder.conv_out.weight": 0.4,
}

// draw returns uniform values that keep a layer's result about as large as its input.
func draw(param nn.Param, seed uint64) []float32 {
	mean, deviation := 0.0, 1/math.Sqrt(float64(param.Shape[1:].Len()))
	if len(param.Shape) == 1 {
		deviation = 0.1
		if strings.HasSuffix(param.Name, "weight") {
			mean = 1
		}
	}
	for suffix, gain := range gains {
		if strings.HasSuffix(param.Name, suffix) {
			deviation *= gain
		}
	}
	values, random, reach := make([]float32, param.Shape.Len()), param.Random(seed), deviation*math.Sqrt(3)
	for i := range values {
		values[i] = float32(mean + reach*(2*random.Float64()-1))
	}
	return values
}
