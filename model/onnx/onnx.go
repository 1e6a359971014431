// Package onnx writes a generator as an ONNX model, by translating the graph
// that its Forward builds. Maps are [n, c, h, w] there, with n, h and w free.
package onnx

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"frost/engine"
	"frost/engine/cpu"
	"frost/model/nn"
	"frost/model/weights"
)

const (
	inputName  = "image"
	outputName = "translated"
)

// Encode returns the model file of a generator. To the metadata it adds the
// shortest side that the file accepts.
func Encode(ctx context.Context, generator nn.Generator, metadata map[string]string) ([]byte, error) {
	multiple, minimum := generator.Grid()
	// At this size even the smallest map shows which resampling it goes through.
	input := engine.NewGraph().Input(1, 4*minimum, 4*minimum, 3)
	output := generator.Forward(input)
	w := &writer{names: map[*engine.Value]string{}, varies: map[*engine.Value]bool{input: true}}
	w.trace(output)
	if err := w.fold(ctx, input.Graph()); err != nil {
		return nil, err
	}
	shape := w.node("Shape", []string{inputName})
	w.names[input] = w.padToMultiple(inputName, shape, multiple)
	for _, v := range w.steps {
		if w.names[v] = w.convert(v); w.names[v] == "" {
			return nil, fmt.Errorf("the network has a step, %v, that frost cannot write as ONNX", v)
		}
	}
	w.nodes = append(w.nodes, nodeProto("Slice", []string{w.names[output], w.integers(0, 0, 0, 0), shape}, outputName, nil))

	// A mirror gives fewer pixels than the picture has.
	described := map[string]string{"minimum_side": strconv.Itoa(minimum/2 + 1)}
	maps.Copy(described, metadata)
	file := modelProto(w.nodes, w.initializers, described)
	if len(file) > math.MaxInt32 {
		return nil, errors.New("the network is over the 2 GB that an ONNX file can hold")
	}
	return file, nil
}

type writer struct {
	// varies says of each value seen whether it depends on the picture.
	varies map[*engine.Value]bool
	// steps are those that do, in order, and fixed the others that steps read.
	steps, fixed []*engine.Value
	folded       *engine.Feed

	names               map[*engine.Value]string
	nodes, initializers []message
}

func (w *writer) trace(v *engine.Value) (varies bool) {
	if varies, seen := w.varies[v]; seen {
		return varies
	}
	for _, input := range v.Inputs {
		varies = w.trace(input) || varies
	}
	if w.varies[v] = varies; !varies {
		return false
	}
	if _, statistics := v.Op.(engine.Moments); !statistics { // ONNX's norm computes its own
		w.steps = append(w.steps, v)
	}
	for _, input := range v.Inputs {
		if !w.varies[input] && input.Variable() == nil && !slices.Contains(w.fixed, input) {
			w.fixed = append(w.fixed, input)
		}
	}
	return true
}

// fold computes the kernels that the network derives from its parameters.
func (w *writer) fold(ctx context.Context, g *engine.Graph) error {
	if len(w.fixed) == 0 {
		return nil
	}
	backend, err := cpu.New(cpu.Options{Threads: 1, Precision: "fp32"})
	if err != nil {
		return err
	}
	defer backend.Close()
	g.Output(w.fixed...)
	program, err := backend.Compile(g)
	if err != nil {
		return err
	}
	defer program.Close()
	w.folded = engine.NewFeed(g)
	return program.Run(ctx, w.folded)
}

// tensor returns the elements of a value that does not vary, in ONNX's layout.
func (w *writer) tensor(v *engine.Value) weights.Tensor {
	if variable := v.Variable(); variable != nil {
		return nn.ToTorch(v.Shape, variable.Values())
	}
	return nn.ToTorch(v.Shape, w.folded.Of(v))
}

// operands names values, storing those that do not vary on their first use.
func (w *writer) operands(values ...*engine.Value) (names []string) {
	for _, v := range values {
		if w.names[v] == "" {
			w.names[v] = w.floats(w.tensor(v))
		}
		names = append(names, w.names[v])
	}
	return names
}

// node adds an op and returns the name of its result.
func (w *writer) node(op string, inputs []string, attributes ...attribute) string {
	name := fmt.Sprint(op, "_", len(w.nodes))
	w.nodes = append(w.nodes, nodeProto(op, inputs, name, attributes))
	return name
}

func (w *writer) floats(t weights.Tensor) string {
	name := fmt.Sprint("floats_", len(w.initializers))
	w.initializers = append(w.initializers, tensorProto(name, t.Shape, floatElements, t.Data))
	return name
}

func (w *writer) vector(values ...float32) string {
	return w.floats(weights.Tensor{Shape: []int{len(values)}, Data: values})
}

func (w *writer) integers(values ...int) string {
	name, wide := fmt.Sprint("integers_", len(w.initializers)), make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	w.initializers = append(w.initializers, tensorProto(name, []int{len(values)}, int64Elements, wide))
	return name
}

// padToMultiple mirrors images past their right and bottom, as a Translator does.
func (w *writer) padToMultiple(images, shape string, multiple int) string {
	after := w.node("Mod", []string{w.node("Neg", []string{shape}), w.integers(1, 1, multiple, multiple)})
	pads := w.node("Concat", []string{w.integers(0, 0, 0, 0), after}, intAttribute("axis", 0))
	return w.node("Pad", []string{images, pads}, textAttribute("mode", "reflect"))
}
