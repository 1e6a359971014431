package vision

import (
	"cmp"
	"fmt"
	"strings"

	"frost/engine"
	"frost/model/nn"
	"frost/model/weights"
)

// LPIPSMinimum is the least side that survives VGG's four poolings.
const LPIPSMinimum = 16

// normFloor, under the root, gives a pixel without features a finite gradient.
// Elsewhere it is as negligible as the 1e-10 that the original adds to the root.
const normFloor = 1e-20

// LPIPS is the perceptual distance of Zhang et al., version 0.1 on VGG16.
type LPIPS struct {
	Features nn.Sequential `param:"features"`
	// Weights has a weight for each channel of each stage, under the original's names.
	Weights nn.Params
	ends    []int // of the stages, in Features
}

// VGGWidth is the number of channels in VGG16's first stage.
const VGGWidth = 64

// NewLPIPS returns a network whose parameters await Init or Load.
func NewLPIPS(width int) *LPIPS {
	l, in := &LPIPS{}, 3
	for stage, depth := range []int{2, 2, 3, 3, 3} {
		out := width << min(stage, 3)
		if stage > 0 {
			l.Features = append(l.Features, nn.Func(func(x *engine.Value) *engine.Value { return x.MaxPool(2, engine.Window{Stride: 2}) }))
		}
		for range depth {
			l.Features, in = append(l.Features, nn.NewConv(nn.ConvShape{In: in, Out: out, Kernel: 3, Pad: 1}), nn.ReLU), out
		}
		l.ends = append(l.ends, len(l.Features))
		l.Weights = append(l.Weights, nn.Param{Name: fmt.Sprintf("lin%d.model.1.weight", stage), Variable: &engine.Variable{Shape: engine.Shape{1, 1, 1, out}}})
	}
	return l
}

// OpenLPIPS reads VGG16 as torchvision or timm name it, and LPIPS's own weights.
func OpenLPIPS(vggPath, weightsPath string) (*LPIPS, error) {
	vgg, err := mapPart(vggPath, func(name string) bool { return strings.HasPrefix(name, "features.") })
	if err != nil {
		return nil, err
	}
	own, err := weights.Map(weightsPath)
	if err != nil {
		return nil, err
	}
	l := NewLPIPS(max(vgg["features.0.bias"].Len(), 1))
	return l, cmp.Or(freeze(nn.ParamsOf("", l), vgg, vggPath), freeze(l.Weights, own.Tensors, weightsPath))
}

// describe returns what Distance compares of images in [-1, 1]: each stage's
// features, at unit length in every pixel.
func (l *LPIPS) describe(images *engine.Value) (stages []*engine.Value) {
	x, first := standardise(images, []float32{-0.030, -0.088, -0.188}, []float32{0.458, 0.448, 0.450}), 0
	for _, end := range l.ends {
		x, first = l.Features[first:end].Forward(x), end
		stages = append(stages, x.Div(x.Square().Sum(3, 4).Affine(1, normFloor).Sqrt().Broadcast(x.Shape, 3, 4)))
	}
	return stages
}

// Distance is the mean over a batch of the distance between each two images.
func (l *LPIPS) Distance(images, targets *engine.Value) *engine.Value {
	wanted := l.describe(targets)
	terms := make([]*engine.Value, len(wanted))
	for stage, features := range l.describe(images) {
		byChannel := features.Sub(wanted[stage]).Square().MeanOver(0, 3)
		terms[stage] = byChannel.Mul(images.Graph().Read(l.Weights[stage].Variable).Reshape(byChannel.Shape...)).Sum(0, 1)
	}
	return total(terms)
}
