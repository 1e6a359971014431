package workload

import (
	"math"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
)

func TestDirectFLOPs(t *testing.T) {
	network, params := Shape{Width: 64, Blocks: 9}.Generator()
	params.Init(seed)
	g := engine.NewGraph()
	g.Output(network.Forward(g.Input(1, 256, 256, 3)))
	flops, err := directFLOPs(g)
	enginetest.Must(t, err)
	if math.Round(flops/1e8) != 991 {
		t.Errorf("ResNet-9 at 256x256 counts %.4g FLOPs, want 99.1e9", flops)
	}

	// Each gradient of a convolution costs as much as the convolution.
	g = engine.NewGraph()
	x, weight := engine.NewVariable(1, 8, 8, 3), engine.NewVariable(5, 3, 3, 3)
	loss := g.Read(x).Conv(g.Read(weight), nil, engine.Window{Stride: 2, Pad: 1}).Square().Mean()
	g.Output(g.Gradients(loss, x, weight)...)
	flops, err = directFLOPs(g)
	enginetest.Must(t, err)
	if want := 3.0 * 2 * (4 * 4 * 5) * (3 * 3 * 3); flops != want {
		t.Errorf("a convolution and its gradients count %v FLOPs, want %v", flops, want)
	}
}
