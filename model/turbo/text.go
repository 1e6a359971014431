package turbo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"frost/engine"
	"frost/model/nn"
	"frost/model/turbo/tokenizer"
	"frost/model/vision"
	"frost/model/weights"
)

const (
	textPrefix   = "text_model"
	tokensName   = textPrefix + ".embeddings.token_embedding.weight"
	positionName = textPrefix + ".embeddings.position_embedding.weight"

	vocabularyFile = "tokenizer/vocab.json"
	mergesFile     = "tokenizer/merges.txt"
	specialsFile   = "tokenizer/special_tokens_map.json"
)

// textEncoder is CLIP's text tower.
type textEncoder struct {
	Tokens    *engine.Variable `param:"embeddings.token_embedding.weight"`
	Positions *engine.Variable `param:"embeddings.position_embedding.weight"`
	Blocks    []*vision.Block  `param:"encoder.layers"`
	Norm      *nn.LayerNorm    `param:"final_layer_norm"`
}

func newTextEncoder(c TextConfig) *textEncoder {
	return &textEncoder{
		Tokens: unset(c.Vocabulary, c.Width), Positions: unset(c.Positions, c.Width),
		Blocks: vision.NewBlocks(c.Layers, vision.BlockShape{Width: c.Width, Heads: c.Heads, Hidden: c.Hidden, Epsilon: c.Epsilon, Causal: true}),
		Norm:   nn.NewLayerNorm(c.Width, c.Epsilon),
	}
}

// tidyText evens out how versions of transformers have named the tensors.
func tidyText(tensors map[string]weights.Stored) {
	for name, tensor := range maps.Clone(tensors) {
		delete(tensors, name)
		if !strings.HasSuffix(name, ".position_ids") {
			tensors[textPrefix+"."+strings.TrimPrefix(name, textPrefix+".")] = tensor
		}
	}
}

func (b *Base) textShape() engine.Shape {
	return engine.Shape{1, 1, b.Config.Text.Positions, b.Config.Text.Width}
}

// runTextEncoder is Encode without its caches.
func (b *Base) runTextEncoder(ctx context.Context, prompt string) ([]float32, error) {
	words, err := tokenizer.Open(b.files.Path(vocabularyFile), b.files.Path(mergesFile), b.files.Path(specialsFile))
	if err != nil {
		return nil, err
	}
	ids := words.Encode(prompt, b.Config.Text.Positions)
	if slices.Min(ids) < 0 || slices.Max(ids) >= b.Config.Text.Vocabulary {
		return nil, fmt.Errorf("%s has words that the text encoder lacks; use the parts of one model", b.files.Path(vocabularyFile))
	}
	tensors, err := b.open(textFile, tidyText)
	if err != nil {
		return nil, err
	}
	encoder, values := newTextEncoder(b.Config.Text), embed(ids, tensors)
	var blocks []string
	for i := range encoder.Blocks {
		blocks = append(blocks, fmt.Sprintf("%s.encoder.layers.%d", textPrefix, i))
	}
	if err := b.runInTurn(ctx, values, encoder.Blocks[0], tensors, blocks...); err != nil {
		return nil, err
	}
	return values, b.runInTurn(ctx, values, encoder.Norm, tensors, textPrefix+".final_layer_norm")
}

func embed(ids []int, tensors map[string]weights.Stored) []float32 {
	values := slices.Clone(tensors[positionName].Tensor().Data)
	word := make([]float32, len(values)/len(ids))
	for position, id := range ids {
		tensors[tokensName].Read(word, id*len(word))
		for i, value := range word {
			values[position*len(word)+i] += value
		}
	}
	tensors[tokensName].Release()
	return values
}

// runInTurn puts values through a layer once for each prefix, with the weights
// of that name. One layer's weights are in memory at a time.
func (b *Base) runInTurn(ctx context.Context, values []float32, l nn.Layer, tensors map[string]weights.Stored, prefixes ...string) error {
	params := nn.ParamsOf("", l)
	for _, param := range params {
		param.Data = make([]float32, param.Shape.Len())
	}
	g := engine.NewGraph()
	input := g.Input(b.textShape()...)
	output := l.Forward(input)
	g.Output(output)
	return onCPU(g, func(program engine.Program, feed *engine.Feed) error {
		for _, prefix := range prefixes {
			for _, param := range params {
				source{tensor: tensors[prefix+"."+param.Name]}.fill(param.Data)
				param.Touch()
			}
			copy(feed.Of(input), values)
			if err := program.Run(ctx, feed); err != nil {
				return err
			}
			copy(values, feed.Of(output))
		}
		return nil
	})
}
