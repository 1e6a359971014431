// Package fast has the networks of frost's own small family: a gated hourglass
// generator and the critics that train it. They are shaped for the CPU: nearly
// all the work is 3×3 convolutions of 32 or 64 channels on reduced maps.
package fast

import (
	"encoding/json"
	"fmt"

	"frost/engine"
	"frost/model/nn"
)

// Family names these networks in configs and model files.
const Family = "fast"

// Multiple is how much the generator's deepest level reduces each side.
const Multiple = 16

// Shape describes a generator.
type Shape struct {
	// Width is the number of channels at half size. Smaller maps have twice as many.
	Width int `json:"width"`
	// Blocks is the number of residual blocks in all.
	Blocks int `json:"blocks"`
}

// Generator paints a colour over its input, through a gate. Where the gate is
// shut the input passes untouched, so light and dark cannot swap by accident.
type Generator struct {
	Stem   mirrored        `param:"stem"`
	Body   *level          `param:"body"`
	Up     mirrored        `param:"up"`
	UpNorm nn.InstanceNorm `param:"up_norm"`
	Refine mirrored        `param:"refine"`
	Paint  doubling        `param:"paint"`
	shape  Shape
}

// NewGenerator returns a generator whose parameters await Init or Load.
func NewGenerator(s Shape) *Generator {
	wide := 2 * s.Width
	// Blocks are dealt out in turn to the five stages, the most useful first.
	stage := func(turn int) nn.Sequential { return newBlocks((s.Blocks+4-turn)/5, wide) }
	bottom := &level{Down: newMirrored(wide, wide, 3, 2), Before: stage(1)}
	middle := &level{Down: newMirrored(wide, wide, 3, 2), Before: stage(3), Inner: bottom, After: stage(4)}
	return &Generator{
		Stem: newMirrored(3, s.Width, 4, 2),
		Body: &level{Down: newMirrored(s.Width, wide, 3, 2), Before: stage(2), Inner: middle, After: stage(0)},
		Up:   newMirrored(wide, s.Width, 3, 1), UpNorm: nn.NewAffineNorm(s.Width),
		Refine: newMirrored(s.Width, s.Width, 3, 1),
		Paint:  newDoubling(s.Width, 4),
		shape:  s,
	}
}

// Build returns a generator from the JSON of its Architecture. Its parameters await Load.
func Build(description []byte) (nn.Generator, error) {
	// Far above any real network, so that a damaged file cannot ask for an absurd one.
	const maxWidth, maxBlocks = 4096, 1024
	var s Shape
	if err := json.Unmarshal(description, &s); err != nil || s.Width < 1 || s.Width > maxWidth || s.Blocks < 0 || s.Blocks > maxBlocks {
		return nil, fmt.Errorf("has the impossible shape %.80q; copy it again", description)
	}
	return NewGenerator(s), nil
}

// Grid implements nn.Generator. The deepest level needs two pixels to mirror one.
func (*Generator) Grid() (multiple, minimum int) { return Multiple, 2 * Multiple }

// Architecture implements nn.Generator.
func (g *Generator) Architecture() any { return g.shape }

// Forward translates images [n, h, w, 3].
func (g *Generator) Forward(x *engine.Value) *engine.Value { return Blend(x, g.Logits(x)) }

// Logits returns the colour and the gate before their tanh, as [n, h, w, 4].
func (g *Generator) Logits(x *engine.Value) *engine.Value {
	detail := g.Stem.Forward(x).LeakyReLU(slope)
	body := g.Up.Forward(g.Body.Forward(detail).Nearest(detail.Shape[1], detail.Shape[2]))
	return g.Paint.Forward(g.Refine.Forward(detail.Add(g.UpNorm.Forward(body).ReLU())).LeakyReLU(slope))
}

// Blend paints the logits' colour over images, as far as their gate is open.
func Blend(images, logits *engine.Value) *engine.Value {
	paint := logits.Tanh()
	colour, gate := paint.Slice(3, 0, 3), paint.Slice(3, 3, 4).Affine(0.5, 0.5)
	return images.Add(colour.Sub(images).Mul(gate.Reshape(gate.Shape[:3]...).Broadcast(images.Shape, 3, 4)))
}

// Init draws the parameters, named below prefix, so that the generator starts
// near the identity.
func (g *Generator) Init(prefix string, seed uint64) {
	// The gate starts a quarter open: shut further, it would pass little gradient.
	const gateBias, paintGain = -0.5, 0.1
	Init(nn.ParamsOf(prefix, g), seed)
	scale(g.Paint.Weight, paintGain)
	g.Paint.Bias.Data[3] = gateBias
}
