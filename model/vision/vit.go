package vision

import (
	"math"

	"frost/engine"
	"frost/model/nn"
)

// ViTShape describes a vision transformer.
type ViTShape struct {
	BlockShape
	Layers int
	Patch  int // pixels a side
	Grid   int // patches a side that it has positions for
	// GridOffset is added to another grid's side when positions are resampled to it.
	GridOffset float64
	// CLIP normalises the embedded tokens, and embeds patches without a bias.
	CLIP bool
}

// The shapes of DINO ViT-B/8, DINOv2-small and the image tower of CLIP ViT-B/32.
var (
	DINOShape   = ViTShape{BlockShape: BlockShape{Width: 768, Heads: 12, Hidden: 3072, Epsilon: 1e-6}, Layers: 12, Patch: 8, Grid: 28, GridOffset: 0.1}
	DINOv2Shape = ViTShape{BlockShape: BlockShape{Width: 384, Heads: 6, Hidden: 1536, Epsilon: 1e-6}, Layers: 12, Patch: 14, Grid: 37}
	CLIPShape   = ViTShape{BlockShape: BlockShape{Width: 768, Heads: 12, Hidden: 3072, Epsilon: 1e-5, QuickGELU: true}, Layers: 12, Patch: 32, Grid: 7, CLIP: true}
)

// ViT is a vision transformer, under CLIP's names. It takes normalised images
// [n, h, w, 3] of any size, and drops the pixels that do not fill a patch.
type ViT struct {
	Embed     *nn.Conv         `param:"embeddings.patch_embedding"`
	Class     *engine.Variable `param:"embeddings.class_embedding"`
	Positions *engine.Variable `param:"embeddings.position_embedding.weight"`
	PreNorm   nn.Layer         `param:"pre_layrnorm"`
	Layers    []*Block         `param:"encoder.layers"`
	Norm      nn.Layer         `param:"post_layernorm"`
	shape     ViTShape
}

// NewViT returns a transformer whose parameters await Init or Load.
func NewViT(s ViTShape) *ViT {
	v := &ViT{
		Embed:     nn.NewConv(nn.ConvShape{In: 3, Out: s.Width, Kernel: s.Patch, Stride: s.Patch, NoBias: s.CLIP}),
		Class:     &engine.Variable{Shape: engine.Shape{s.Width}},
		Positions: &engine.Variable{Shape: engine.Shape{1 + s.Grid*s.Grid, s.Width}},
		PreNorm:   nn.Identity,
		Layers:    NewBlocks(s.Layers, s.BlockShape),
		Norm:      s.norm(),
		shape:     s,
	}
	if s.CLIP {
		v.PreNorm = s.norm()
	}
	return v
}

// Blocks returns each block's output as [n, 1, 1 + patches, c], the class token
// first. Those that go unused are not computed.
func (v *ViT) Blocks(x *engine.Value) []*engine.Value {
	tokens, outputs := v.tokens(x), make([]*engine.Value, len(v.Layers))
	for i, block := range v.Layers {
		tokens = block.Forward(tokens)
		outputs[i] = tokens
	}
	return outputs
}

// Describe returns the final, normalised class token [n, 1, 1, c] and the last
// block's keys [n, 1, 1 + patches, c]. That block finishes no other token.
func (v *ViT) Describe(x *engine.Value) (class, keys *engine.Value) {
	tokens, last := v.tokens(x), len(v.Layers)-1
	for _, block := range v.Layers[:last] {
		tokens = block.Forward(tokens)
	}
	class, keys = v.Layers[last].run(tokens, ClassToken)
	return v.Norm.Forward(class), keys
}

// ClassToken keeps the first of the tokens, as [n, 1, 1, c].
func ClassToken(tokens *engine.Value) *engine.Value { return tokens.Slice(2, 0, 1) }

// Patches drops the class token and lays the others out as [n, rows, columns, c].
func Patches(tokens *engine.Value, rows, columns int) *engine.Value {
	n, _, count, c := tokens.Shape.NHWC()
	return tokens.Slice(2, 1, count).Reshape(n, rows, columns, c)
}

func (v *ViT) tokens(x *engine.Value) *engine.Value {
	patches := v.Embed.Forward(x)
	n, rows, columns, c := patches.Shape.NHWC()
	class := x.Graph().Read(v.Class).Broadcast(engine.Shape{n, 1, 1, c}, 0, 3)
	tokens := class.Concat(patches.Reshape(n, 1, rows*columns, c), 2)
	positions := x.Graph().Read(v.Positions).Reshape(1, 1, v.Positions.Shape[0], c)
	if rows != v.shape.Grid || x.Shape[1] != x.Shape[2] {
		positions = v.shape.regrid(positions, rows, columns)
	}
	return v.PreNorm.Forward(tokens.Add(positions.Reshape(tokens.Shape[1:]...).Broadcast(tokens.Shape, 0, 1)))
}

// regrid resamples the patches' positions, and keeps the class token's.
func (s ViTShape) regrid(positions *engine.Value, rows, columns int) *engine.Value {
	patches := Patches(positions, s.Grid, s.Grid).ResampleBy(s.bicubic(rows), s.bicubic(columns))
	return ClassToken(positions).Concat(patches.Reshape(1, 1, rows*columns, s.Width), 2)
}

// bicubic is PyTorch's: no antialiasing, and indices clamped at the edges.
func (s ViTShape) bicubic(side int) engine.Taps {
	taps := make(engine.Taps, side)
	for i := range taps {
		centre := (float64(i)+0.5)*float64(s.Grid)/(float64(side)+s.GridOffset) - 0.5
		for offset := range 4 {
			source := int(math.Floor(centre)) - 1 + offset
			taps[i] = append(taps[i], engine.Tap{Source: min(max(source, 0), s.Grid-1), Weight: cubic(math.Abs(centre - float64(source)))})
		}
	}
	return taps
}

func cubic(distance float64) float32 {
	const a = -0.75
	if distance <= 1 {
		return float32(((a+2)*distance-(a+3))*distance*distance + 1)
	}
	return float32(a * (((distance-5)*distance+8)*distance - 4))
}
