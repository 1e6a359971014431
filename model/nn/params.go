package nn

import (
	"hash/fnv"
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
func ParamsOf(prefix string, network any) Params {
	return walk(nil, prefix, reflect.ValueOf(network))
}

func walk(params Params, name string, v reflect.Value) Params {
	below := func(part string) string { return strings.TrimPrefix(name+"."+part, ".") }
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if variable, ok := v.Interface().(*engine.Variable); ok && variable != nil {
			return append(params, Param{name, variable})
		}
		return walk(params, name, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			params = walk(params, below(strconv.Itoa(i)), v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if tag, ok := v.Type().Field(i).Tag.Lookup("param"); ok {
				params = walk(params, below(tag), v.Field(i))
			}
		}
	default:
	}
	return params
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

func (p Param) draw(seed uint64) {
	stream := fnv.New64a()
	_, _ = stream.Write([]byte(p.Name))
	random := rand.New(rand.NewPCG(seed, stream.Sum64()))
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
