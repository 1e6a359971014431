package seeded

import "frost/model/turbo"

// Full is SD-Turbo's configuration.
func Full() turbo.Config {
	return turbo.Config{
		UNet: turbo.UNetConfig{
			Widths: []int{320, 640, 1280, 1280}, Heads: []int{5, 10, 20, 20}, Layers: 2, Groups: 32, Epsilon: 1e-5, TextWidth: 1024,
			DownBlocks: []string{"CrossAttnDownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D", "DownBlock2D"},
			UpBlocks:   []string{"UpBlock2D", "CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "CrossAttnUpBlock2D"},
		},
		VAE:       turbo.VAEConfig{Widths: []int{128, 256, 512, 512}, Layers: 2, Groups: 32, Latent: 4, Scaling: 0.18215},
		Text:      turbo.TextConfig{Width: 1024, Hidden: 4096, Heads: 16, Layers: 23, Positions: 77, Vocabulary: 49408, Epsilon: 1e-5},
		Scheduler: turbo.SchedulerConfig{BetaStart: 0.00085, BetaEnd: 0.012, Steps: 1000},
	}
}

// Tiny has every kind of block that Full has, in a few hundred thousand weights.
func Tiny() turbo.Config {
	c := Full()
	c.UNet.Widths, c.UNet.Heads, c.UNet.Layers, c.UNet.Groups, c.UNet.TextWidth = []int{8, 16, 24}, []int{1, 2, 4}, 1, 2, 12
	c.UNet.DownBlocks, c.UNet.UpBlocks = c.UNet.DownBlocks[1:], c.UNet.UpBlocks[:3]
	c.VAE.Widths, c.VAE.Layers, c.VAE.Groups = []int{4, 8, 10, 12}, 1, 2
	c.Text.Width, c.Text.Hidden, c.Text.Heads, c.Text.Layers, c.Text.Vocabulary = 12, 20, 2, 2, 600
	return c
}

// The ranks of the seeded models. FullTuning is FROST's.
var (
	FullTuning = turbo.Tuning{UNetRank: 128, VAERank: 4}
	TinyTuning = turbo.Tuning{UNetRank: 3, VAERank: 2}
)
