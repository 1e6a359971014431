// Package kernel holds the CPU's inner loops: a matrix product, elementwise
// maps, Winograd's transforms and a transposition. Each has a plain Go twin and
// generated assembly. The Go side checks bounds, and passes the columns left
// over from whole vectors to the next narrower instruction set.
package kernel

//go:generate go run ./generate

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"
	"unsafe"
)

const floatBytes = 4

// Slack is how many elements past its last column a product may read of B.
const Slack = 16

// Set is the kernels for one instruction set.
type Set struct {
	Name string
	// Lanes is the number of float32s in a vector.
	Lanes int
	// Vectors is the widest a product's panel can be.
	Vectors int

	// narrower takes the columns that do not fill a vector. It is nil for Go.
	narrower *Set
	// masks says that products handle a partial last vector themselves.
	masks          bool
	products       [][]func(*productArgs) // by vectors, then rows, each less one
	pairProducts   [][]func(*productArgs) // nil where they would be no faster
	quantize       func(*quantizeArgs)
	pairTransforms []func(*transformArgs)
	dot            func(*dotArgs)
	maps           [funcCount]func(*mapArgs)
	transforms     []func(*transformArgs)
	transpose      func(*transposeArgs)
}

const widestPlain = 16

var plain = &Set{Name: "go", Lanes: 1, Vectors: widestPlain}

// FastPairs reports whether products of pairs beat those of float32s.
func (s *Set) FastPairs() bool { return s.pairProducts != nil }

// vectorsIn divides by Lanes, a power of two.
func (s *Set) vectorsIn(columns int) int { return columns >> bits.TrailingZeros(uint(s.Lanes)) }

// widest returns the fastest set whose vectors fit in that many columns.
func (s *Set) widest(columns int) *Set {
	for s.Lanes > columns && s.narrower != nil {
		s = s.narrower
	}
	return s
}

// cover yields the first column and the width of at most two runs of whole
// vectors that cover the columns. The second overlaps the first, so this suits
// only work that may be done twice.
func (s *Set) cover(columns int) iter.Seq2[int, int] {
	return func(yield func(first, width int) bool) {
		if whole := columns &^ (s.Lanes - 1); yield(0, whole) && whole < columns {
			yield(columns-s.Lanes, s.Lanes)
		}
	}
}

// Sets lists what this machine can run, fastest first.
func Sets() []*Set { return append(machineSets(), plain) }

// Find returns the named set, or the fastest for an empty name.
func Find(name string) (*Set, error) {
	var names []string
	for _, set := range Sets() {
		if name == "" || strings.EqualFold(name, set.Name) {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return nil, fmt.Errorf("this CPU has no %q kernels; choose from %s", name, strings.Join(names, ", "))
}

// Runner calls a set's kernels from one goroutine. It owns their argument
// blocks, so that no call allocates.
type Runner struct {
	set       *Set
	product   productArgs
	quantize  quantizeArgs
	dot       dotArgs
	mapping   mapArgs
	transform transformArgs
	transpose transposeArgs
	spills    []float32 // what a transform has no registers for, or Dot's lanes
}

const spillVectors = 256

// NewRunner returns a runner for the set.
func NewRunner(set *Set) *Runner {
	return &Runner{set: set, spills: Aligned(spillVectors * set.Lanes)}
}

// Widest is the most columns that a product can have.
func (s *Set) Widest() int { return s.Lanes * s.Vectors }

// Widest is that of the runner's set.
func (r *Runner) Widest() int { return r.set.Widest() }

// Aligned returns n zeros that start on a cache line.
func Aligned(n int) []float32 {
	const line = 64
	data := make([]float32, n+line/floatBytes)
	skip := -uintptr(unsafe.Pointer(&data[0])) % line / floatBytes
	return data[skip:][:n]
}

// Strided is a matrix whose row r starts at Data[r*Stride]. With a stride of 0
// all rows are the same one.
type Strided struct {
	Data   []float32
	Stride int
}

func (s Strided) from(row, column int) Strided {
	return Strided{s.Data[row*s.Stride+column:], s.Stride}
}

// reach returns the start of data, after checking that it extends to index last.
func reach(data []float32, last int) *float32 {
	_ = data[last]
	return &data[0]
}
