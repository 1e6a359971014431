package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"frost/engine/cpu/winograd"
)

// againstTwin runs a kernel on every set with the same seeded memory. All of the
// memory is compared with the Go twin's, so a stray write fails too.
func againstTwin(t *testing.T, name string, tolerance float64, run func(r *Runner, memory []float32)) {
	t.Helper()
	result := func(set *Set) []float32 {
		random := rand.New(rand.NewPCG(3, 4))
		memory := make([]float32, 1<<14)
		for i := range memory {
			memory[i] = random.Float32()*4 - 2
		}
		run(NewRunner(set), memory)
		return memory
	}
	for _, set := range machineSets() {
		want := result(plain)
		for i, got := range result(set) {
			if math.Float32bits(got) != math.Float32bits(want[i]) && !(math.Abs(float64(got-want[i])) <= tolerance*max(1, math.Abs(float64(want[i])))) {
				t.Fatalf("%s on %s: element %d is %v, want %v", name, set.Name, i, got, want[i])
			}
		}
	}
}

// inPanels multiplies p a panel at a time.
func inPanels(r *Runner, p Product) {
	for width, left := r.set.Widest(), p.Columns; left > 0; left -= p.Columns {
		p.Columns = min(width, left)
		r.Multiply(&p)
		p.B, p.C = p.B[p.Columns:], p.C[p.Columns:]
		if p.Units != nil {
			p.Units = p.Units[p.Columns:]
		}
	}
}

func TestProductsOfEveryShape(t *testing.T) {
	for rows := 1; rows <= 14; rows++ {
		for _, columns := range []int{1, 7, 8, 13, 16, 27, 32, 41, 48, 55, 64} {
			for variant := range 4 {
				againstTwin(t, fmt.Sprintf("%d×%d variant %d", rows, columns, variant), 1e-5, func(r *Runner, memory []float32) {
					p := Product{
						A: memory, B: memory[1000:], C: memory[4000:], Next: memory[:100],
						Rows: rows, Columns: columns, Segments: 3, Depth: 5, Accumulate: variant%2 == 1,
						ARow: 41, ASegment: 13, AStep: 2, BSegment: 400, BStep: 71, CRow: 67,
					}
					if variant >= 2 && Sets()[0].FastPairs() {
						for i, x := range memory[:3000] {
							memory[i] = pairOf(x*20, memory[i+1]*20)
						}
						p.Units, p.RowUnits = memory[6000:], Strided{memory[7000:], rows % 2}
					}
					inPanels(r, p)
				})
			}
		}
	}
}

func TestMaps(t *testing.T) {
	for fn := range funcCount {
		if (fn == Scales || fn == Pair) && !Sets()[0].FastPairs() {
			continue
		}
		againstTwin(t, fmt.Sprint("map ", fn), 2e-6, func(r *Runner, memory []float32) {
			var operands []Strided
			for i := range maxOperands {
				operands = append(operands, Strided{memory[1000*i:][:1000], 180 + i})
			}
			if fn >= Sum {
				operands[0].Stride = 0
			}
			if fn >= Deviations {
				operands[1].Stride = 0
			}
			for i := range 1000 {
				switch fn {
				case Sqrt:
					operands[1].Data[i] += 2
				case Adam, Pair:
					operands[3].Data[i] = (operands[3].Data[i] + 2) * 1000
				}
			}
			r.Map(fn, Constants{0.3, 0.7, 0.9, 0.1, 0.5, 2, 0.01}, 5, 10*16+8+4+1, operands...)
		})
	}
}

func TestTanhIsAccurateEverywhere(t *testing.T) {
	var x []float32
	for v := float32(1e-20); v < 1e20; v *= 1.01 {
		x = append(x, v, -v)
	}
	for _, set := range Sets() {
		y := make([]float32, len(x))
		NewRunner(set).Map(Tanh, Constants{}, 1, len(x), Strided{Data: y}, Strided{Data: x})
		for i, got := range y {
			if want := math.Tanh(float64(x[i])); !(math.Abs(float64(got)/want-1) < 5e-7) || got*got > 1 {
				t.Fatalf("%s: tanh(%v) = %v, want %v", set.Name, x[i], got, want)
			}
		}
	}
}

