package vision

import (
	"context"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/internal/pcg64"
	"frost/model/nn"
	"frost/model/weights"
)

// reference/dump_scores.py writes testdata/scoring.safetensors.

func scoringDump(t *testing.T, prefix string) Tensors {
	t.Helper()
	file, err := weights.Read("testdata/scoring.safetensors")
	enginetest.Must(t, err)
	below := Tensors{}
	for name, tensor := range file.Tensors {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			below[rest] = tensor
		}
	}
	return below
}

func scoringCPU(t testing.TB, threads int) engine.Backend {
	backend, err := cpu.New(cpu.Options{Threads: threads})
	enginetest.Must(t, err)
	t.Cleanup(func() { enginetest.Must(t, backend.Close()) })
	return backend
}

func tinyLike(s ViTShape) ViTShape {
	s.Width, s.Heads, s.Hidden, s.Layers, s.Patch, s.Grid = 8, 2, 32, 2, 4, 3
	return s
}

func wantDump(t *testing.T, backend engine.Backend, network nn.Func, input, output string) {
	t.Helper()
	dump, g := scoringDump(t, ""), engine.NewGraph()
	n, c, h, w := engine.Shape(dump[input].Shape).NHWC()
	y := network(g.Constant(nn.FromTorch(dump[input]), n, h, w, c))
	g.Output(y)
	enginetest.WantClose(t, output, enginetest.Run(t, backend, g).Of(y), dump[output].Data, 2e-5)
}

func TestTransformersMatchPyTorch(t *testing.T) { checkTransformers(t, scoringCPU(t, 1)) }

func checkTransformers(t *testing.T, backend engine.Backend) {
	for _, c := range []struct {
		file          string
		shape         ViTShape
		input, output string
	}{
		{"clip", CLIPShape, "square", "class"},
		{"vit", DINOShape, "square", "class"},
		{"dino", DINOShape, "square", "class"},
		{"dino", DINOShape, "wide", "keys"},
		{"dinov2", DINOv2Shape, "wide", "class"},
		{"dinov2", DINOv2Shape, "wide", "keys"},
	} {
		vit := NewViT(tinyLike(c.shape))
		enginetest.Must(t, vit.Load(scoringDump(t, c.file+"/")))
		wantDump(t, backend, func(x *engine.Value) *engine.Value {
			class, keys := vit.Describe(x)
			return map[string]*engine.Value{"class": class, "keys": keys}[c.output]
		}, c.input, c.file+"."+c.output)
		if c.output == "class" {
			wantDump(t, backend, func(x *engine.Value) *engine.Value { return vit.Norm.Forward(ClassToken(vit.Blocks(x)[1])) }, c.input, c.file+".class")
		}
	}
}

func TestATransformerRefusesAnotherOnesWeights(t *testing.T) {
	state := scoringDump(t, "dino/")
	before := maps.Clone(state)
	if err := NewViT(DINOShape).Load(state); err == nil || !strings.Contains(err.Error(), "do not fit") {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(slices.Sorted(maps.Keys(state)), slices.Sorted(maps.Keys(before))) {
		t.Error("Load changed its argument")
	}
}

// seededInception draws what reference/scores.py does, so a wrong name or shape gives other values.
func seededInception() Tensors {
	state := Tensors{"fc.weight": {Shape: []int{inceptionClasses, 0}}}
	for name, u := range NewInception().units {
		seedNormedConv(state, name+".conv", name+".bn", u.Weight.Shape, 1.6)
	}
	return state
}

func seedNormedConv(state Tensors, conv, norm string, kernel engine.Shape, gain float64) {
	draw := func(name string, centre, reach float64, shape ...int) {
		random, data := pcg64.New(uint64(crc32.ChecksumIEEE([]byte(name)))), make([]float32, engine.Shape(shape).Len())
		for i := range data {
			data[i] = float32(centre + reach*(2*random.Uniform()-1))
		}
		state[name] = weights.Tensor{Shape: shape, Data: data}
	}
	out, h, w, in := kernel.NHWC()
	draw(conv+".weight", 0, math.Sqrt(3*gain/float64(in*h*w)), out, in, h, w)
	draw(norm+".weight", 1, 0.5, out)
	draw(norm+".running_var", 1, 0.5, out)
	draw(norm+".bias", 0, 0.125, out)
	draw(norm+".running_mean", 0, 0.125, out)
}

func TestInceptionMatchesPyTorchFID(t *testing.T) { checkInception(t, scoringCPU(t, 1)) }

func checkInception(t *testing.T, backend engine.Backend) {
	network := NewInception()
	enginetest.Must(t, network.Load(seededInception()))
	wantDump(t, backend, func(x *engine.Value) *engine.Value { return network.Forward(x.Affine(1.0/128, -1)) }, "large", "inception")
}

func TestInceptionRefusesTorchvisionsWeights(t *testing.T) {
	if err := NewInception().Load(Tensors{"fc.weight": {Shape: []int{1000, 2048}}}); err == nil || !strings.Contains(err.Error(), "1008 classes") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkScoring times one square picture through each network, on all cores.
func BenchmarkScoring(b *testing.B) {
	inception, dino, dinov2 := NewInception(), NewViT(DINOShape), NewViT(DINOv2Shape)
	for _, c := range []struct {
		name    string
		params  nn.Params
		side    int
		network nn.Func
	}{
		{"inception", inception.Params(), InceptionSide, inception.Forward},
		{"dino", nn.ParamsOf("", dino), 224, func(x *engine.Value) *engine.Value { _, keys := dino.Describe(x); return keys }},
		{"dinov2", nn.ParamsOf("", dinov2), 224, func(x *engine.Value) *engine.Value { class, _ := dinov2.Describe(x); return class }},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.params.Init(1)
			g := engine.NewGraph()
			g.Output(c.network(g.Read(enginetest.Random(1, 1, c.side, c.side, 3))))
			program, feed := enginetest.Compile(b, scoringCPU(b, 0), g), engine.NewFeed(g)
			enginetest.Must(b, program.Run(context.Background(), feed))
			for b.Loop() {
				enginetest.Must(b, program.Run(context.Background(), feed))
			}
		})
	}
}
