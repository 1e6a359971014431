package turbo

import (
	"frost/engine"
	"frost/model/nn"
)

// pass holds what the blocks of one forward pass share.
type pass struct {
	// text returns the prompt's tokens through a layer.
	text      func(*layer) *engine.Value
	recompute bool
}

// block applies forward, keeping only its result for the gradient if the pass recomputes.
func (p pass) block(x *engine.Value, forward func(*engine.Value) *engine.Value) *engine.Value {
	if !p.recompute {
		return forward(x)
	}
	return x.Graph().Recompute(func() *engine.Value { return forward(x) })
}

// resnet is the residual block of both the UNet and the VAE.
type resnet struct {
	Norm1 *nn.GroupNorm `param:"norm1"`
	Conv1 *layer        `param:"conv1"`
	// Time is not in the graph: the timestep is fixed, so its result is part of Conv1's bias.
	Time     *layer        `param:"time_emb_proj"`
	Norm2    *nn.GroupNorm `param:"norm2"`
	Conv2    *layer        `param:"conv2"`
	Shortcut *layer        `param:"conv_shortcut"`
}

func newResnet(in, out, groups int, epsilon float32) *resnet {
	r := &resnet{
		Norm1: nn.NewGroupNorm(groups, in, epsilon), Conv1: newConv(in, out, 3),
		Norm2: nn.NewGroupNorm(groups, out, epsilon), Conv2: newConv(out, out, 3),
	}
	if in != out {
		r.Shortcut = newConv(in, out, 1)
	}
	return r
}

func (r *resnet) Forward(x *engine.Value) *engine.Value {
	dx := r.Conv1.Forward(r.Norm1.Forward(x).SiLU())
	if r.Shortcut != nil {
		x = r.Shortcut.Forward(x)
	}
	return x.Add(r.Conv2.Forward(r.Norm2.Forward(dx).SiLU()))
}

// attention has a Norm only in the VAE, where it is a residual block by itself.
type attention struct {
	Norm  *nn.GroupNorm `param:"group_norm"`
	Query *layer        `param:"to_q"`
	Key   *layer        `param:"to_k"`
	Value *layer        `param:"to_v"`
	Out   *layer        `param:"to_out.0"`
	heads int
}

func newAttention(width, sourceWidth, heads int) *attention {
	return &attention{
		Query: newLinear(width, width), Key: newLinear(sourceWidth, width), Value: newLinear(sourceWidth, width),
		Out: newLinear(width, width), heads: heads,
	}
}

func (a *attention) withoutBiases() *attention {
	a.Query.Bias, a.Key.Bias, a.Value.Bias = nil, nil, nil
	return a
}

func (a *attention) toItself(x *engine.Value) *engine.Value {
	return a.Out.Forward(a.Query.Forward(x).Attention(a.Key.Forward(x), a.Value.Forward(x), a.heads))
}

// toText takes a batch as one tall picture, since all of it reads the same prompt.
func (a *attention) toText(p pass, x *engine.Value) *engine.Value {
	n, h, w, c := x.Shape.NHWC()
	read := a.Query.Forward(x).Reshape(1, n*h, w, c).Attention(p.text(a.Key), p.text(a.Value), a.heads)
	return a.Out.Forward(read.Reshape(n, h, w, c))
}

func (a *attention) Forward(x *engine.Value) *engine.Value {
	return x.Add(a.toItself(a.Norm.Forward(x)))
}

// transformer lets the UNet's pixels attend to each other and to the prompt.
type transformer struct {
	Norm     *nn.GroupNorm `param:"norm"`
	In       *layer        `param:"proj_in"`
	Norm1    *nn.LayerNorm `param:"transformer_blocks.0.norm1"`
	Self     *attention    `param:"transformer_blocks.0.attn1"`
	Norm2    *nn.LayerNorm `param:"transformer_blocks.0.norm2"`
	Cross    *attention    `param:"transformer_blocks.0.attn2"`
	Norm3    *nn.LayerNorm `param:"transformer_blocks.0.norm3"`
	Expand   *layer        `param:"transformer_blocks.0.ff.net.0.proj"`
	Contract *layer        `param:"transformer_blocks.0.ff.net.2"`
	Out      *layer        `param:"proj_out"`
}

func newTransformer(width, textWidth, heads, groups int) *transformer {
	const entryEpsilon, epsilon = 1e-6, 1e-5
	return &transformer{
		Norm: nn.NewGroupNorm(groups, width, entryEpsilon), In: newLinear(width, width),
		Norm1: nn.NewLayerNorm(width, epsilon), Self: newAttention(width, width, heads).withoutBiases(),
		Norm2: nn.NewLayerNorm(width, epsilon), Cross: newAttention(width, textWidth, heads).withoutBiases(),
		Norm3: nn.NewLayerNorm(width, epsilon), Expand: newLinear(width, 8*width), Contract: newLinear(4*width, width),
		Out: newLinear(width, width),
	}
}

func (t *transformer) forward(p pass, x *engine.Value) *engine.Value {
	return p.block(x, func(x *engine.Value) *engine.Value {
		h := t.In.Forward(t.Norm.Forward(x))
		h = h.Add(t.Self.toItself(t.Norm1.Forward(h)))
		h = h.Add(t.Cross.toText(p, t.Norm2.Forward(h)))
		h = h.Add(t.Contract.Forward(geglu(t.Expand.Forward(t.Norm3.Forward(h)))))
		return x.Add(t.Out.Forward(h))
	})
}

// geglu gates the first half of the channels by the second.
func geglu(x *engine.Value) *engine.Value {
	half := x.Shape[3] / 2
	return x.Slice(3, 0, half).Mul(x.Slice(3, half, 2*half).GELU())
}

// enlarge returns a block that resizes by repeating pixels, then convolves.
func enlarge(conv *layer, height, width int) nn.Func {
	return func(x *engine.Value) *engine.Value { return conv.Forward(x.Nearest(height, width)) }
}

// exit returns the last block of a network.
func exit(norm *nn.GroupNorm, conv *layer) nn.Func {
	return func(x *engine.Value) *engine.Value { return conv.Forward(norm.Forward(x).SiLU()) }
}
