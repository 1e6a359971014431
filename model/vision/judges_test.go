package vision_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/engine/reference"
	"frost/internal/hub"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/vision/standin"
	"frost/model/weights"
)

var judgesHome = flag.String("home", "", "check the judges in this folder, after reference/dump_judges.py")

func TestJudgesMatchPyTorch(t *testing.T) {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	enginetest.Must(t, err)
	defer backend.Close()
	t.Run("cpu", func(t *testing.T) { checkJudges(t, backend) })
	if *judgesHome == "" {
		t.Run("reference", func(t *testing.T) { checkJudges(t, reference.New()) })
	}
}

func checkJudges(t *testing.T, backend engine.Backend) {
	// Among the millions of ReLUs at full size, rounding picks the slope of a few.
	home, path, tolerance := *judgesHome, filepath.Join(*judgesHome, "judges.safetensors"), 5e-3
	if home == "" {
		home, path, tolerance = t.TempDir(), "testdata/judges.safetensors", 1e-4
		enginetest.Must(t, standin.Write(home, standin.Tiny()))
	}
	dump, err := weights.Read(path)
	enginetest.Must(t, err)
	lpips, err := vision.OpenLPIPS(standin.Path(home, hub.VGG16), standin.Path(home, hub.LPIPS))
	enginetest.Must(t, err)
	clip, err := vision.OpenCLIP(filepath.Join(home, "weights/clip/config.json"), standin.Path(home, hub.CLIP))
	enginetest.Must(t, err)
	critic := vision.NewCritic(clip, rand.New(rand.NewPCG(0, 0)))
	for _, p := range slices.Concat(nn.ParamsOf("critic", critic), critic.Vectors("critic")) {
		p.Data = nn.FromTorch(dump.Tensors[p.Name])
	}
	size := dump.Tensors["images"].Shape
	variable := func(name string) *engine.Variable {
		return engine.VariableOf(nn.FromTorch(dump.Tensors[name]), size[0], size[2], size[3], 3)
	}
	for name, lossOf := range map[string]func(x *engine.Value) *engine.Value{
		"lpips": func(x *engine.Value) *engine.Value { return lpips.Distance(x, x.Graph().Read(variable("targets"))) },
		"critic": func(x *engine.Value) *engine.Value {
			draws := x.Graph().Constant(dump.Tensors["draws"].Data, size[0], vision.AugmentDraws)
			return critic.Step(x.Graph())(vision.Augment(x, draws), true)
		},
	} {
		loss, gradient := lossAndGradient(t, backend, variable("images"), lossOf)
		wantLoss, wantGradient := dump.Tensors[name+"/loss"].Data, nn.FromTorch(dump.Tensors[name+"/gradient"])
		enginetest.WantClose(t, name+" loss", loss, wantLoss, 1e-5)
		enginetest.WantClose(t, name+" gradient", gradient, wantGradient, tolerance)
		t.Logf("%s: loss %v, off by %.1e; gradient off by %.1e", name, loss, enginetest.RelativeError(loss, wantLoss), enginetest.RelativeError(gradient, wantGradient))
	}
}

func lossAndGradient(t *testing.T, backend engine.Backend, images *engine.Variable, lossOf func(*engine.Value) *engine.Value) (_, _ []float32) {
	g := engine.NewGraph()
	loss := lossOf(g.Read(images))
	gradient := g.Gradients(loss, images)[0]
	g.Output(loss, gradient)
	feed := engine.NewFeed(g)
	enginetest.Must(t, enginetest.Compile(t, backend, g).Run(t.Context(), feed))
	return feed.Of(loss), feed.Of(gradient)
}

func TestLPIPSOfPixelsWithoutFeatures(t *testing.T) {
	lpips := vision.NewLPIPS(2)
	params := slices.Concat(nn.ParamsOf("", lpips), lpips.Weights)
	params.Init(1)
	params[1].Data = []float32{-100, -100}
	images := engine.NewVariable(1, vision.LPIPSMinimum, vision.LPIPSMinimum, 3)
	loss, gradient := lossAndGradient(t, reference.New(), images, func(x *engine.Value) *engine.Value { return lpips.Distance(x, x.Affine(1, 1)) })
	if loss[0] != 0 || slices.ContainsFunc(gradient, func(v float32) bool { return v != 0 }) {
		t.Errorf("the loss is %v and the gradient begins %v, want zeros", loss, gradient[:3])
	}
}

func TestAugmentDrawsCoverTheirRanges(t *testing.T) {
	for side, want := range map[int][2]float32{256: {32, 256}, 30: {4, 29}, 36: {5, 36}} {
		draws := make([]float32, 5000*vision.AugmentDraws)
		vision.DrawAugment(draws, side, rand.New(rand.NewPCG(1, 1)))
		reach, lastCentre := want[0], want[1]
		for column, bounds := range [][2]float32{{0, 1}, {0, 1}, {0, 1}, {-reach, reach}, {-reach, reach}, {0, lastCentre}, {0, lastCentre}} {
			var values []float32
			for row := range slices.Chunk(draws, vision.AugmentDraws) {
				values = append(values, row[column])
			}
			enginetest.WantClose(t, "the extremes", []float32{slices.Min(values), slices.Max(values)}, bounds[:], 2e-3)
		}
	}
}

func TestJudgesRefuseOtherFiles(t *testing.T) {
	home := t.TempDir()
	enginetest.Must(t, standin.Write(home, standin.Tiny()))
	clip, vgg, config := standin.Path(home, hub.CLIP), standin.Path(home, hub.VGG16), filepath.Join(home, "config.json")
	wantError := func(err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
	_, err := vision.OpenLPIPS(clip, vgg)
	wantError(err, clip+": its tensors do not fit")
	_, err = vision.OpenLPIPS(vgg, clip)
	wantError(err, "lin0.model.1.weight")
	for text, want := range map[string]string{`{"vision_config": {"patch_size": 0}}`: "not the config", "<html>": "not the config", "{}": "misshapen"} {
		enginetest.Must(t, os.WriteFile(config, []byte(text), 0o600))
		_, err = vision.OpenCLIP(config, clip)
		wantError(err, want)
	}
}
