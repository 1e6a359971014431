package turbo

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
)

// levels is the number of resolutions in the VAE, each of which has a skip.
const levels = 4

// Config holds the four configuration files of a base model.
type Config struct {
	UNet      UNetConfig
	VAE       VAEConfig
	Text      TextConfig
	Scheduler SchedulerConfig
}

// UNetConfig is unet/config.json.
type UNetConfig struct {
	Widths []int `json:"block_out_channels"`
	// Heads is the number of heads at each level, whatever its key says.
	Heads      []int    `json:"attention_head_dim"`
	DownBlocks []string `json:"down_block_types"`
	UpBlocks   []string `json:"up_block_types"`
	Layers     int      `json:"layers_per_block"`
	Groups     int      `json:"norm_num_groups"`
	Epsilon    float32  `json:"norm_eps"`
	TextWidth  int      `json:"cross_attention_dim"`
}

// VAEConfig is vae/config.json.
type VAEConfig struct {
	Widths  []int   `json:"block_out_channels"`
	Layers  int     `json:"layers_per_block"`
	Groups  int     `json:"norm_num_groups"`
	Latent  int     `json:"latent_channels"`
	Scaling float32 `json:"scaling_factor"`
}

// TextConfig is text_encoder/config.json.
type TextConfig struct {
	Width      int     `json:"hidden_size"`
	Hidden     int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Vocabulary int     `json:"vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

// SchedulerConfig is scheduler/scheduler_config.json.
type SchedulerConfig struct {
	BetaStart float64 `json:"beta_start"`
	BetaEnd   float64 `json:"beta_end"`
	Steps     int     `json:"num_train_timesteps"`
}

// ConfigFile ties a part of a Config to its file.
type ConfigFile struct {
	Name string
	Part interface{ sound() bool }
	// Fixed has the settings that change no tensor's shape, and that work here with one value only.
	Fixed map[string]any
}

// Files lists c's parts.
func (c *Config) Files() []ConfigFile {
	return []ConfigFile{
		{"unet/config.json", &c.UNet, map[string]any{
			"act_fn": "silu", "center_input_sample": false, "downsample_padding": 1, "flip_sin_to_cos": true, "freq_shift": 0,
			"mid_block_scale_factor": 1, "num_attention_heads": nil, "resnet_out_scale_factor": 1,
			"time_embedding_act_fn": nil, "timestep_post_act": nil, "use_linear_projection": true,
		}},
		{"vae/config.json", &c.VAE, map[string]any{
			"act_fn": "silu", "shift_factor": nil,
			"down_block_types": slices.Repeat([]string{"DownEncoderBlock2D"}, levels),
			"up_block_types":   slices.Repeat([]string{"UpDecoderBlock2D"}, levels),
		}},
		{"text_encoder/config.json", &c.Text, map[string]any{"hidden_act": "gelu", "model_type": "clip_text_model"}},
		{"scheduler/scheduler_config.json", &c.Scheduler, map[string]any{
			"beta_schedule": "scaled_linear", "clip_sample": false, "prediction_type": "epsilon",
			"timestep_spacing": "trailing", "trained_betas": nil,
		}},
	}
}

func (f ConfigFile) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := f.parse(data); err != nil {
		return fmt.Errorf("%s: %w; use SD-Turbo, or a model of its architecture", path, err)
	}
	return nil
}

func (f ConfigFile) parse(data []byte) error {
	var settings map[string]any
	if err := json.Unmarshal(data, &settings); err != nil {
		return fmt.Errorf("is not a JSON object (%w)", err)
	}
	for _, key := range slices.Sorted(maps.Keys(f.Fixed)) {
		if got, set := settings[key]; set && fmt.Sprint(got) != fmt.Sprint(f.Fixed[key]) {
			return fmt.Errorf("has %s = %v, which frost cannot run", key, got)
		}
	}
	if err := json.Unmarshal(data, f.Part); err != nil {
		return fmt.Errorf("has a setting that frost cannot read (%w)", err)
	}
	if !f.Part.sound() {
		return errors.New("has missing or impossible sizes")
	}
	return nil
}

// counts reports whether each number is positive, and small enough to build a network from.
func counts(numbers ...int) bool { return slices.Min(numbers) >= 1 && slices.Max(numbers) <= 1<<16 }

func splits(width, parts int) bool { return counts(width, parts) && width%parts == 0 }

func (c *UNetConfig) sound() bool {
	depth := len(c.Widths)
	if !counts(depth, c.Layers, c.TextWidth) || len(c.Heads) != depth || len(c.DownBlocks) != depth || len(c.UpBlocks) != depth {
		return false
	}
	for level, width := range c.Widths {
		if !splits(width, c.Groups) || !splits(width, c.Heads[level]) {
			return false
		}
	}
	return c.Epsilon > 0 && splits(c.Widths[0], 2)
}

func (c *VAEConfig) sound() bool {
	uneven := func(width int) bool { return !splits(width, c.Groups) }
	return len(c.Widths) == levels && counts(c.Layers, c.Latent) && c.Scaling > 0 && !slices.ContainsFunc(c.Widths, uneven)
}

func (c *TextConfig) sound() bool {
	return counts(c.Hidden, c.Layers, c.Positions-2, c.Vocabulary) && splits(c.Width, c.Heads) && c.Epsilon > 0
}

func (c *SchedulerConfig) sound() bool {
	return counts(c.Steps-1) && min(c.BetaStart, c.BetaEnd) > 0 && max(c.BetaStart, c.BetaEnd) < 1
}

// signal is ᾱ at the last timestep: the share of a latent's variance that is not noise.
func (c *SchedulerConfig) signal() float64 {
	first, last, product := math.Sqrt(c.BetaStart), math.Sqrt(c.BetaEnd), 1.0
	for step := range c.Steps {
		root := first + (last-first)*float64(step)/float64(c.Steps-1)
		product *= 1 - root*root
	}
	return product
}
