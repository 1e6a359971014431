package engine_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/engine/reference"
)

func TestReferenceKeepsTheBackendContract(t *testing.T) {
	enginetest.Suite(t, reference.New(), 0)
}

// The slope of the loss along each gradient must equal that gradient's length.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, c := range enginetest.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			trial := c.Trial()
			program := enginetest.Compile(t, reference.New(), trial.Graph)
			run := func() *engine.Feed {
				feed := engine.NewFeed(trial.Graph)
				enginetest.Must(t, program.Run(t.Context(), feed))
				return feed
			}
			start := run()
			for i, gradient := range trial.Gradients {
				if gradient == nil {
					continue
				}
				// Half gradient, half noise: a gradient that lacks a term is caught too.
				g := start.Of(gradient)
				direction := enginetest.Random(99, len(g)).Data
				length := enginetest.RelativeError(g, make([]float32, len(g)))
				var want float64
				for j := range g {
					direction[j] = g[j]/float32(length) + direction[j]/float32(2*math.Sqrt(float64(len(g))))
					want += float64(direction[j]) * float64(g[j])
				}
				lossAfter := func(move float32) float64 {
					for j := range g {
						trial.Variables[i].Data[j] += move * direction[j]
					}
					return float64(run().Of(trial.Loss)[0])
				}
				const h = 4e-3
				got := (lossAfter(h) - lossAfter(-2*h)) / (2 * h)
				lossAfter(h)
				rounding := 2e-7 * math.Abs(float64(start.Of(trial.Loss)[0])) / h
				if miss := math.Abs(got - want); math.IsNaN(miss) || miss > 0.01*length+rounding {
					t.Errorf("input %d: the loss has slope %g, its gradient says %g", i, got, want)
				}
			}
		})
	}
}

func TestEveryPointwiseFuncHasACase(t *testing.T) {
	seen := map[engine.Func]bool{}
	for _, c := range enginetest.Cases() {
		plan, err := engine.NewPlan([]*engine.Graph{c.Trial().Graph}, absorbNothing)
		enginetest.Must(t, err)
		for _, step := range plan.Steps {
			if op, ok := step.Op.(engine.Pointwise); ok {
				seen[op.Func] = true
			}
		}
	}
	for fn := range engine.FuncCount {
		if !seen[fn] {
			t.Errorf("no case uses pointwise function %d", fn)
		}
	}
}

func TestSharedWeightSumsEveryContribution(t *testing.T) {
	const uses = 300
	weight := engine.VariableOf([]float32{2}, 1)
	g := engine.NewGraph()
	loss := g.Read(weight)
	for i := range uses {
		loss = loss.Add(g.Read(weight).Scale(float32(i)))
	}
	gradient := g.Gradients(loss, weight)[0]
	g.Output(gradient)
	got := enginetest.Run(t, reference.New(), g).Of(gradient)
	enginetest.WantClose(t, "gradient", got, []float32{1 + uses*(uses-1)/2}, 0)
}

func TestDetachedAndUnusedWeightsGetNoGradient(t *testing.T) {
	used, detached, unused := engine.VariableOf([]float32{3}, 1), engine.VariableOf([]float32{5}, 1), engine.NewVariable(1)
	g := engine.NewGraph()
	loss := g.Read(used).Mul(g.Detach(g.Read(detached).Mul(g.Read(used))))
	gradients := g.Gradients(loss, used, detached, unused)
	if gradients[1] != nil || gradients[2] != nil {
		t.Fatalf("gradients = %v, want only the first", gradients)
	}
	g.Output(gradients[0])
	enginetest.WantClose(t, "gradient", enginetest.Run(t, reference.New(), g).Of(gradients[0]), []float32{15}, 0)
}

func TestWiringMistakesPanic(t *testing.T) {
	for want, build := range map[string]func(g *engine.Graph){
		"differentiated once": func(g *engine.Graph) {
			weight := engine.NewVariable(1)
			loss := g.Read(weight).Square()
			g.Gradients(loss, weight)
			g.Gradients(loss, weight)
		},
		"not a scalar":  func(g *engine.Graph) { g.Gradients(g.Input(2)) },
		"another graph": func(g *engine.Graph) { g.Input(2).Add(engine.NewGraph().Input(2)) },
		"[[2 3] [3 2]]": func(g *engine.Graph) { g.Input(2, 3).Add(g.Input(3, 2)) },
		"engine.Conv": func(g *engine.Graph) {
			g.Input(1, 2, 2, 3).Conv(g.Input(4, 3, 3, 3), nil, engine.Window{Stride: 1})
		},
		"engine.Resample": func(g *engine.Graph) { g.Input(1, 3, 3, 1).ReflectPad(3) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the panic is %q", got)
				}
			}()
			build(engine.NewGraph())
		})
	}
}
