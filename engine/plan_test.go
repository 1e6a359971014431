package engine_test

import (
	"math/rand/v2"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/engine/reference"
)

func absorbNothing(*engine.Value, int) bool { return false }

func absorbAbs(consumer *engine.Value, input int) bool {
	op, ok := consumer.Inputs[input].Op.(engine.Pointwise)
	return ok && op.Func == engine.Abs
}

// Replays random graphs on an arena that records who wrote each byte.
func TestPlanNeverOverwritesALiveValue(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		g := engine.NewGraph()
		values := []*engine.Value{g.Input(70), g.Input(300)}
		for range 60 {
			a, b := values[random.IntN(len(values))], values[random.IntN(len(values))]
			values = append(values, a.Abs(), a.Concat(g.Detach(b), 0).Slice(0, 0, 1+random.IntN(a.Shape[0])))
		}
		for _, v := range values[len(values)-9:] {
			g.Output(v.Tanh().Sqrt(), v.Exp().Sqrt())
		}
		plan, err := engine.NewPlan([]*engine.Graph{g}, absorbAbs)
		enginetest.Must(t, err)
		if seed%2 == 1 {
			plan.PairTwins()
		}
		owners := make([]*engine.Buffer, plan.Place())
		write := func(v *engine.Value) {
			for i := range plan.Buffer(v).Bytes {
				owners[plan.Buffer(v).Offset+i] = plan.Buffer(v)
			}
		}
		var read func(values []*engine.Value)
		read = func(values []*engine.Value) {
			for _, v := range values {
				if plan.Absorbed(v) {
					read(v.Inputs)
					continue
				}
				for i := range plan.Buffer(v).Bytes {
					if owners[plan.Buffer(v).Offset+i] != plan.Buffer(v) {
						t.Fatalf("seed %d: %v was overwritten", seed, v)
					}
				}
			}
		}
		for _, v := range plan.Inputs {
			write(v)
		}
		for step, v := range plan.Steps {
			write(v)
			if plan.Twins(step) {
				read(plan.Steps[step+1].Inputs)
				write(plan.Steps[step+1])
			}
			read(v.Inputs)
			read(plan.Steps[step : step+1])
		}
		read(plan.Outputs)
	}
}

func TestBothDirectionsOfACycleAreTwins(t *testing.T) {
	weights, g := []*engine.Variable{engine.NewVariable(9), engine.NewVariable(9)}, engine.NewGraph()
	cycle := func(there, back *engine.Variable) *engine.Value {
		return g.Input(9).Mul(g.Read(there)).Tanh().Mul(g.Read(back)).Square().Mean()
	}
	g.Output(g.Gradients(cycle(weights[0], weights[1]).Add(cycle(weights[1], weights[0])), weights...)...)
	plan, err := engine.NewPlan([]*engine.Graph{g}, absorbNothing)
	enginetest.Must(t, err)
	plan.PairTwins()
	// The two last sums take their terms in opposite orders.
	for step, v := range plan.Steps[:len(plan.Steps)-2] {
		if !plan.Twins(step) && !plan.Twins(step-1) {
			t.Errorf("%v runs alone", v)
		}
	}
}

func TestTwinsDoNotPassAnUpdate(t *testing.T) {
	weight, g := engine.NewVariable(9), engine.NewGraph()
	before := g.Read(weight).Tanh()
	before.Assign(weight)
	g.Output(g.Read(weight).Tanh())
	plan, err := engine.NewPlan([]*engine.Graph{g}, absorbNothing)
	enginetest.Must(t, err)
	if plan.PairTwins(); plan.Steps[1].Op != (engine.Assign{}) {
		t.Errorf("the steps are %v", plan.Steps)
	}
}

func TestChainsOfALossShareTheirMemory(t *testing.T) {
	arenaBytes := func(chains int) int {
		weight := engine.NewVariable(1000)
		g := engine.NewGraph()
		loss := g.Input(1)
		for range chains {
			x := g.Read(weight)
			for range 30 {
				x = x.Tanh()
			}
			loss = loss.Add(x.Mul(x).Sum(0, 1))
		}
		g.Output(g.Gradients(loss, weight)...)
		plan, err := engine.NewPlan([]*engine.Graph{g}, absorbNothing)
		enginetest.Must(t, err)
		return plan.Place()
	}
	if one, four := arenaBytes(1), arenaBytes(4); four > one*5/4 {
		t.Errorf("one chain takes %d bytes and four take %d", one, four)
	}
}

func TestPlanRefusesAValueFromALaterGraph(t *testing.T) {
	first, second := engine.NewGraph(), engine.NewGraph()
	first.Output(first.Detach(second.Input(1).Abs()).Abs())
	if _, err := engine.NewPlan([]*engine.Graph{first, second}, absorbNothing); err == nil {
		t.Error("the plan was accepted")
	}
}

func TestRecomputeTradesMemoryForTheSameGradient(t *testing.T) {
	run := func(recompute bool) (gradient []float32, bytes int) {
		weight, g := enginetest.Random(1, 1000), engine.NewGraph()
		x := g.Read(weight)
		for range 8 {
			input := x
			block := func() *engine.Value {
				return input.Tanh().GELU().SiLU().Sigmoid().Tanh().Mul(g.Read(weight)).Add(input)
			}
			if recompute {
				x = g.Recompute(block)
			} else {
				x = block()
			}
		}
		result := g.Gradients(x.Mean(), weight)[0]
		g.Output(result)
		return enginetest.Run(t, reference.New(), g).Of(result), enginetest.Compile(t, reference.New(), g).Bytes()
	}
	want, kept := run(false)
	got, recomputed := run(true)
	enginetest.WantClose(t, "gradient", got, want, 0)
	if recomputed > kept/2 {
		t.Errorf("the arena is %d bytes with recomputation and %d without", recomputed, kept)
	}
}
