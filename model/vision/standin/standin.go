// Package standin writes seeded stand-ins for the pretrained networks that the
// turbo recipe's losses use, for tests and benchmarks.
package standin

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"frost/internal/atomicfile"
	"frost/internal/hub"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/weights"
)

// Sizes are the shapes of the networks.
type Sizes struct {
	CLIP     vision.CLIPConfig
	VGGWidth int
}

// Full returns the real networks' sizes.
func Full() Sizes { return Sizes{vision.CLIPB32(), vision.VGGWidth} }

// Tiny returns sizes for tests. CLIP keeps its 7×7 patches.
func Tiny() Sizes {
	c := vision.CLIPConfig{Projection: 10}
	v := &c.Vision
	v.Width, v.Hidden, v.Heads, v.Layers, v.Patch, v.Side = 24, 32, 2, 3, 4, 28
	return Sizes{c, 3}
}

// Write puts the networks where frost looks for them when FROST_HOME is home.
func Write(home string, sizes Sizes) error {
	random := rand.New(rand.NewPCG(1, 2))
	lpips := vision.NewLPIPS(sizes.VGGWidth)
	return errors.Join(
		save(Path(home, hub.CLIP), nn.ParamsOf("", vision.NewCLIP(sizes.CLIP)), 1, random),
		save(Path(home, hub.VGG16), nn.ParamsOf("", lpips), math.Sqrt2, random),
		save(Path(home, hub.LPIPS), lpips.Weights, 1, random),
		atomicfile.Write(filepath.Join(filepath.Dir(Path(home, hub.CLIP)), "config.json"), func(w io.Writer) error {
			return json.NewEncoder(w).Encode(sizes.CLIP)
		}),
	)
}

// Path is where a source's weights are below home.
func Path(home string, source hub.Source) string {
	return filepath.Join(home, "weights", source.Name, source.Files[len(source.Files)-1][0])
}

// save draws weights that keep a signal's size from layer to layer.
func save(path string, params nn.Params, gain float64, random *rand.Rand) error {
	for _, p := range params {
		mean, deviation := 0.0, gain/math.Sqrt(float64(p.Shape[1:].Len()))
		switch {
		case strings.HasPrefix(p.Name, "lin"), strings.HasSuffix(p.Name, "bias"):
			mean, deviation = 0.1, 0.03
		case len(p.Shape) == 1:
			mean, deviation = 1, 0.1
		}
		p.Data = make([]float32, p.Shape.Len())
		for i := range p.Data {
			p.Data[i] = float32(mean + deviation*random.NormFloat64())
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return weights.File{Tensors: params.Tensors()}.Save(path)
}
