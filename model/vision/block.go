// Package vision has the pretrained networks that judge pictures: the vision
// transformers and Inception behind the scores, and the losses built on such networks.
package vision

import (
	"frost/engine"
	"frost/model/nn"
)

// BlockShape describes a transformer block.
type BlockShape struct {
	Width, Heads int
	Hidden       int // the width of the MLP
	Epsilon      float32
	QuickGELU    bool // OpenAI's approximation, in place of GELU
	Causal       bool // a token sees only itself and those before it
}

// Block is a pre-norm transformer block over [n, 1, tokens, c], under CLIP's names.
type Block struct {
	Norm1  nn.Layer `param:"layer_norm1"`
	Query  nn.Layer `param:"self_attn.q_proj"`
	Key    nn.Layer `param:"self_attn.k_proj"`
	Value  nn.Layer `param:"self_attn.v_proj"`
	Out    nn.Layer `param:"self_attn.out_proj"`
	Norm2  nn.Layer `param:"layer_norm2"`
	Widen  nn.Layer `param:"mlp.fc1"`
	Narrow nn.Layer `param:"mlp.fc2"`
	shape  BlockShape
}

// NewBlocks returns blocks whose parameters await Init or Load.
func NewBlocks(count int, s BlockShape) []*Block {
	square := func() nn.Layer { return nn.NewLinear(s.Width, s.Width) }
	blocks := make([]*Block, count)
	for i := range blocks {
		blocks[i] = &Block{
			Norm1: s.norm(), Query: square(), Key: square(), Value: square(), Out: square(),
			Norm2: s.norm(), Widen: nn.NewLinear(s.Width, s.Hidden), Narrow: nn.NewLinear(s.Hidden, s.Width),
			shape: s,
		}
	}
	return blocks
}

func (s BlockShape) norm() nn.Layer { return nn.NewLayerNorm(s.Width, s.Epsilon) }

// Forward implements nn.Layer.
func (b *Block) Forward(x *engine.Value) *engine.Value {
	y, _ := b.run(x, nn.Identity)
	return y
}

// run returns the results of the tokens that pick keeps, and the keys of all.
func (b *Block) run(x *engine.Value, pick nn.Func) (y, keys *engine.Value) {
	normed := b.Norm1.Forward(x)
	keys = b.Key.Forward(normed)
	attended := b.attend(b.Query.Forward(pick(normed)), keys, b.Value.Forward(normed))
	x = pick(x).Add(b.Out.Forward(attended))
	return x.Add(b.Narrow.Forward(b.activate(b.Widen.Forward(b.Norm2.Forward(x))))), keys
}

func (b *Block) attend(queries, keys, values *engine.Value) *engine.Value {
	if b.shape.Causal {
		return queries.CausalAttention(keys, values, b.shape.Heads)
	}
	return queries.Attention(keys, values, b.shape.Heads)
}

func (b *Block) activate(x *engine.Value) *engine.Value {
	if b.shape.QuickGELU {
		return x.QuickGELU()
	}
	return x.GELU()
}
