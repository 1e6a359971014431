package vision

import (
	"maps"
	"strings"

	"frost/engine"
	"frost/model/nn"
	"frost/model/weights"
)

// ResNetChannels are the widths of the stages that a ResNet runs.
var ResNetChannels = [3]int{64, 128, 256}

// ResNet is the first three stages of ResNet-18, frozen, with each batch norm
// folded into its convolution. Its parameters have timm's and torchvision's names.
type ResNet struct {
	Stem   *nn.Conv      `param:"conv1"`
	First  nn.Sequential `param:"layer1"`
	Second nn.Sequential `param:"layer2"`
	Third  nn.Sequential `param:"layer3"`
}

// NewResNet returns a network whose parameters await Init or Load.
func NewResNet() *ResNet {
	stage := func(in, out int) nn.Sequential { return nn.Sequential{newBasicBlock(in, out), newBasicBlock(out, out)} }
	c := ResNetChannels
	return &ResNet{
		Stem:  nn.NewConv(nn.ConvShape{In: 3, Out: c[0], Kernel: 7, Stride: 2, Pad: 3}),
		First: stage(c[0], c[0]), Second: stage(c[0], c[1]), Third: stage(c[1], c[2]),
	}
}

// Features maps images in [-1, 1] to each stage's result, at 1/4, 1/8 and 1/16 of their size.
func (r *ResNet) Features(images *engine.Value) [3]*engine.Value {
	first := r.First.Forward(r.Stem.Forward(images).MaxPool(3, engine.Window{Stride: 2, Pad: 1}).ReLU())
	second := r.Second.Forward(first)
	return [3]*engine.Value{first, second, r.Third.Forward(second)}
}

type basicBlock struct {
	First    *nn.Conv `param:"conv1"`
	Second   *nn.Conv `param:"conv2"`
	Shortcut nn.Layer `param:"downsample.0"`
}

// newBasicBlock returns a block that halves the map where it widens it.
func newBasicBlock(in, out int) basicBlock {
	block := basicBlock{
		First:    nn.NewConv(nn.ConvShape{In: in, Out: out, Kernel: 3, Stride: out / in, Pad: 1}),
		Second:   nn.NewConv(nn.ConvShape{In: out, Out: out, Kernel: 3, Pad: 1}),
		Shortcut: nn.Identity,
	}
	if in != out {
		block.Shortcut = nn.NewConv(nn.ConvShape{In: in, Out: out, Kernel: 1, Stride: 2})
	}
	return block
}

func (b basicBlock) Forward(x *engine.Value) *engine.Value {
	return b.Shortcut.Forward(x).Add(b.Second.Forward(b.First.Forward(x).ReLU())).ReLU()
}

// Load takes the weights of a whole ResNet-18, passing over those it does not run.
func (r *ResNet) Load(tensors Tensors) error {
	const epsilon = 1e-5
	params, state := nn.ParamsOf("", r), maps.Clone(tensors)
	maps.DeleteFunc(state, func(name string, _ weights.Tensor) bool {
		return strings.HasPrefix(name, "layer4.") || strings.HasPrefix(name, "fc.") || strings.HasSuffix(name, ".num_batches_tracked")
	})
	for _, param := range params {
		if conv, ok := strings.CutSuffix(param.Name, ".weight"); ok {
			foldBatchNorm(state, conv, resNetNorms.Replace(conv), param.Shape[0], epsilon)
		}
	}
	if err := params.Load(state); err != nil {
		return err
	}
	r.foldInputScale()
	return nil
}

// resNetNorms turns the name of a convolution into that of its batch norm.
var resNetNorms = strings.NewReplacer("conv", "bn", "downsample.0", "downsample.1")

// foldInputScale makes the stem take [-1, 1] for ImageNet's normalised colours.
// Its padding thereby becomes mid grey, in place of ImageNet's mean.
func (r *ResNet) foldInputScale() {
	mean, deviation := [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}
	row := r.Stem.Weight.Shape[1:].Len()
	for i, weight := range r.Stem.Weight.Data {
		r.Stem.Bias.Data[i/row] += weight * (0.5 - mean[i%3]) / deviation[i%3]
		r.Stem.Weight.Data[i] = weight * 0.5 / deviation[i%3]
	}
	r.Stem.Weight.Touch()
	r.Stem.Bias.Touch()
}
