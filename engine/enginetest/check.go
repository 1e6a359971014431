// Package enginetest is the table of op cases that every back end must pass.
package enginetest

import (
	"math"
	"math/rand/v2"
	"testing"

	"frost/engine"
	"frost/engine/reference"
)

// Case builds one value from seeded random variables of the given shapes.
type Case struct {
	Name   string
	Shapes []engine.Shape
	Build  func(in ...*engine.Value) *engine.Value
}

// Trial is a case made into a graph whose outputs are the case's value, a loss
// that weighs its elements at random, and the gradient of each variable.
type Trial struct {
	Graph       *engine.Graph
	Variables   []*engine.Variable
	Value, Loss *engine.Value
	Gradients   []*engine.Value
}

// Random returns a variable of standard normal values.
func Random(seed uint64, shape ...int) *engine.Variable {
	random := rand.New(rand.NewPCG(seed, 1))
	variable := engine.NewVariable(shape...)
	for i := range variable.Data {
		variable.Data[i] = float32(random.NormFloat64())
	}
	return variable
}

// Trial builds the case, with the same values each time.
func (c Case) Trial() Trial {
	trial := Trial{Graph: engine.NewGraph()}
	var inputs []*engine.Value
	for i, shape := range c.Shapes {
		trial.Variables = append(trial.Variables, Random(uint64(i+1), shape...))
		inputs = append(inputs, trial.Graph.Read(trial.Variables[i]))
	}
	// The copy leaves the back end free to absorb the op under test.
	trial.Value = c.Build(inputs...).Scale(1)
	trial.Loss = trial.Value.Mul(trial.Graph.Read(Random(0, trial.Value.Shape...))).Mean()
	trial.Gradients = trial.Graph.Gradients(trial.Loss, trial.Variables...)
	trial.Graph.Output(trial.Value, trial.Loss)
	for _, gradient := range trial.Gradients {
		if gradient != nil {
			trial.Graph.Output(gradient)
		}
	}
	return trial
}

// Compile compiles the graphs for the length of the test.
func Compile(t testing.TB, backend engine.Backend, graphs ...*engine.Graph) engine.Program {
	t.Helper()
	program, err := backend.Compile(graphs...)
	Must(t, err)
	t.Cleanup(func() { Must(t, program.Close()) })
	return program
}

// Run compiles and runs graphs that have no inputs, and returns their outputs.
func Run(t testing.TB, backend engine.Backend, graphs ...*engine.Graph) *engine.Feed {
	t.Helper()
	feed := engine.NewFeed(graphs...)
	Must(t, Compile(t, backend, graphs...).Run(t.Context(), feed))
	return feed
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// RelativeError is |got − want|/|want| in the L2 norm, or |got| if want is zero.
func RelativeError(got, want []float32) float64 {
	var difference, size float64
	for i, w := range want {
		difference += (float64(got[i]) - float64(w)) * (float64(got[i]) - float64(w))
		size += float64(w) * float64(w)
	}
	if size == 0 {
		size = 1
	}
	return math.Sqrt(difference / size)
}

// WantClose fails unless got is within a relative L2 error of want.
func WantClose(t testing.TB, name string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, len(got), len(want))
	}
	if relative := RelativeError(got, want); math.IsNaN(relative) || relative > tolerance {
		t.Errorf("%s: relative error %.2g, want at most %.2g", name, relative, tolerance)
	}
}

// Check compares the case's value and gradients on a back end with the reference.
func (c Case) Check(t testing.TB, backend engine.Backend, tolerance float64) {
	t.Helper()
	trial := c.Trial()
	got, want := Run(t, backend, trial.Graph), Run(t, reference.New(), trial.Graph)
	WantClose(t, "value", got.Of(trial.Value), want.Of(trial.Value), tolerance)
	for _, gradient := range trial.Gradients {
		if gradient != nil {
			WantClose(t, "gradient "+gradient.String(), got.Of(gradient), want.Of(gradient), tolerance)
		}
	}
}

// Suite checks every op on a back end, to a relative L2 error.
func Suite(t *testing.T, backend engine.Backend, tolerance float64) {
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) { c.Check(t, backend, tolerance) })
	}
	t.Run("exchange", func(t *testing.T) { checkExchange(t, backend) })
	t.Run("adam", func(t *testing.T) { checkAdam(t, backend, plainAdam, tolerance) })
	t.Run("adam/clipped", func(t *testing.T) {
		checkAdam(t, backend, engine.Adam{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-3, Decay: 0.5, MaxNorm: 0.25}, tolerance)
	})
	t.Run("adam/non-finite", func(t *testing.T) { checkAdamSkips(t, backend) })
	t.Run("assign", func(t *testing.T) { checkAssign(t, backend, tolerance) })
	t.Run("assign/share", func(t *testing.T) { checkAttract(t, backend) })
	t.Run("deferred", func(t *testing.T) { checkDeferred(t, backend, tolerance) })
	t.Run("touch", func(t *testing.T) { checkTouch(t, backend, tolerance) })
	t.Run("cancel", func(t *testing.T) { checkCancel(t, backend) })
}
