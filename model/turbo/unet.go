package turbo

import (
	"math"
	"slices"
	"strings"

	"frost/engine"
	"frost/model/nn"
)

// unet predicts the noise in a latent, given a prompt.
type unet struct {
	TimeIn  *layer        `param:"time_embedding.linear_1"`
	TimeOut *layer        `param:"time_embedding.linear_2"`
	In      *layer        `param:"conv_in"`
	Down    []*unetLevel  `param:"down_blocks"`
	Middle  *unetLevel    `param:"mid_block"`
	Up      []*unetLevel  `param:"up_blocks"`
	Norm    *nn.GroupNorm `param:"conv_norm_out"`
	Out     *layer        `param:"conv_out"`
}

// unetLevel is the blocks at one resolution. Transformer i, if there is one, follows resnet i.
type unetLevel struct {
	Resnets      []*resnet      `param:"resnets"`
	Transformers []*transformer `param:"attentions"`
	Halve        *layer         `param:"downsamplers.0.conv"`
	Double       *layer         `param:"upsamplers.0.conv"`
}

func newUNet(c UNetConfig, latent int) *unet {
	first, deepest := c.Widths[0], len(c.Widths)-1
	u := &unet{
		TimeIn: newLinear(first, c.timeWidth()).withoutAdapter(), TimeOut: newLinear(c.timeWidth(), c.timeWidth()).withoutAdapter(),
		In: newConv(latent, first, 3), Middle: &unetLevel{},
		Norm: nn.NewGroupNorm(c.Groups, first, c.Epsilon), Out: newConv(first, latent, 3),
	}
	skips := u.buildDown(c)
	c.extend(u.Middle, deepest, c.Widths[deepest], true)
	c.extend(u.Middle, deepest, c.Widths[deepest], false)
	u.buildUp(c, skips)
	return u
}

// buildDown returns the widths of the values that the way up takes back.
func (u *unet) buildDown(c UNetConfig) (skips []int) {
	skips = []int{c.Widths[0]}
	for depth, width := range c.Widths {
		level := &unetLevel{}
		for range c.Layers {
			c.extend(level, depth, skips[len(skips)-1], attends(c.DownBlocks[depth]))
			skips = append(skips, width)
		}
		if depth < len(c.Widths)-1 {
			level.Halve, skips = newHalving(width, 1), append(skips, width)
		}
		u.Down = append(u.Down, level)
	}
	return skips
}

func (u *unet) buildUp(c UNetConfig, skips []int) {
	in := skips[len(skips)-1]
	for depth, width := range slices.Backward(c.Widths) {
		level := &unetLevel{}
		for range c.Layers + 1 {
			c.extend(level, depth, in+pop(&skips), attends(c.UpBlocks[len(u.Up)]))
			in = width
		}
		if depth > 0 {
			level.Double = newConv(width, width, 3)
		}
		u.Up = append(u.Up, level)
	}
}

func (c *UNetConfig) timeWidth() int { return 4 * c.Widths[0] }

func attends(blockType string) bool { return strings.HasPrefix(blockType, "CrossAttn") }

func (c *UNetConfig) extend(level *unetLevel, depth, in int, withTransformer bool) {
	width := c.Widths[depth]
	block := newResnet(in, width, c.Groups, c.Epsilon)
	block.Time = newLinear(c.timeWidth(), width).withoutAdapter()
	level.Resnets = append(level.Resnets, block)
	if withTransformer {
		level.Transformers = append(level.Transformers, newTransformer(width, c.TextWidth, c.Heads[depth], c.Groups))
	}
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

func (u *unet) forward(p pass, z *engine.Value) *engine.Value {
	x := u.In.Forward(z)
	skips := []*engine.Value{x}
	for _, level := range u.Down {
		for i := range level.Resnets {
			x = level.step(p, i, x, nil)
			skips = append(skips, x)
		}
		if level.Halve != nil {
			x = level.Halve.Forward(x)
			skips = append(skips, x)
		}
	}
	for i := range u.Middle.Resnets {
		x = u.Middle.step(p, i, x, nil)
	}
	for _, level := range u.Up {
		for i := range level.Resnets {
			x = level.step(p, i, x, pop(&skips))
		}
		if level.Double != nil {
			next := skips[len(skips)-1].Shape // halving rounds odd sides up
			x = p.block(x, enlarge(level.Double, next[1], next[2]))
		}
	}
	return p.block(x, exit(u.Norm, u.Out))
}

func (l *unetLevel) step(p pass, i int, x, skip *engine.Value) *engine.Value {
	x = p.block(x, func(x *engine.Value) *engine.Value {
		if skip != nil {
			x = x.Concat(skip, 3)
		}
		return l.Resnets[i].Forward(x)
	})
	if i < len(l.Transformers) {
		x = l.Transformers[i].forward(p, x)
	}
	return x
}

// foldTime adds what each resnet makes of the timestep to its first bias.
func (u *unet) foldTime(timestep int) error {
	g := engine.NewGraph()
	width := u.TimeIn.Weight.Shape[1]
	time := g.Constant(sinusoids(timestep, width), 1, 1, 1, width)
	time = u.TimeOut.once(u.TimeIn.once(time).SiLU()).SiLU()
	shifts := map[*layer]*engine.Value{}
	for _, block := range nn.Find[*resnet]("", u) {
		shifts[block.Conv1] = block.Time.once(time)
		g.Output(shifts[block.Conv1])
	}
	feed, err := evaluate(g)
	if err != nil {
		return err
	}
	for conv, shift := range shifts {
		for i, value := range feed.Of(shift) {
			conv.Bias.Data[i] += value
		}
	}
	return nil
}

// sinusoids embeds a timestep, cosines first. The angles are rounded as diffusers rounds them.
func sinusoids(timestep, width int) []float32 {
	values, half := make([]float32, width), width/2
	for i := range half {
		exponent := float32(-math.Log(10000)) * float32(i) / float32(half)
		angle := float32(timestep) * float32(math.Exp(float64(exponent)))
		sine, cosine := math.Sincos(float64(angle))
		values[i], values[half+i] = float32(cosine), float32(sine)
	}
	return values
}
