//go:build gpu

package nvidia

// #include <cudnn.h>
import "C"

import (
	"slices"

	"gorgonia.org/cu"
)

// Operand names one of the three tensors of a convolution y = x ∗ w.
type Operand int

// The operands, in the order that addresses and shapes are given in.
const (
	X Operand = iota
	W
	Y
)

// Convolution asks for one operand from the other two: the forward pass for Y,
// and a gradient for X or W. Shapes are channels-last.
type Convolution struct {
	Result      Operand
	Shapes      [3][4]int
	Stride, Pad int
	BF16        bool
}

// operationNames is what cuDNN calls an operation and its attributes.
type operationNames struct {
	kind                         C.cudnnBackendDescriptorType_t
	x, w, y, window, alpha, beta C.cudnnBackendAttributeName_t
}

var operations = [...]operationNames{
	X: {
		C.CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA, C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
	},
	W: {
		C.CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY, C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, C.CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
	},
	Y: {
		C.CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, C.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, C.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
		C.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, C.CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
	},
}

var tensorIDs = []int{X: 'x', W: 'w', Y: 'y'}

// Engines holds cuDNN's ways to compute one convolution.
type Engines struct {
	scope   scope
	configs []descriptor
}

// Engines returns the ways that cuDNN suggests, best first and then its
// fallbacks, less those that are not repeatable or not exact enough.
func (d *DNN) Engines(c Convolution) (*Engines, error) {
	e := &Engines{scope: scope{DNN: d}}
	graph := e.scope.build(C.CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
		descriptors(C.CUDNN_ATTR_OPERATIONGRAPH_OPS, e.scope.operation(c)),
		attributeOf(C.CUDNN_ATTR_OPERATIONGRAPH_HANDLE, C.CUDNN_TYPE_HANDLE, d.handle))
	if e.scope.err != nil {
		e.Close()
		return nil, e.scope.err
	}
	for _, mode := range []C.cudnnBackendHeurMode_t{C.CUDNN_HEUR_MODE_INSTANT, C.CUDNN_HEUR_MODE_FALLBACK} {
		for _, config := range e.scope.suggestions(graph, mode) {
			if e.scope.acceptable(config, c.BF16) {
				e.configs = append(e.configs, config)
			}
		}
		e.scope.err = nil // a mode with nothing to suggest may fail
	}
	return e, nil
}

func (s *scope) tensor(c Convolution, operand Operand) descriptor {
	var dataType C.cudnnDataType_t = C.CUDNN_DATA_FLOAT
	if c.BF16 {
		dataType = C.CUDNN_DATA_BFLOAT16
	}
	shape := c.Shapes[operand]
	n, height, width, channels := shape[0], shape[1], shape[2], shape[3]
	// Extents are always given as NCHW; the strides make the layout channels-last.
	return s.build(C.CUDNN_BACKEND_TENSOR_DESCRIPTOR,
		attributeOf(C.CUDNN_ATTR_TENSOR_DATA_TYPE, C.CUDNN_TYPE_DATA_TYPE, dataType),
		integers(C.CUDNN_ATTR_TENSOR_DIMENSIONS, n, channels, height, width),
		integers(C.CUDNN_ATTR_TENSOR_STRIDES, height*width*channels, 1, width*channels, channels),
		integers(C.CUDNN_ATTR_TENSOR_UNIQUE_ID, tensorIDs[operand]),
		integers(C.CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 32))
}

func (s *scope) operation(c Convolution) descriptor {
	window := s.build(C.CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR,
		attributeOf[C.cudnnDataType_t](C.CUDNN_ATTR_CONVOLUTION_COMP_TYPE, C.CUDNN_TYPE_DATA_TYPE, C.CUDNN_DATA_FLOAT),
		attributeOf[C.cudnnConvolutionMode_t](C.CUDNN_ATTR_CONVOLUTION_CONV_MODE, C.CUDNN_TYPE_CONVOLUTION_MODE, C.CUDNN_CROSS_CORRELATION),
		integers(C.CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, 2),
		integers(C.CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, c.Pad, c.Pad),
		integers(C.CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, c.Pad, c.Pad),
		integers(C.CUDNN_ATTR_CONVOLUTION_DILATIONS, 1, 1),
		integers(C.CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, c.Stride, c.Stride))
	names := operations[c.Result]
	return s.build(names.kind,
		descriptors(names.x, s.tensor(c, X)), descriptors(names.w, s.tensor(c, W)), descriptors(names.y, s.tensor(c, Y)),
		descriptors(names.window, window),
		attributeOf[float32](names.alpha, C.CUDNN_TYPE_FLOAT, 1), attributeOf[float32](names.beta, C.CUDNN_TYPE_FLOAT, 0))
}

