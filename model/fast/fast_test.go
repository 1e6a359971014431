package fast

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/model/nn"
)

var standard = Shape{Width: 32, Blocks: 7}

func newStandard() *Generator {
	g := NewGenerator(standard)
	g.Init("a2b", 1)
	return g
}

func translate(t *testing.T, network *Generator, pixels []float32, side int) []float32 {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	enginetest.Must(t, err)
	defer backend.Close()
	g := engine.NewGraph()
	y := network.Forward(g.Constant(pixels, 1, side, side, 3))
	g.Output(y)
	return enginetest.Run(t, backend, g).Of(y)
}

func TestStandardGeneratorIsSmall(t *testing.T) {
	network, g := newStandard(), engine.NewGraph()
	g.Output(network.Forward(g.Input(1, 256, 256, 3)))
	plan, err := engine.NewPlan([]*engine.Graph{g}, func(*engine.Value, int) bool { return false })
	enginetest.Must(t, err)
	var weights, products int
	for _, param := range nn.ParamsOf("", network) {
		weights += param.Shape.Len()
	}
	for _, v := range plan.Steps {
		switch v.Op.(type) {
		case engine.Conv:
			products += v.Shape.Len() * v.Inputs[1].Shape[1:].Len()
		case engine.ConvTranspose:
			products += v.Inputs[0].Shape.Len() * v.Inputs[1].Shape[1:].Len()
		}
	}
	t.Logf("%d parameters, %d multiply-adds", weights, products)
	if weights > 1e6 || products > 3e9 || products == 0 {
		t.Error("want at most 1 M parameters and 3 G multiply-adds")
	}
}

func TestStartsNearTheIdentity(t *testing.T) {
	const side = 48
	random, pixels := rand.New(rand.NewPCG(1, 2)), make([]float32, side*side*3)
	for i := range pixels {
		pixels[i] = 2*random.Float32() - 1
	}
	if gap := enginetest.RelativeError(translate(t, newStandard(), pixels, side), pixels); gap > 0.4 {
		t.Errorf("a new generator is %.2f away from its input", gap)
	}
}

// A checkerboard is a pattern that a network adds to a flat picture.
func TestFlatPicturesStayFlatWhateverTheWeights(t *testing.T) {
	const side = 32
	network := NewGenerator(Shape{Width: 4})
	Init(nn.ParamsOf("", network), 3)
	pixels := translate(t, network, slices.Repeat([]float32{0.5, -0.2, 0.1}, side*side), side)
	if math.Abs(float64(pixels[0])-0.5) < 0.05 {
		t.Fatal("the network changes too little to tell")
	}
	enginetest.WantClose(t, "pixels", pixels, slices.Repeat(pixels[:3], side*side), 1e-3)
}

func TestBuild(t *testing.T) {
	description, err := json.Marshal(newStandard().Architecture())
	enginetest.Must(t, err)
	if built, err := Build(description); err != nil || built.Architecture() != standard {
		t.Errorf("%s builds %v (%v)", description, built, err)
	}
	for _, damaged := range []string{``, `{}`, `{"width":1e9}`, `{"width":8,"blocks":-1}`} {
		if _, err := Build([]byte(damaged)); err == nil {
			t.Errorf("%q was built", damaged)
		}
	}
}

func TestPatchCriticTellsLightFromDark(t *testing.T) {
	backend, err := cpu.New(cpu.Options{Threads: 1})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, backend.Close()) }()
	for _, layers := range []int{3, 5} { // 80 pixels are not whole patches of 32
		critic := NewPatchCritic(8, layers)
		Init(nn.ParamsOf("", critic), 1)
		g := engine.NewGraph()
		day := g.Read(enginetest.Random(1, 1, 80, 80, 3)).Abs().Scale(0.3)
		gap := critic.Forward(day).Sub(critic.Forward(day.Scale(0.2))).Abs().Mean()
		g.Output(gap)
		if got := enginetest.Run(t, backend, g).Of(gap)[0]; got < 0.02 {
			t.Errorf("with %d layers, dimming a picture moves its scores by only %g", layers, got)
		}
	}
}
