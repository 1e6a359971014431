package engine

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// Variable is a tensor that outlives a run: a weight, an optimiser moment or
// an image pool. Any number of graphs may read it.
type Variable struct {
	Shape Shape
	// Data is the host's copy. Call Backend.Fetch before reading what a program
	// has updated, and Touch after writing.
	Data []float32
	// Fill, if set, writes the values of a frozen variable on demand, and Data
	// starts nil. A back end that works from its own copy then holds only that.
	// It may be called any number of times, from any goroutine.
	Fill func(dst []float32)

	filled   sync.Once
	version  atomic.Uint64
	attached sync.Map
}

// NewVariable returns a variable of zeros.
func NewVariable(shape ...int) *Variable {
	return VariableOf(make([]float32, Shape(shape).Len()), shape...)
}

// VariableOf returns a variable that takes ownership of data.
func VariableOf(data []float32, shape ...int) *Variable {
	if len(data) != Shape(shape).Len() {
		panic(fmt.Sprintf("engine: %d values do not fill shape %v", len(data), shape))
	}
	return &Variable{Shape: shape, Data: data}
}

// Deferred returns a frozen variable whose values come from fill.
func Deferred(fill func(dst []float32), shape ...int) *Variable {
	return &Variable{Shape: shape, Fill: fill}
}

// Values returns Data, after filling it for good if the variable is deferred.
func (v *Variable) Values() []float32 {
	if v.Fill != nil {
		v.filled.Do(func() {
			v.Data = make([]float32, v.Shape.Len())
			v.Fill(v.Data)
		})
	}
	return v.Data
}

// Touch tells back ends that Data has changed, so that they renew their copies.
func (v *Variable) Touch() { v.version.Add(1) }

// Version changes with each Touch.
func (v *Variable) Version() uint64 { return v.version.Load() }

// Attached returns what a back end keeps with v under key, such as packed
// weights, creating it on first use. It is shared by all programs, and lives as
// long as v.
func (v *Variable) Attached(key any, create func() any) any {
	held, ok := v.attached.Load(key)
	if !ok {
		held, _ = v.attached.LoadOrStore(key, create())
	}
	return held
}

// Variable returns the variable that v reads, or nil if v is anything else.
func (v *Value) Variable() *Variable {
	read, _ := v.Origin().Op.(Read)
	return read.Variable
}

// Origin returns the value whose elements v stands for, looking through Detach
// and Reshape. Its shape may differ from v's.
func (v *Value) Origin() *Value {
	switch op := v.Op.(type) {
	case Detach:
		return op.Source.Origin()
	case Reshape:
		return v.Inputs[0].Origin()
	default:
		return v
	}
}
