package vision

import (
	"fmt"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/model/nn"
	"frost/model/weights"
)

// reference/dump_fast.py writes testdata/resnet.safetensors.
func TestResNetMatchesTorchvision(t *testing.T) {
	dump, err := weights.Read("testdata/resnet.safetensors")
	enginetest.Must(t, err)
	network, state := NewResNet(), Tensors{"fc.weight": {}, "layer4.0.conv1.weight": {}}
	for _, param := range nn.ParamsOf("", network) {
		if conv, ok := strings.CutSuffix(param.Name, ".weight"); ok {
			seedNormedConv(state, conv, resNetNorms.Replace(conv), param.Shape, 1)
		}
	}
	enginetest.Must(t, network.Load(state))
	g := engine.NewGraph()
	features := network.Features(g.Constant(nn.FromTorch(dump.Tensors["images"]), 1, 32, 48, 3))
	g.Output(features[:]...)
	feed := enginetest.Run(t, scoringCPU(t, 1), g)
	for stage, got := range features {
		enginetest.WantClose(t, fmt.Sprint("stage ", stage), feed.Of(got), nn.FromTorch(dump.Tensors[fmt.Sprint(stage)]), 2e-5)
	}

	delete(state, "layer2.0.downsample.1.running_var")
	if err := NewResNet().Load(state); err == nil || !strings.Contains(err.Error(), "do not fit") {
		t.Errorf("an incomplete file gives %v", err)
	}
}