func TestSmoothFunctionsHoldAtEveryMagnitude(t *testing.T) {
	x := []float32{0}
	for v := float32(1e-6); v < 1e15; v *= 1.02 {
		x = append(x, v, -v)
	}
	ones := slices.Repeat([]float32{1}, len(x))
	for _, fn := range []Func{Exp, Sigmoid, SiLU, GELU, SiLUGrad, GELUGrad} {
		apply := func(set *Set, x []float32) []float32 {
			y, first := make([]float32, len(x)), x
			if fn >= SiLUGrad {
				first = ones
			}
			NewRunner(set).Map(fn, Constants{1}, 1, len(x), Strided{Data: y}, Strided{Data: first}, Strided{Data: x})
			return y
		}
		want := apply(plain, x)
		for _, set := range machineSets() {
			for i, got := range apply(set, x) {
				if overflows := fn == Exp && x[i] > 88; !overflows && !(math.Abs(float64(got-want[i])) <= 1e-6*max(1, math.Abs(float64(want[i])))) {
					t.Fatalf("%s: map %d of %v = %v, want %v", set.Name, fn, x[i], got, want[i])
				}
			}
			if got := apply(set, slices.Repeat([]float32{float32(math.NaN())}, 16))[0]; !math.IsNaN(float64(got)) {
				t.Errorf("%s: map %d turns NaN into %v", set.Name, fn, got)
			}
		}
	}
}

func TestDot(t *testing.T) {
	for _, length := range []int{1, 8, 15, 16, 83} {
		againstTwin(t, fmt.Sprint("dot ", length), 1e-5, func(r *Runner, memory []float32) {
			memory[1000], memory[1001] = r.Dot(memory[:length], memory[500:], 0.25)
		})
	}
}

func TestTransforms(t *testing.T) {
	for transform := range winograd.Matrices {
		againstTwin(t, fmt.Sprint("transform ", transform), 2e-5, func(r *Runner, memory []float32) {
			r.Transform(winograd.Transform(transform), Tiles{memory[8000:], 50, 900, 101}, Tiles{memory, 180, 800, 45}, 2, 45)
		})
	}
}

func TestTransformPairs(t *testing.T) {
	for _, transform := range winograd.Rounded {
		againstTwin(t, fmt.Sprint("transform ", transform), 0.011, func(r *Runner, memory []float32) {
			for i := range 27 {
				memory[7000+i] *= 500
			}
			pairs := make([]float32, 6000)
			r.TransformPairs(transform, Tiles{pairs, 50, 900, 101}, Tiles{memory, 180, 800, 45}, Strided{memory[777:], 300}, memory[7000:], 2, 27)
			// In hundreds, as the twin may round a half the other way.
			for i, pair := range pairs {
				memory[i], memory[8000+i] = float32(dotPairs(pair, pairOf(1., 0)))/100, float32(dotPairs(pair, pairOf(0., 1)))/100
			}
		})
	}
}

func TestCopyAndTranspose(t *testing.T) {
	for _, rows := range []int{3, 8, 29} {
		againstTwin(t, fmt.Sprint(rows, " rows"), 0, func(r *Runner, memory []float32) {
			r.Transpose(Strided{memory[8000:], 33}, Strided{memory, 50}, rows, 43)
			r.Copy(Strided{memory[12000:], 33}, Strided{memory, 50}, 43, rows)
		})
	}
}

// A tile at the image's edge can hold less than one whole block.
func TestCopyOfNoRowsTouchesNothing(t *testing.T) {
	for _, set := range Sets() {
		dst := []float32{1}
		if NewRunner(set).Copy(Strided{dst, 30}, Strided{[]float32{2}, 30}, 0, 30); dst[0] != 1 {
			t.Errorf("%s wrote %v", set.Name, dst)
		}
	}
}

func TestQuantize(t *testing.T) {
	for _, peakAt := range []int{0, 21, 46, 127} {
		againstTwin(t, fmt.Sprint("peak at ", peakAt), 0, func(r *Runner, memory []float32) {
			memory[peakAt] = -7
			memory[500] = r.Quantize(memory, memory[:2*QuantizeStep], 9000, 64)
		})
	}
}

func TestQuantizeKeepsNaNVisible(t *testing.T) {
	for _, set := range Sets() {
		src := slices.Repeat([]float32{1}, QuantizeStep)
		src[37] = float32(math.NaN())
		if unit := NewRunner(set).Quantize(src, src, 9000, 64); !math.IsNaN(float64(unit)) {
			t.Errorf("%s: the unit is %v", set.Name, unit)
		}
	}
}
