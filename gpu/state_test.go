//go:build gpu

package gpu_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/gpu"
	"frost/gpu/gputest"
)

var must = enginetest.Must

// scaler multiplies its input by a variable.
type scaler struct {
	graph   *engine.Graph
	in, out value
	program engine.Program
}

func newScaler(t *testing.T, backend engine.Backend, factor *engine.Variable) scaler {
	s := scaler{graph: engine.NewGraph()}
	s.in = s.graph.Input(factor.Shape...)
	s.out = s.in.Mul(s.graph.Read(factor))
	s.graph.Output(s.out)
	s.program = enginetest.Compile(t, backend, s.graph)
	return s
}

func (s scaler) feed(input float32) *engine.Feed {
	feed := engine.NewFeed(s.graph)
	s.refill(feed, input)
	return feed
}

func (s scaler) refill(feed *engine.Feed, input float32) {
	copy(feed.Of(s.in), slices.Repeat([]float32{input}, s.in.Shape.Len()))
}

func (s scaler) want(t *testing.T, feed *engine.Feed, want float32) {
	t.Helper()
	if err := s.program.Run(t.Context(), feed); err != nil {
		t.Error(err)
	} else if got := feed.Of(s.out); slices.Min(got) != want || slices.Max(got) != want {
		t.Errorf("got %v to %v, want %v", slices.Min(got), slices.Max(got), want)
	}
}

func filled(element float32, shape ...int) *engine.Variable {
	return engine.VariableOf(slices.Repeat([]float32{element}, engine.Shape(shape).Len()), shape...)
}

// store writes element all over a pool of one slot, on the device.
func store(t *testing.T, backend engine.Backend, pool *engine.Variable, element float32) {
	g := engine.NewGraph()
	g.Read(filled(element, pool.Shape...)).Exchange(pool, g.Constant([]float32{engine.Keep, 0}, 1, 2))
	enginetest.Run(t, backend, g)
}

func TestUpdatesStayOnTheDeviceUntilFetched(t *testing.T) {
	backend, variable := gputest.Open(t, gpu.Options{}), filled(2, 1, 16)
	before := newScaler(t, backend, variable)
	store(t, backend, variable, 3)
	after := newScaler(t, backend, variable)
	before.want(t, before.feed(1), 3)
	after.want(t, after.feed(1), 3)
	if variable.Data[0] != 2 {
		t.Error("the host's copy changed without Fetch")
	}

	elsewhere := newScaler(t, gputest.Open(t, gpu.Options{}), variable)
	must(t, backend.Fetch(variable))
	elsewhere.want(t, elsewhere.feed(1), 3)

	store(t, backend, variable, 4)
	copy(variable.Data, filled(5, 16).Data)
	variable.Touch()
	must(t, backend.Fetch(variable))
	before.want(t, before.feed(1), 5)
}

func TestPreloadsInAnyOrder(t *testing.T) {
	s := newScaler(t, gputest.Open(t, gpu.Options{}), filled(2, 1000))
	a, b, c := s.feed(1), s.feed(2), s.feed(3)
	s.program.Preload(b)
	s.want(t, a, 2)
	for _, feed := range []*engine.Feed{a, c} {
		s.program.Preload(feed)
	}
	s.want(t, b, 4)
	s.want(t, c, 6)
	s.want(t, a, 2)

	s.program.Preload(a)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.program.Run(cancelled, a); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run returned %v", err)
	}
	s.refill(a, 7)
	s.want(t, a, 14)
}

func TestConcurrentRunsPreloadsAndCompiles(t *testing.T) {
	backend := gputest.Open(t, gpu.Options{})
	shared := newScaler(t, backend, filled(2, 4096))
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range 10 {
				input := float32(10*worker + i)
				feed := shared.feed(input)
				shared.program.Preload(feed)
				// Ever larger programs keep moving the arena.
				own := newScaler(t, backend, filled(3, 4096*(i+2)))
				own.want(t, own.feed(input), 3*input)
				shared.want(t, feed, 2*input)
			}
		})
	}
	workers.Wait()
}

func TestRunningOutOfMemoryHarmsNothing(t *testing.T) {
	backend := gputest.Open(t, gpu.Options{})
	small := newScaler(t, backend, filled(2, 64))
	for name, count := range map[string]int{"400 GB in all": 1_000_000_000, "past 32-bit indices": 3_000_000_000} {
		g := engine.NewGraph()
		var held []value
		for range 100 {
			held = append(held, g.Constant([]float32{1}, 1).Broadcast(engine.Shape{count}, 0, 1))
		}
		for _, v := range held {
			g.Output(v.Slice(0, 0, 1))
		}
		_, err := backend.Compile(g)
		if !errors.Is(err, engine.ErrMemory) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line about memory", name, err)
		}
		small.want(t, small.feed(1), 2)
	}
}

