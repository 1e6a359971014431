package enginetest

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"frost/engine"
	"frost/engine/reference"
)

func checkExchange(t *testing.T, backend engine.Backend) {
	pool := engine.VariableOf([]float32{10, 11, 20, 21, 30, 31}, 3, 2)
	g := engine.NewGraph()
	images, choices := g.Input(4, 2), g.Input(4, 2)
	traded := images.Exchange(pool, choices)
	g.Output(traded)
	feed := engine.NewFeed(g)
	copy(feed.Of(images), []float32{1, 2, 3, 4, 5, 6, 7, 8})
	// Store only, swap with what was just stored, keep, and swap with an old image.
	copy(feed.Of(choices), []float32{engine.Keep, 0, 0, 0, engine.Keep, engine.Keep, 2, 2})
	Must(t, Compile(t, backend, g).Run(t.Context(), feed))
	Must(t, backend.Fetch(pool))
	WantClose(t, "images", feed.Of(traded), []float32{1, 2, 1, 2, 5, 6, 30, 31}, 0)
	WantClose(t, "pool", pool.Data, []float32{3, 4, 20, 21, 7, 8}, 0)
}

// descent is a small network that Adam trains, and a second graph that sees
// both its old result and its new weights.
type descent struct {
	adam           engine.Adam
	states         []engine.AdamState
	x, rates       value
	norm, progress value
	program        engine.Program
	feed           *engine.Feed
}

var plainAdam = engine.Adam{Beta1: 0.5, Beta2: 0.999, Epsilon: 1e-8}

func newDescent(t *testing.T, backend engine.Backend, adam engine.Adam) descent {
	weight, bias := Random(1, 37, 3, 3, 32), Random(2, 37)
	d := descent{
		adam:   adam,
		states: []engine.AdamState{engine.NewAdamState(weight), engine.NewAdamState(bias)},
	}
	update, after := engine.NewGraph(), engine.NewGraph()
	forward := func(x value) value { return x.Conv(x.Graph().Read(weight), x.Graph().Read(bias), window(1, 1)) }
	d.x, d.rates = update.Input(1, 9, 8, 32), update.Input(engine.AdamRates)
	y := forward(d.x)
	d.norm = d.adam.Step(d.rates, d.states, update.Gradients(y.Square().Mean(), weight, bias))
	update.Output(d.norm)
	d.progress = forward(after.Detach(d.x)).Add(after.Detach(y))
	after.Output(d.progress)
	d.program, d.feed = Compile(t, backend, update, after), engine.NewFeed(update, after)
	return d
}

func (d descent) step(t *testing.T, step int, x []float32) {
	copy(d.feed.Of(d.x), x)
	d.adam.SetRates(d.feed.Of(d.rates), 0.05, step)
	d.program.Preload(d.feed)
	Must(t, d.program.Run(t.Context(), d.feed))
}

func checkAdam(t *testing.T, backend engine.Backend, adam engine.Adam, tolerance float64) {
	got, want := newDescent(t, backend, adam), newDescent(t, reference.New(), adam)
	for step := 1; step <= 3; step++ {
		x := Random(uint64(10+step), got.x.Shape...).Data
		got.step(t, step, x)
		want.step(t, step, x)
		WantClose(t, "norm", got.feed.Of(got.norm), want.feed.Of(want.norm), tolerance)
		WantClose(t, "second graph", got.feed.Of(got.progress), want.feed.Of(want.progress), tolerance)
	}
	for i, state := range got.states {
		Must(t, backend.Fetch(state.Weight, state.First, state.Second))
		WantClose(t, "weight", state.Weight.Data, want.states[i].Weight.Data, tolerance)
		WantClose(t, "first moment", state.First.Data, want.states[i].First.Data, tolerance)
		WantClose(t, "second moment", state.Second.Data, want.states[i].Second.Data, tolerance)
	}
}

