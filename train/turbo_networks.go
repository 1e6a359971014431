package train

import (
	"context"
	"fmt"
	"slices"

	"frost/engine"
	"frost/internal/hub"
	"frost/model"
	"frost/model/nn"
	"frost/model/turbo"
	"frost/model/vision"
	"frost/train/config"
	"frost/train/internal/draw"
)

// turboRecipe is CycleGAN-Turbo (Parmar et al.) as FROST trains it. Arrays are by domain.
type turboRecipe struct {
	network *turbo.Network
	base    string // "" for SD-Turbo
	prompts [2]string
	texts   [2]*engine.Variable // the prompts, encoded
	critics [2]*vision.Critic
	lpips   *vision.LPIPS // nil if no loss uses it
}

func newTurbo(ctx context.Context, c *config.Config) (_ Recipe, err error) {
	r := &turboRecipe{}
	if c.Turbo.Base != hub.SDTurbo.Location {
		r.base = c.Turbo.Base
	}
	if r.prompts, err = c.Prompts(); err != nil {
		return nil, err
	}
	sources := []hub.Source{turbo.Source(r.base), hub.CLIP}
	if c.Turbo.LambdaCycleLPIPS+c.Turbo.LambdaIdentityLPIPS > 0 {
		sources = append(sources, hub.VGG16, hub.LPIPS)
	}
	files, err := hub.FetchAll(ctx, sources...)
	if err != nil {
		return nil, err
	}
	if err := r.openJudges(c.Seed, files[1], files[2:]); err != nil {
		return nil, err
	}
	return r, r.openGenerators(ctx, c)
}

func (r *turboRecipe) openJudges(seed int, clipFiles hub.Files, lpipsFiles []hub.Files) error {
	clip, err := vision.OpenCLIP(clipFiles.Path("config.json"), clipFiles.Weights())
	if err != nil {
		return err
	}
	for side := range sides {
		r.critics[side] = vision.NewCritic(clip, draw.For(seed, 0, criticName(side)))
	}
	if len(lpipsFiles) > 0 {
		r.lpips, err = vision.OpenLPIPS(lpipsFiles[0].Weights(), lpipsFiles[1].Weights())
	}
	return err
}

func (r *turboRecipe) openGenerators(ctx context.Context, c *config.Config) error {
	base, err := turbo.OpenBase(r.base)
	if err != nil {
		return err
	}
	for side, prompt := range r.prompts {
		if r.texts[side], err = base.Encode(ctx, prompt); err != nil {
			return err
		}
	}
	keys := c.Turbo
	if r.network, err = turbo.NewNetwork(base, turbo.Tuning{UNetRank: keys.UNetRank, VAERank: keys.VAERank, TrainSkips: keys.TrainSkips}); err != nil {
		return err
	}
	r.network.Init(uint64(c.Seed))
	if c.FromModel == "" {
		return nil
	}
	if err := r.loadAdapters(c.FromModel); err != nil {
		return fmt.Errorf("cannot start from %s: %w", c.FromModel, err)
	}
	return nil
}

// loadAdapters serves resumed runs too: a model also brings frozen weights, which checkpoints lack.
func (r *turboRecipe) loadAdapters(name string) error {
	source, err := model.Open(name)
	if err != nil {
		return err
	}
	if source.Adapters() == nil {
		return fmt.Errorf("it is a %s model, and this run trains a turbo one; add --set model=%[1]s", source.Info.Family)
	}
	return r.network.Load(source.Adapters())
}

// startFrom finds its work done by loadAdapters.
func (*turboRecipe) startFrom(*model.Model) error { return nil }

func criticName(side int) string { return "critic_" + sides[side] }

func (r *turboRecipe) criticParams() nn.Params {
	return slices.Concat(nn.ParamsOf(criticName(0), r.critics[0]), nn.ParamsOf(criticName(1), r.critics[1]))
}

func (r *turboRecipe) vectors() nn.Params {
	return slices.Concat(r.critics[0].Vectors(criticName(0)), r.critics[1].Vectors(criticName(1)))
}

func (r *turboRecipe) Params() nn.Params { return slices.Concat(r.network.Trained(), r.criticParams()) }

func (r *turboRecipe) Model(info model.Info) *model.Model {
	info.Family, info.Base = turbo.Family, r.base
	info.Prompts = map[model.Direction]string{model.A2B: r.prompts[1], model.B2A: r.prompts[0]}
	return model.New(info, model.Generators{model.A2B: r.network.Generator(0), model.B2A: r.network.Generator(1)})
}