func (s *scope) suggestions(graph descriptor, mode C.cudnnBackendHeurMode_t) []descriptor {
	heuristics := s.build(C.CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
		descriptors(C.CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph),
		attributeOf(C.CUDNN_ATTR_ENGINEHEUR_MODE, C.CUDNN_TYPE_HEUR_MODE, mode))
	// Asked for none, cuDNN gives an upper bound; it then fills descriptors of ours.
	configs := make([]descriptor, s.read(heuristics, descriptors(C.CUDNN_ATTR_ENGINEHEUR_RESULTS)))
	for i := range configs {
		configs[i] = s.create(C.CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)
	}
	return configs[:min(len(configs), s.read(heuristics, descriptors(C.CUDNN_ATTR_ENGINEHEUR_RESULTS, configs...)))]
}

func (s *scope) acceptable(config descriptor, bf16 bool) bool {
	engine := s.create(C.CUDNN_BACKEND_ENGINE_DESCRIPTOR)
	s.read(config, descriptors(C.CUDNN_ATTR_ENGINECFG_ENGINE, engine))
	// An engine that is compiled on demand takes seconds to try, for every new size.
	behaviour := make([]C.cudnnBackendBehaviorNote_t, C.CUDNN_BEHAVIOR_NOTE_TYPE_COUNT)
	count := s.read(engine, attributeOf(C.CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, C.CUDNN_TYPE_BEHAVIOR_NOTE, behaviour...))
	if slices.Contains(behaviour[:min(count, len(behaviour))], C.CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) {
		return false
	}
	notes := make([]C.cudnnBackendNumericalNote_t, C.CUDNN_NUMERICAL_NOTE_TYPE_COUNT)
	count = s.read(engine, attributeOf(C.CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, C.CUDNN_TYPE_NUMERICAL_NOTE, notes...))
	return s.err == nil && !slices.ContainsFunc(notes[:min(count, len(notes))], func(note C.cudnnBackendNumericalNote_t) bool {
		switch note {
		case C.CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC, C.CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS,
			C.CUDNN_NUMERICAL_NOTE_FFT, C.CUDNN_NUMERICAL_NOTE_WINOGRAD:
			return true
		case C.CUDNN_NUMERICAL_NOTE_TENSOR_CORE, C.CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
			return !bf16 // on fp32, tensor cores mean TF32
		}
		return false
	})
}

// Len is the number of ways.
func (e *Engines) Len() int { return len(e.configs) }

// Close frees the engines and their plans.
func (e *Engines) Close() { e.scope.destroy() }

// Plan is one way to compute a convolution, ready to run.
type Plan struct {
	// Workspace is the scratch memory that Run needs, in bytes.
	Workspace int

	dnn    *DNN
	handle descriptor
}

// Plan prepares way number index. cuDNN may turn down a way that it suggested.
func (e *Engines) Plan(index int) (Plan, error) {
	s := &e.scope
	s.err = nil
	handle := s.build(C.CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
		attributeOf(C.CUDNN_ATTR_EXECUTION_PLAN_HANDLE, C.CUDNN_TYPE_HANDLE, s.handle),
		descriptors(C.CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, e.configs[index]))
	workspace := make([]int, 1)
	s.read(handle, integers(C.CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, workspace...))
	return Plan{workspace[0], s.DNN, handle}, s.err
}

// Run enqueues the convolution.
func (p Plan) Run(operands [3]cu.DevicePtr, workspace cu.DevicePtr) error {
	s := scope{DNN: p.dnn}
	defer s.destroy()
	s.execute(p.handle, s.build(C.CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
		attributeOf(C.CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, C.CUDNN_TYPE_VOID_PTR, operands[:]...),
		integers(C.CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, tensorIDs...),
		attributeOf(C.CUDNN_ATTR_VARIANT_PACK_WORKSPACE, C.CUDNN_TYPE_VOID_PTR, workspace)))
	return s.err
}
