// Package evaltest has seeded networks, for tests that score without pretrained weights.
package evaltest

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"frost/engine"
	"frost/internal/hub"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/weights"
	"frost/train/eval"
)

// Networks returns a tiny stand-in for each of the three networks.
func Networks(t testing.TB) []*eval.Extractor {
	t.Helper()
	pooled := nn.Sequential{
		nn.NewConv(nn.ConvShape{In: 3, Out: 16, Kernel: 8, Stride: 16}), nn.ReLU,
		nn.Func(func(x *engine.Value) *engine.Value { return x.MeanOver(1, 3) }),
	}
	nn.ParamsOf("", pooled).Init(1)
	tiny := vision.ViTShape{BlockShape: vision.BlockShape{Width: 16, Heads: 2, Hidden: 32, Epsilon: 1e-6}, Layers: 2, Patch: 32, Grid: 7}
	return []*eval.Extractor{eval.NewInception(pooled, "seeded"), eval.NewDINO(seeded(tiny, 2), "seeded"), eval.NewDINOv2(seeded(tiny, 3), "seeded")}
}

// SupplyDINOv2 puts full-size seeded weights where a user would put the real
// ones, for tests of commands. Call hubtest.Isolate first.
func SupplyDINOv2(t testing.TB) {
	t.Helper()
	file := weights.File{Tensors: nn.ParamsOf("", seeded(vision.DINOv2Shape, 1)).Tensors()}
	if err := file.Save(filepath.Join(hub.DINOv2.SuppliedDir(), "model.safetensors")); err != nil {
		t.Fatal(err)
	}
}

func seeded(shape vision.ViTShape, seed uint64) *vision.ViT {
	vit := vision.NewViT(shape)
	nn.ParamsOf("", vit).Init(seed)
	return vit
}

// ReadMetrics reads a metrics.json.
func ReadMetrics(t testing.TB, path string) (metrics *eval.Metrics) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(data, &metrics)); err != nil {
		t.Fatal(err)
	}
	return metrics
}
