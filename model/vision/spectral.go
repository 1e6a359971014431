package vision

import (
	"math"
	"math/rand/v2"

	"frost/engine"
	"frost/model/nn"
)

// unitFloor is PyTorch's least divisor in making a unit vector, squared.
const unitFloor = 1e-24

// Spectral is a convolution whose weight is divided by its largest singular
// value (Miyato et al.), as power iteration estimates it.
type Spectral struct {
	Weight *engine.Variable `param:"weight"`
	Bias   *engine.Variable `param:"bias"`
	// U is the estimate of the left singular vector. It does not train, but a
	// checkpoint must hold it.
	U      *engine.Variable
	window engine.Window
}

// NewSpectral returns a layer with a bias, drawn as PyTorch draws one.
func NewSpectral(s nn.ConvShape, random *rand.Rand) *Spectral {
	layer := &Spectral{
		Weight: engine.NewVariable(s.Out, s.Kernel, s.Kernel, s.In), Bias: engine.NewVariable(s.Out), U: engine.NewVariable(s.Out),
		window: engine.Window{Stride: max(s.Stride, 1), Pad: s.Pad},
	}
	bound := 1 / math.Sqrt(float64(s.Kernel*s.Kernel*s.In))
	for _, values := range [][]float32{layer.Weight.Data, layer.Bias.Data} {
		for i := range values {
			values[i] = float32(bound * (2*random.Float64() - 1))
		}
	}
	// Its length does not matter, since the first product with it is normalised.
	for i := range layer.U.Data {
		layer.U.Data[i] = float32(random.NormFloat64())
	}
	return layer
}

// Step takes one step of power iteration in g, and returns the layer that
// results, for inputs in g or in later graphs. Call it once in a graph.
func (s *Spectral) Step(g *engine.Graph) nn.Func {
	v := unitVector(s.matrix(g).Mul(g.Read(s.U).Broadcast(s.matrix(g).Shape, 1, 2)).Sum(0, 1))
	u := unitVector(s.times(v))
	u.Assign(s.U)
	return func(x *engine.Value) *engine.Value {
		g := x.Graph()
		sigma := s.times(g.Detach(v)).Mul(g.Detach(u)).Sum(0, 1)
		// Dividing the result leaves the weight a variable, which back ends pack once.
		y := x.Conv(g.Read(s.Weight), nil, s.window)
		return y.Div(sigma.Broadcast(y.Shape, 0, 4)).Add(g.Read(s.Bias).Broadcast(y.Shape, 0, 3))
	}
}

func (s *Spectral) matrix(g *engine.Graph) *engine.Value {
	return g.Read(s.Weight).Reshape(s.Weight.Shape[0], s.Weight.Shape[1:].Len())
}

func (s *Spectral) times(v *engine.Value) *engine.Value {
	matrix := s.matrix(v.Graph())
	return matrix.Mul(v.Broadcast(matrix.Shape, 0, 1)).Sum(1, 2)
}

func unitVector(v *engine.Value) *engine.Value {
	return v.Div(v.Square().Sum(0, 1).Affine(1, unitFloor).Sqrt().Broadcast(v.Shape, 0, 1))
}