func checkAdamSkips(t *testing.T, backend engine.Backend) {
	d := newDescent(t, backend, plainAdam)
	state := d.states[0]
	before := slices.Clone(state.Weight.Data)
	x := Random(3, d.x.Shape...).Data
	x[100] = float32(math.Inf(1))
	d.step(t, 1, x)
	if norm := float64(d.feed.Of(d.norm)[0]); !math.IsNaN(norm) && !math.IsInf(norm, 0) {
		t.Errorf("the norm is %v, want it not finite", norm)
	}
	Must(t, backend.Fetch(state.Weight, state.Second))
	WantClose(t, "weight", state.Weight.Data, before, 0)
	WantClose(t, "second moment", state.Second.Data, make([]float32, len(before)), 0)
}

// checkAssign doubles a weight in each run, between two uses of it.
func checkAssign(t *testing.T, backend engine.Backend, tolerance float64) {
	weight := Random(1, 20, 24)
	original := slices.Clone(weight.Data)
	g := engine.NewGraph()
	x := g.Read(Random(2, 1, 1, 9, 24))
	before := x.Linear(g.Read(weight), nil)
	g.Read(weight).Scale(2).Assign(weight)
	after, eighth := x.Linear(g.Read(weight), nil).Scale(0.5), g.Read(weight).Scale(0.125)
	g.Output(before, after, eighth)
	program, feed := Compile(t, backend, g), engine.NewFeed(g)
	for range 3 {
		Must(t, program.Run(t.Context(), feed))
		WantClose(t, "the use after", feed.Of(after), feed.Of(before), tolerance)
	}
	WantClose(t, "the weight over 8", feed.Of(eighth), original, 0)
	Must(t, backend.Fetch(weight))
	WantClose(t, "the fetched weight", weight.Data[:1], []float32{8 * original[0]}, 0)
}

// checkAttract goes a quarter of the way to a target, twice.
func checkAttract(t *testing.T, backend engine.Backend) {
	for _, length := range []int{13, 40 << 10} {
		average, target := Random(1, length), Random(2, length)
		want := slices.Clone(target.Data)
		for i, start := range average.Data {
			want[i] += (start - want[i]) * 9 / 16
		}
		g := engine.NewGraph()
		g.Read(target).Attract(average, g.Constant([]float32{0.25}, 1))
		Run(t, backend, g)
		Run(t, backend, g)
		Must(t, backend.Fetch(average))
		WantClose(t, "the average", average.Data, want, 1e-6)
	}
}

// checkDeferred runs the convolutions with every variable filled on demand.
func checkDeferred(t *testing.T, backend engine.Backend, tolerance float64) {
	for _, c := range convCases() {
		trial := c.Trial()
		want := Run(t, reference.New(), trial.Graph)
		for _, variable := range trial.Variables {
			values := variable.Data
			variable.Data, variable.Fill = nil, func(dst []float32) { copy(dst, values) }
		}
		got := Run(t, backend, trial.Graph)
		WantClose(t, c.Name, got.Of(trial.Value), want.Of(trial.Value), tolerance)
		WantClose(t, c.Name+": gradient", got.Of(trial.Gradients[0]), want.Of(trial.Gradients[0]), tolerance)
	}
}

// checkTouch makes sure that a back end's copies follow the variable.
func checkTouch(t *testing.T, backend engine.Backend, tolerance float64) {
	trial := Conv(engine.Shape{1, 9, 9, 32}, 32, 3, window(1, 1)).Trial()
	program, got := Compile(t, backend, trial.Graph), engine.NewFeed(trial.Graph)
	Must(t, program.Run(t.Context(), got))
	slices.Reverse(trial.Variables[1].Data)
	trial.Variables[1].Touch()
	Must(t, program.Run(t.Context(), got))
	WantClose(t, "value", got.Of(trial.Value), Run(t, reference.New(), trial.Graph).Of(trial.Value), tolerance)
}

func checkCancel(t *testing.T, backend engine.Backend) {
	graph := unary("", value.Tanh).Trial().Graph
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Compile(t, backend, graph).Run(ctx, engine.NewFeed(graph)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run returned %v", err)
	}
}
