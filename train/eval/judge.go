package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"math"
	"sync"

	"frost/engine"
	"frost/internal/diskcache"
	"frost/model/weights"
)

// part is one of the two things that a network says of a picture.
type part int

const (
	features part = iota // one vector, for the distances between sets
	keys                 // a vector for each token, for structure
	partCount
)

// description holds a picture's parts. Those not asked for may be empty.
type description [partCount]matrix

// judge runs an extractor, at most once for each real picture.
type judge struct {
	*Extractor
	network, product *programs
	store            *store
	// known maps a picture's digest to its features, in case the disk has no room.
	known sync.Map
}

func newJudge(extractor *Extractor, backend engine.Backend, store *store) *judge {
	network := newPrograms(backend, func(g *engine.Graph, size image.Point) (inputs, outputs []*engine.Value) {
		x := g.Input(1, size.Y, size.X, 3)
		for part, value := range extractor.forward(x) {
			if extractor.gives[part] {
				outputs = append(outputs, value)
			}
		}
		return []*engine.Value{x}, outputs
	})
	return &judge{Extractor: extractor, network: network, product: newPrograms(backend, defineProduct), store: store}
}

// describe runs the network.
func (j *judge) describe(ctx context.Context, pic picture) (d description, err error) {
	values, size := j.prepare(pic.pixels)
	results, err := j.network.run(ctx, size, values)
	if err != nil {
		return d, err
	}
	for part, given := range j.gives {
		if given {
			d[part], results = results[0], results[1:]
			if !(weights.Tensor{Data: d[part].values}).Finite() {
				return d, fmt.Errorf("%s gives NaN or infinite values; fetch its weights again", j.Name)
			}
		}
	}
	return d, nil
}

// recall is describe for a real picture, which later runs will meet again.
func (j *judge) recall(ctx context.Context, pic picture, wanted part) (matrix, error) {
	if known, ok := j.known.Load(pic.digest); ok && wanted == features {
		return known.(matrix), nil
	}
	if stored, ok := j.store.get(j.key(pic, wanted)); ok {
		return stored, nil
	}
	d, err := j.describe(ctx, pic)
	if err != nil {
		return matrix{}, err
	}
	// An input is the other direction's real picture, so its features are kept too.
	if j.gives[features] {
		j.known.Store(pic.digest, d[features])
		j.store.put(j.key(pic, features), d[features])
	}
	if wanted == keys {
		j.store.put(j.key(pic, keys), d[keys])
	}
	return d[wanted], nil
}

// storeVersion rises when the same picture and weights come to give other values.
const storeVersion = 1

func (j *judge) key(pic picture, wanted part) diskcache.Key {
	return sha256.Sum256(fmt.Appendf(nil, "%d %s %s %d %x", storeVersion, j.Name, j.SHA256, wanted, pic.digest))
}

// verdict is what one network says of one translation.
type verdict struct {
	features  []float32
	structure float64
}

// weigh judges a translation, and its structure too if it has an input.
func (j *judge) weigh(ctx context.Context, output picture, input *picture) (v verdict, err error) {
	if input != nil && input.digest == output.digest || input == nil && !j.gives[features] {
		if j.gives[features] {
			unchanged, err := j.recall(ctx, output, features)
			return verdict{features: unchanged.values}, err
		}
		return v, nil
	}
	after, err := j.describe(ctx, output)
	if v.features = after[features].values; err != nil || input == nil || !j.gives[keys] {
		return v, err
	}
	before, err := j.recall(ctx, *input, keys)
	if err == nil {
		v.structure, err = j.structureDistance(ctx, before, after[keys])
	}
	return v, err
}

// structureDistance is the mean squared difference of two pictures' cosine
// similarities between tokens. For unit keys A and B, AAᵀ − BBᵀ is the
// symmetric half of (A + B)(A − B)ᵀ: one product, in which nothing cancels.
func (j *judge) structureDistance(ctx context.Context, a, b matrix) (float64, error) {
	sum, difference, tokens := unitRows(a), unitRows(b), a.rows()
	for i := range sum {
		sum[i], difference[i] = sum[i]+difference[i], sum[i]-difference[i]
	}
	results, err := j.product.run(ctx, image.Pt(a.columns, tokens), sum, difference)
	if err != nil {
		return 0, err
	}
	product, total := results[0].values, 0.0
	for row := range tokens {
		for column := range tokens {
			change := float64(product[row*tokens+column]+product[column*tokens+row]) / 2
			total += change * change
		}
	}
	return total / float64(tokens*tokens), nil
}

func defineProduct(g *engine.Graph, size image.Point) (inputs, outputs []*engine.Value) {
	a, b := g.Input(1, 1, size.Y, size.X), g.Input(size.Y, size.X)
	return []*engine.Value{a, b}, []*engine.Value{a.Linear(b, nil)}
}

func unitRows(m matrix) []float32 {
	const shortest = 1e-4
	units := make([]float32, len(m.values))
	for start := 0; start < len(units); start += m.columns {
		row, squares := m.values[start:][:m.columns], 0.0
		for _, value := range row {
			squares += float64(value) * float64(value)
		}
		scale := float32(1 / max(math.Sqrt(squares), shortest))
		for i, value := range row {
			units[start+i] = value * scale
		}
	}
	return units
}
