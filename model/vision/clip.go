package vision

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"frost/engine"
	"frost/model/nn"
)

// CLIP is the frozen image tower of CLIP, as a discriminator looks through it.
type CLIP struct {
	ViT        *ViT       `param:"vision_model"`
	Projection *nn.Linear `param:"visual_projection"`
}

// CLIPConfig is what matters here of a CLIP model's config.json.
type CLIPConfig struct {
	Projection int `json:"projection_dim"`
	Vision     struct {
		Width  int `json:"hidden_size"`
		Hidden int `json:"intermediate_size"`
		Heads  int `json:"num_attention_heads"`
		Layers int `json:"num_hidden_layers"`
		Patch  int `json:"patch_size"`
		Side   int `json:"image_size"`
	} `json:"vision_config"`
}

// CLIPB32 is ViT-B/32, whose values transformers assumes for keys that a config leaves out.
func CLIPB32() CLIPConfig {
	c, s := CLIPConfig{Projection: 512}, CLIPShape
	v := &c.Vision
	v.Width, v.Hidden, v.Heads, v.Layers, v.Patch, v.Side = s.Width, s.Hidden, s.Heads, s.Layers, s.Patch, s.Grid*s.Patch
	return c
}

// NewCLIP returns a tower whose parameters await Init or Load.
func NewCLIP(c CLIPConfig) *CLIP {
	s, v := CLIPShape, c.Vision
	s.Width, s.Hidden, s.Heads, s.Layers, s.Patch, s.Grid = v.Width, v.Hidden, v.Heads, v.Layers, v.Patch, v.Side/v.Patch
	clip := &CLIP{ViT: NewViT(s), Projection: nn.NewLinear(v.Width, c.Projection)}
	clip.Projection.Bias = nil
	return clip
}

// OpenCLIP reads a model in the layout of transformers.
func OpenCLIP(configPath, weightsPath string) (*CLIP, error) {
	text, err := os.ReadFile(configPath)
	if err != nil {
		return nil, err
	}
	config := CLIPB32()
	if err := json.Unmarshal(text, &config); err != nil || !config.sound() {
		return nil, fmt.Errorf("%s is not the config of a CLIP model; give that of openai/clip-vit-base-patch32", configPath)
	}
	clip := NewCLIP(config)
	tensors, err := mapPart(weightsPath, func(name string) bool {
		return strings.HasPrefix(name, "vis") && !strings.HasSuffix(name, "position_ids")
	})
	if err != nil {
		return nil, err
	}
	return clip, freeze(nn.ParamsOf("", clip), tensors, weightsPath)
}

func (c CLIPConfig) sound() bool {
	v := c.Vision
	return min(c.Projection, v.Hidden, v.Heads, v.Patch) > 0 && min(v.Layers, v.Width) >= criticLevels && v.Layers <= 1000 &&
		v.Width%v.Heads == 0 && v.Side >= 2*v.Patch
}

// levels returns, for images in [-1, 1], the patch tokens after one and two
// thirds of the blocks, and the embedding [n, 1, 1, c].
func (c *CLIP) levels(images *engine.Value) [criticLevels]*engine.Value {
	s := c.ViT.shape
	x := images.Resample(func(extent int) engine.Taps { return areaTaps(extent, s.Grid*s.Patch) }).Affine(0.5, 0.5)
	blocks := c.ViT.Blocks(standardise(x, []float32{0.48145466, 0.4578275, 0.40821073}, []float32{0.26862954, 0.26130258, 0.27577711}))
	after := func(thirds int) *engine.Value { return blocks[thirds*s.Layers/criticLevels-1] }
	return [...]*engine.Value{
		Patches(after(1), s.Grid, s.Grid), Patches(after(2), s.Grid, s.Grid),
		c.Projection.Forward(c.ViT.Norm.Forward(ClassToken(after(3)))),
	}
}

// areaTaps is PyTorch's area resize: the plain mean of every pixel that a cell touches.
func areaTaps(from, to int) engine.Taps {
	taps := make(engine.Taps, to)
	for i := range taps {
		first, end := i*from/to, ((i+1)*from+to-1)/to
		for source := first; source < end; source++ {
			taps[i] = append(taps[i], engine.Tap{Source: source, Weight: 1 / float32(end-first)})
		}
	}
	return taps
}

// standardise returns (x − mean)/deviation, by channel.
func standardise(x *engine.Value, mean, deviation []float32) *engine.Value {
	each := func(values []float32) *engine.Value {
		return x.Graph().Constant(values, len(values)).Broadcast(x.Shape, 0, 3)
	}
	return x.Sub(each(mean)).Div(each(deviation))
}