func onlyOnRig(t *testing.T) {
	if !gputest.OnRig() {
		t.Skip("needs the rig's settings")
	}
}

func TestCollectedVariablesFreeTheirMemory(t *testing.T) {
	onlyOnRig(t)
	t.Setenv("RIG_MEMORY_MIB", "16")
	backend := gputest.Open(t, gpu.Options{})
	for range 10 {
		g := engine.NewGraph()
		g.Output(g.Read(filled(1, 1<<20)).Slice(0, 0, 1))
		program, err := backend.Compile(g)
		must(t, err)
		must(t, program.Close())
		runtime.GC()
	}
}

// project returns a graph's product of ones with a weight.
func project(g *engine.Graph, weight *engine.Variable) value {
	y := g.Read(filled(1, 1, 1, 2, weight.Shape[1])).Linear(g.Read(weight), nil)
	g.Output(y)
	return y
}

func TestFrozenWeightsAreHeldOnceInBF16(t *testing.T) {
	onlyOnRig(t)
	t.Setenv("RIG_MEMORY_MIB", "4") // less than the weights in fp32
	g := engine.NewGraph()
	var weights []*engine.Variable
	var results []value
	for i := range 20 {
		weights = append(weights, engine.Deferred(func(dst []float32) { copy(dst, filled(float32(i), len(dst)).Data) }, 256, 256))
		results = append(results, project(g, weights[i]))
	}
	feed := enginetest.Run(t, gputest.Open(t, gpu.Options{BF16: true}), g)
	for i, weight := range weights {
		if got := feed.Of(results[i])[0]; got != float32(256*i) || weight.Data != nil {
			t.Errorf("weight %d gives %v, and keeps %d values on the host", i, got, len(weight.Data))
		}
	}
}

func TestUpdatesReachACopyThatALaterProgramAsksFor(t *testing.T) {
	backend, weight := gputest.Open(t, gpu.Options{BF16: true}), filled(1, 8, 8)
	doubling, reading := engine.NewGraph(), engine.NewGraph()
	doubling.Read(weight).Scale(2).Assign(weight)
	double := enginetest.Compile(t, backend, doubling)
	must(t, double.Run(t.Context(), engine.NewFeed(doubling)))
	y := project(reading, weight)
	read, feed := enginetest.Compile(t, backend, reading), engine.NewFeed(reading)
	for _, want := range []float32{16, 32} {
		must(t, read.Run(t.Context(), feed))
		enginetest.WantClose(t, "the product", feed.Of(y)[:1], []float32{want}, 0)
		must(t, double.Run(t.Context(), engine.NewFeed(doubling)))
	}
}

// tuned runs a convolution, and returns its result and the choices behind it.
func tuned(t *testing.T, cache, adopt string) (result, choices string) {
	backend := gputest.Open(t, gpu.Options{Cache: cache})
	if adopt != "" && !backend.Adopt(adopt) {
		t.Error("the choices of the same device were turned down")
	}
	trial := enginetest.Conv(engine.Shape{1, 12, 12, 32}, 32, 3, window(1, 1)).Trial()
	return fmt.Sprint(enginetest.Run(t, backend, trial.Graph).Of(trial.Value)), backend.Choices()
}

func TestTimedChoicesAreKept(t *testing.T) {
	onlyOnRig(t)
	cache := t.TempDir()
	first, choices := tuned(t, cache, "")
	t.Setenv("RIG_TIMING", "1")
	if again, _ := tuned(t, cache, ""); again != first {
		t.Error("the cached choice was not used")
	}

	entries, err := filepath.Glob(filepath.Join(cache, "*"))
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(entry)
		must(t, err)
		data[len(data)-2]++
		must(t, os.WriteFile(entry, data, 0o600))
	}
	if retimed, other := tuned(t, cache, ""); retimed == first || other == choices {
		t.Error("with a damaged cache and other timings, the choice is the same")
	}
	if adopted, _ := tuned(t, cache, choices); adopted != first {
		t.Error("the adopted choice was not used")
	}
	if gputest.Open(t, gpu.Options{}).Adopt(strings.Replace(choices, "cuDNN 9", "cuDNN 8", 1)) {
		t.Error("the choices of another cuDNN were adopted")
	}
}
