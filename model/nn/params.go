package nn

import (
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"

	"frost/engine"
	"frost/model/weights"
)

// Param is a variable under the name that checkpoints give it.
type Param struct {
	Name string
	*engine.Variable
}

// Params lists parameters in the order of their layers.
type Params []Param

// ParamsOf finds a network's parameters. A name is the path to the variable,
// joined by dots: prefix (if any), then `param:"..."` tags and slice indices.
// Nil variables and untagged fields are passed over.
func ParamsOf(prefix string, network any) (params Params) {
	for name, variable := range Find[*engine.Variable](prefix, network) {
		params = append(params, Param{name, variable})
	}
	return params
}

// Find yields the parts of a network that have a pointer type, named as ParamsOf names them.
func Find[T any](prefix string, network any) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) { walk(prefix, reflect.ValueOf(network), yield) }
}

func walk[T any](name string, v reflect.Value, yield func(string, T) bool) (more bool) {
	below := func(part string) string { return strings.TrimPrefix(name+"."+part, ".") }
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if part, ok := v.Interface().(T); ok && !v.IsNil() {
			return yield(name, part)
		}
		return walk(name, v.Elem(), yield)
	case reflect.Slice:
		for i := range v.Len() {
			if !walk(below(strconv.Itoa(i)), v.Index(i), yield) {
				return false
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if tag, ok := v.Type().Field(i).Tag.Lookup("param"); ok && !walk(below(tag), v.Field(i), yield) {
				return false
			}
		}
	default:
	}
	return true
}

// Variables is the list that an optimiser takes.
func (p Params) Variables() []*engine.Variable {
	variables := make([]*engine.Variable, len(p))
	for i, param := range p {
		variables[i] = param.Variable
	}
	return variables
}

const initDeviation = 0.02

// Init draws kernels from N(0, 0.02) and norm scales from N(1, 0.02), and
// zeroes biases. A parameter's values depend only on the seed and its name, so
// give networks that share a seed different prefixes.
func (p Params) Init(seed uint64) {
	for _, param := range p {
		param.Data = make([]float32, param.Shape.Len())
		if !strings.HasSuffix(param.Name, "bias") {
			param.draw(seed)
		}
		param.Touch()
	}
}

// Random returns a generator that depends only on the seed and the parameter's name.
func (p Param) Random(seed uint64) *rand.Rand {
	stream := fnv.New64a()
	_, _ = stream.Write([]byte(p.Name))
	return rand.New(rand.NewPCG(seed, stream.Sum64()))
}

func (p Param) draw(seed uint64) {
	random := p.Random(seed)
	mean := 0.0
	if len(p.Shape) == 1 {
		mean = 1
	}
	for i := range p.Data {
		p.Data[i] = float32(mean + initDeviation*random.NormFloat64())
	}
}

// Tensors copies the parameters into PyTorch's layout. Fetch them from the back
// end first if it has updated them.
func (p Params) Tensors() map[string]weights.Tensor {
	tensors := make(map[string]weights.Tensor, len(p))
	for _, param := range p {
		tensors[param.Name] = ToTorch(param.Shape, param.Data)
	}
	return tensors
}
