package nn

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"frost/engine/enginetest"
	"frost/model/weights"
)

func testParams(prefix string) Params {
	return ParamsOf(prefix, struct {
		Body     Sequential `param:"body"`
		Untagged *Conv
	}{
		Body: Sequential{
			NewConv(ConvShape{In: 16, Out: 64, Kernel: 3}), InstanceNorm{}, ReLU,
			NewConvTranspose(ConvShape{In: 64, Out: 2, Kernel: 4, NoBias: true}), NewAffineNorm(2),
		},
		Untagged: NewConv(ConvShape{In: 1, Out: 1, Kernel: 1}),
	})
}

func initialised(prefix string, seed uint64) Params {
	params := testParams(prefix)
	params.Init(seed)
	return params
}

func TestNamesAndShapesArePyTorchs(t *testing.T) {
	got := map[string][]int{}
	for name, tensor := range initialised("g", 1).Tensors() {
		got[name] = tensor.Shape
	}
	want := map[string][]int{
		"g.body.0.weight": {64, 16, 3, 3}, "g.body.0.bias": {64},
		"g.body.3.weight": {64, 2, 4, 4},
		"g.body.4.weight": {2}, "g.body.4.bias": {2},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInit(t *testing.T) {
	variables := initialised("g", 1).Variables()
	kernel, bias, scale := variables[0].Data, variables[1].Data, variables[3].Data
	var draws []float64
	for _, v := range kernel {
		draws = append(draws, float64(v))
	}
	if mean, deviation := stat.MeanStdDev(draws, nil); math.Abs(mean) > 1e-3 || math.Abs(deviation-0.02) > 1e-3 {
		t.Errorf("the kernel is N(%v, %v)", mean, deviation)
	}
	if slices.Min(bias) != 0 || slices.Max(bias) != 0 || slices.Min(scale) < 0.9 {
		t.Errorf("bias = %v, scale = %v", bias, scale)
	}
	same := func(prefix string, seed uint64) bool { return slices.Equal(initialised(prefix, seed)[0].Data, kernel) }
	if !same("g", 1) || same("g", 2) || same("f", 1) {
		t.Error("draws must follow the seed and the name, and nothing else")
	}
}

func TestLayoutPutsChannelsLast(t *testing.T) {
	torch := weights.Tensor{Shape: []int{2, 2, 1, 3}, Data: []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}}
	ours := []float32{0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11}
	if got := FromTorch(torch); !slices.Equal(got, ours) {
		t.Errorf("FromTorch = %v", got)
	}
	if got := ToTorch([]int{2, 1, 3, 2}, ours); !reflect.DeepEqual(got, torch) {
		t.Errorf("ToTorch = %v", got)
	}
}

func TestLoadTellsBackEnds(t *testing.T) {
	source, params := initialised("", 1), initialised("", 2)
	before := params[0].Version()
	enginetest.Must(t, params.Load(source.Tensors()))
	if !slices.Equal(params[0].Data, source[0].Data) || params[0].Version() == before {
		t.Error("Load must copy the values and touch the variable")
	}
}

func TestLoadReportsEverythingAndChangesNothing(t *testing.T) {
	params, tensors := initialised("", 1), initialised("", 2).Tensors()
	before := params.Tensors()
	delete(tensors, "body.4.bias")
	tensors["extra\n"] = weights.Tensor{}
	tensors["body.3.weight"] = weights.Tensor{Shape: []int{2, 64, 4, 4}}
	err := params.Load(tensors)
	want := `1 missing ("body.4.bias"), 1 unexpected ("extra\n"), 1 misshapen ("body.3.weight" is [2 64 4 4], not [64 2 4 4])`
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
	if !reflect.DeepEqual(params.Tensors(), before) {
		t.Error("a refused file changed the parameters")
	}
}
