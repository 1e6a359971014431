package vision

import (
	"fmt"
	"math/rand/v2"

	"frost/engine"
	"frost/model/nn"
)

// criticLevels is the number of depths at which a Critic judges.
const criticLevels = 3

// Critic is the vision-aided discriminator of Kumari et al.: small heads that
// learn to tell real from fake by a frozen CLIP's features.
type Critic struct {
	Heads []head `param:"heads"`
	clip  *CLIP
}

// head scores one level.
type head struct {
	In  *Spectral `param:"in"`
	Out *Spectral `param:"out"`
	// between runs after the activation.
	between nn.Func
}

// NewCritic returns a critic with newly drawn heads. Critics may share a CLIP.
func NewCritic(clip *CLIP, random *rand.Rand) *Critic {
	width := clip.ViT.shape.Width
	hidden := width / criticLevels
	newHead := func(in nn.ConvShape, between nn.Func, stride int) head {
		in.Out = hidden
		return head{NewSpectral(in, random), NewSpectral(nn.ConvShape{In: hidden, Out: 1, Kernel: 1, Stride: stride}, random), between}
	}
	spatial := nn.ConvShape{In: width, Kernel: 3, Pad: 1}
	return &Critic{clip: clip, Heads: []head{
		newHead(spatial, blur, 2), newHead(spatial, blur, 2),
		newHead(nn.ConvShape{In: clip.Projection.Weight.Shape[0], Kernel: 1}, nn.Identity, 1),
	}}
}

// Vectors are the state of the spectral norms, named below prefix.
func (c *Critic) Vectors(prefix string) (vectors nn.Params) {
	for i, h := range c.Heads {
		name := fmt.Sprint(prefix, ".heads.", i)
		vectors = append(vectors, nn.Param{Name: name + ".in.u", Variable: h.In.U}, nn.Param{Name: name + ".out.u", Variable: h.Out.U})
	}
	return vectors
}

// Verdict is a critic's loss for taking images to be real, or else fake: binary
// cross-entropy, averaged within each head and summed over them.
type Verdict func(images *engine.Value, asReal bool) *engine.Value

// Step advances the spectral norms in g, and returns the critic as it then is.
// Call it once in a graph.
func (c *Critic) Step(g *engine.Graph) Verdict {
	var heads [criticLevels]nn.Sequential
	for i, h := range c.Heads {
		heads[i] = nn.Sequential{h.In.Step(g), nn.LeakyReLU(0.2), h.between, h.Out.Step(g)}
	}
	return func(images *engine.Value, asReal bool) *engine.Value {
		var losses []*engine.Value
		for i, features := range c.clip.levels(images) {
			logits := heads[i].Forward(features)
			if asReal {
				logits = logits.Scale(-1)
			}
			losses = append(losses, logits.Softplus().Mean())
		}
		return total(losses)
	}
}

func total(terms []*engine.Value) *engine.Value {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = sum.Add(term)
	}
	return sum
}

// blur filters by (1, 3, 3, 1)/8 along each axis, with one zero on every side.
func blur(x *engine.Value) *engine.Value {
	return x.Resample(func(extent int) engine.Taps {
		taps := make(engine.Taps, extent-1)
		for i := range taps {
			for offset, weight := range []float32{1, 3, 3, 1} {
				if source := i + offset - 1; source >= 0 && source < extent {
					taps[i] = append(taps[i], engine.Tap{Source: source, Weight: weight / 8})
				}
			}
		}
		return taps
	})
}
