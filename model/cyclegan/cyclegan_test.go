package cyclegan

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/cpu"
	"frost/engine/enginetest"
	"frost/engine/reference"
	"frost/model/nn"
	"frost/model/weights"
)

// reference/dump_cyclegan.py writes the files in testdata.

type tensors = map[string]weights.Tensor

func readTensors(t *testing.T, name string) tensors {
	t.Helper()
	file, err := weights.Read("testdata/" + name)
	enginetest.Must(t, err)
	return file.Tensors
}

func wantPyTorchsOutput(t *testing.T, backend engine.Backend, network nn.Layer, input, output string) {
	t.Helper()
	activations := readTensors(t, "activations.safetensors")
	x, want := activations[input], activations[output]
	g := engine.NewGraph()
	y := network.Forward(g.Constant(x.Data, x.Shape...))
	g.Output(y)
	if !slices.Equal(y.Shape, want.Shape) {
		t.Fatalf("the output is %v, want %v", y.Shape, want.Shape)
	}
	enginetest.WantClose(t, output, enginetest.Run(t, backend, g).Of(y), want.Data, 1e-5)
}

// rebuilt sends a generator through what a model file keeps of it.
func rebuilt(t *testing.T, generator nn.Generator) nn.Generator {
	t.Helper()
	description, err := json.Marshal(generator.Architecture())
	enginetest.Must(t, err)
	again, err := Build(description)
	enginetest.Must(t, err)
	enginetest.Must(t, nn.ParamsOf("", again).Load(nn.ParamsOf("", generator).Tensors()))
	return again
}

func TestEveryVariantMatchesPyTorch(t *testing.T) { checkVariants(t, reference.New()) }

func TestEveryVariantMatchesPyTorchOnTheCPU(t *testing.T) {
	backend, err := cpu.New(cpu.Options{})
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, backend.Close()) }()
	checkVariants(t, backend)
}

func checkVariants(t *testing.T, backend engine.Backend) {
	for _, name := range []string{
		"resnet", "running_stats", "batch_norm", "no_norm", "dropout", "zero_padding", "zero_padding_dropout",
		"wrapped", "grey", "cut", "cut_down", "cut_up", "unet", "unet_batch_norm", "unet_no_norm", "mobile",
	} {
		t.Run(name, func(t *testing.T) {
			generator, err := Import(readTensors(t, name+".pth"))
			enginetest.Must(t, err)
			input := "small"
			if name == "unet" {
				input = "large"
			}
			wantPyTorchsOutput(t, backend, generator, input, name)
			wantPyTorchsOutput(t, backend, rebuilt(t, generator), input, name)
		})
	}
}

func TestPatchGANMatchesPyTorch(t *testing.T) {
	discriminator := NewPatchGAN(2, 3)
	enginetest.Must(t, nn.ParamsOf("", discriminator).Load(readTensors(t, "patchgan.pth")))
	wantPyTorchsOutput(t, reference.New(), discriminator, "large", "patchgan")
}

func TestFullSizeParameterCounts(t *testing.T) {
	for want, network := range map[int]nn.Layer{
		11_378_179: NewResNet(ResNetShape{Width: 64, Blocks: 9}),
		2_764_737:  NewPatchGAN(64, 3),
		54_409_603: newUNet(unetShape{Width: 64, Levels: 8}),
	} {
		got := 0
		for _, param := range nn.ParamsOf("", network) {
			got += param.Shape.Len()
		}
		if got != want {
			t.Errorf("%T has %d parameters, want %d", network, got, want)
		}
	}
}

func TestNestedWrappersAndBrokenStatisticsAreIgnored(t *testing.T) {
	state := tensors{}
	for name, tensor := range readTensors(t, "running_stats.pth") {
		state["state_dict._orig_mod.module."+name] = tensor
	}
	state["state_dict._orig_mod.module.model.2.running_var"].Data[0] = float32(math.Inf(1))
	generator, err := Import(state)
	enginetest.Must(t, err)
	wantPyTorchsOutput(t, reference.New(), generator, "small", "running_stats")
}

func TestImportRefusesClearly(t *testing.T) {
	shaped := func(shape ...int) weights.Tensor {
		return weights.Tensor{Shape: shape, Data: make([]float32, engine.Shape(shape).Len())}
	}
	resNetWith := func(name string, tensor weights.Tensor) tensors {
		state := readTensors(t, "resnet.pth")
		state[name] = tensor
		return state
	}
	withoutBlock := readTensors(t, "resnet.pth")
	maps.DeleteFunc(withoutBlock, func(name string, _ weights.Tensor) bool { return strings.HasPrefix(name, "model.11.") })
	nan := weights.Tensor{Shape: []int{2}, Data: []float32{0, float32(math.NaN())}}
	for want, state := range map[string]tensors{
		"discriminator":                       readTensors(t, "patchgan.pth"),
		"unknown network":                     {"fc.weight": shaped(2, 2)},
		"GAN Compression generator":           resNetWith("model.10.conv_block.1.conv.0.weight", shaped(8, 1, 3, 3)),
		"maps 4 channels to 3":                resNetWith("model.1.weight", shaped(2, 4, 7, 7)),
		"impossible shape":                    resNetWith("model.99999999999999999999.conv_block.1.weight", shaped(1)),
		`unexpected ("model.7.filt")`:         resNetWith("model.7.filt", shaped(4, 1, 5, 5)),
		`4 missing ("model.11.conv_block.1.w`: withoutBlock,
		"NaN":                                 resNetWith("model.1.bias", nan),
	} {
		if _, err := Import(state); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
