package turbo

import (
	"slices"

	"frost/engine"
	"frost/model/nn"
)

const vaeEpsilon = 1e-6

// vae takes pictures to latents an eighth of their size, and back.
type vae struct {
	Encoder   *coder `param:"encoder"`
	Quant     *layer `param:"quant_conv"`
	PostQuant *layer `param:"post_quant_conv"`
	Decoder   *coder `param:"decoder"`
	// The skips are CycleGAN-Turbo's addition. They count from the smallest.
	Skip1 *layer `param:"decoder.skip_conv_1"`
	Skip2 *layer `param:"decoder.skip_conv_2"`
	Skip3 *layer `param:"decoder.skip_conv_3"`
	Skip4 *layer `param:"decoder.skip_conv_4"`
}

// coder is an encoder, which has Down, or a decoder, which has Up.
type coder struct {
	In        *layer        `param:"conv_in"`
	Down      []*vaeLevel   `param:"down_blocks"`
	Before    *resnet       `param:"mid_block.resnets.0"`
	Attention *attention    `param:"mid_block.attentions.0"`
	After     *resnet       `param:"mid_block.resnets.1"`
	Up        []*vaeLevel   `param:"up_blocks"`
	Norm      *nn.GroupNorm `param:"conv_norm_out"`
	Out       *layer        `param:"conv_out"`
}

type vaeLevel struct {
	Resnets []*resnet `param:"resnets"`
	Halve   *layer    `param:"downsamplers.0.conv"`
	Double  *layer    `param:"upsamplers.0.conv"`
}

// newVAE returns the base model's VAE, which has no skips.
func newVAE(c VAEConfig) *vae {
	first, last := c.Widths[0], c.Widths[levels-1]
	v := &vae{
		Encoder:   c.newCoder(newConv(3, first, 3), newConv(last, 2*c.Latent, 3)),
		Quant:     newConv(2*c.Latent, 2*c.Latent, 1).withoutAdapter(),
		PostQuant: newConv(c.Latent, c.Latent, 1).withoutAdapter(),
		Decoder:   c.newCoder(newConv(c.Latent, last, 3), newConv(first, 3, 3)),
	}
	for depth, width := range c.Widths {
		down, up := c.newLevel(c.Widths[max(depth-1, 0)], width, c.Layers), c.newLevel(c.above(depth), width, c.Layers+1)
		if depth < levels-1 {
			down.Halve = newHalving(width, 0)
		}
		if depth > 0 {
			up.Double = newConv(width, width, 3)
		}
		v.Encoder.Down, v.Decoder.Up = append(v.Encoder.Down, down), slices.Insert(v.Decoder.Up, 0, up)
	}
	return v
}

// above is the width that enters the decoder's level at a depth.
func (c *VAEConfig) above(depth int) int { return c.Widths[min(depth+1, levels-1)] }

func (c *VAEConfig) newCoder(in, out *layer) *coder {
	width := c.Widths[levels-1]
	middle := newAttention(width, width, 1)
	middle.Norm = nn.NewGroupNorm(c.Groups, width, vaeEpsilon)
	return &coder{
		In: in, Before: newResnet(width, width, c.Groups, vaeEpsilon), Attention: middle,
		After: newResnet(width, width, c.Groups, vaeEpsilon),
		Norm:  nn.NewGroupNorm(c.Groups, out.Weight.Shape[3], vaeEpsilon), Out: out,
	}
}

func (c *VAEConfig) newLevel(in, out, resnets int) *vaeLevel {
	level := &vaeLevel{}
	for range resnets {
		level.Resnets, in = append(level.Resnets, newResnet(in, out, c.Groups, vaeEpsilon)), out
	}
	return level
}

func (v *vae) withSkips(c VAEConfig) *vae {
	skip := func(depth int) *layer { return newConv(c.Widths[max(depth-1, 0)], c.above(depth), 1).withoutBias() }
	v.Skip1, v.Skip2, v.Skip3, v.Skip4 = skip(3), skip(2), skip(1), skip(0)
	return v
}

func (v *vae) skips() []*layer { return []*layer{v.Skip1, v.Skip2, v.Skip3, v.Skip4} }

// encode returns a draw from the latent's distribution, or its mean if noise is
// nil, and the input of each level.
func (v *vae) encode(p pass, x, noise *engine.Value) (latent *engine.Value, skips []*engine.Value) {
	x = v.Encoder.In.Forward(x)
	for _, level := range v.Encoder.Down {
		skips = append(skips, x)
		x = level.forward(p, x)
	}
	moments := v.Quant.Forward(p.block(v.Encoder.middle(p, x), exit(v.Encoder.Norm, v.Encoder.Out)))
	channels := moments.Shape[3] / 2
	mean := moments.Slice(3, 0, channels)
	if noise == nil {
		return mean, skips
	}
	deviation := moments.Slice(3, channels, 2*channels).Clamp(-30, 20).Scale(0.5).Exp()
	return mean.Add(deviation.Mul(noise)), skips
}

func (v *vae) decode(p pass, latent *engine.Value, skips []*engine.Value) *engine.Value {
	x := v.Decoder.middle(p, v.Decoder.In.Forward(v.PostQuant.Forward(latent)))
	for i, skip := range v.skips() {
		x = v.Decoder.Up[i].forward(p, x.Add(skip.Forward(pop(&skips))))
	}
	return p.block(x, exit(v.Decoder.Norm, v.Decoder.Out))
}

func (c *coder) middle(p pass, x *engine.Value) *engine.Value {
	return p.block(p.block(p.block(x, c.Before.Forward), c.Attention.Forward), c.After.Forward)
}

func (l *vaeLevel) forward(p pass, x *engine.Value) *engine.Value {
	for _, block := range l.Resnets {
		x = p.block(x, block.Forward)
	}
	switch {
	case l.Halve != nil:
		return p.block(x, func(x *engine.Value) *engine.Value { return l.Halve.Forward(x.ZeroPad(0, 1, 0, 1)) })
	case l.Double != nil:
		return p.block(x, enlarge(l.Double, 2*x.Shape[1], 2*x.Shape[2]))
	}
	return x
}
