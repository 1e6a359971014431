package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"os"

	"frost/engine"
	"frost/internal/hub"
	"frost/model/nn"
	"frost/model/vision"
	"frost/model/weights"
	"frost/photo/resize"
)

// The networks that score.
const (
	Inception = "inception" // FID and KID
	DINO      = "dino"      // DINO-Struct
	DINOv2    = "dinov2"    // all three kinds of score, under names of its own
)

// shortSide is the size at which the transformers see a picture.
const shortSide = 224

// Extractor is a network, with the way that pictures are prepared for it.
type Extractor struct {
	Network
	// gives says whether its features, its keys or both are scored.
	gives   [partCount]bool
	prepare func(img *image.NRGBA) (values []float32, size image.Point)
	forward func(x *engine.Value) [partCount]*engine.Value
}

// NewInception scores FID and KID with a network from images to features. The
// digest must change with the weights, as cached features go by it.
func NewInception(network nn.Layer, digest string) *Extractor {
	return &Extractor{
		Network: Network{Inception, "Inception-v3 of 2015-12-05", digest},
		gives:   [partCount]bool{features: true},
		prepare: cleanResize,
		forward: func(x *engine.Value) [partCount]*engine.Value {
			return [partCount]*engine.Value{features: network.Forward(x)}
		},
	}
}

// NewDINO scores DINO-Struct.
func NewDINO(vit *vision.ViT, digest string) *Extractor {
	return transformer(Network{DINO, "DINO ViT-B/8", digest}, vit, resize.Bilinear, [partCount]bool{keys: true})
}

// NewDINOv2 scores realism and structure from one pass.
func NewDINOv2(vit *vision.ViT, digest string) *Extractor {
	return transformer(Network{DINOv2, "DINOv2 ViT-S/14", digest}, vit, resize.Bicubic, [partCount]bool{features: true, keys: true})
}

func transformer(network Network, vit *vision.ViT, filter resize.Filter, gives [partCount]bool) *Extractor {
	return &Extractor{
		Network: network, gives: gives,
		prepare: func(img *image.NRGBA) ([]float32, image.Point) {
			size := img.Rect.Size()
			size = size.Mul(shortSide).Div(min(size.X, size.Y))
			return standardised(resize.RGB(img, size.X, size.Y, filter)), size
		},
		forward: func(x *engine.Value) (parts [partCount]*engine.Value) {
			parts[features], parts[keys] = vit.Describe(x)
			return parts
		},
	}
}

// standardised scales each channel by ImageNet's statistics.
func standardised(img *image.NRGBA) []float32 {
	mean, deviation := [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}
	values := make([]float32, 0, len(img.Pix)/4*3)
	for pixels := img.Pix; len(pixels) > 0; pixels = pixels[4:] {
		for c := range 3 {
			values = append(values, (float32(pixels[c])/255-mean[c])/deviation[c])
		}
	}
	return values
}

// cleanResize is Clean-FID's: antialiased, stretched to a square and never rounded.
func cleanResize(img *image.NRGBA) ([]float32, image.Point) {
	const side = vision.InceptionSide
	values := make([]float32, side*side*3)
	resize.Floats(values, img, side, side, resize.Bicubic)
	for i, value := range values {
		values[i] = (min(max(value, 0), 255) - 128) / 128
	}
	return values, image.Pt(side, side)
}

// published is a network whose weights can be fetched.
type published struct {
	source hub.Source
	scores []string
	load   func(tensors vision.Tensors, digest string) (*Extractor, error)
}

// The shapes are fixed, and no config is read, so that no other network can lend a score its name.
var pretrained = []published{
	{hub.Inception, []string{"fid", "kid"}, func(tensors vision.Tensors, digest string) (*Extractor, error) {
		network := vision.NewInception()
		return NewInception(network, digest), network.Load(tensors)
	}},
	{hub.DINO.Only("model."), []string{"dino_struct"}, loadViT(vision.DINOShape, NewDINO)},
	{hub.DINOv2.Only("model."), []string{"fd_dinov2", "kid_dinov2", "dinov2_struct"}, loadViT(vision.DINOv2Shape, NewDINOv2)},
}

func loadViT(shape vision.ViTShape, wrap func(*vision.ViT, string) *Extractor) func(vision.Tensors, string) (*Extractor, error) {
	return func(tensors vision.Tensors, digest string) (*Extractor, error) {
		vit := vision.NewViT(shape)
		return wrap(vit, digest), vit.Load(tensors)
	}
}

func (p published) open(ctx context.Context) (*Extractor, error) {
	files, err := hub.Fetch(ctx, p.source)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(files.Weights())
	if err != nil {
		return nil, err
	}
	extractor, err := p.decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s, the weights of %s: %w", files.Weights(), p.source.Name, err)
	}
	return extractor, nil
}

func (p published) decode(data []byte) (*Extractor, error) {
	file, err := weights.Decode(data)
	if err != nil {
		return nil, err
	}
	return p.load(file.Tensors, fmt.Sprintf("%x", sha256.Sum256(data)))
}
