package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"frost/internal/hub"
)

// TurboKeys are the settings of the turbo recipe alone.
type TurboKeys struct {
	// Base is a Hugging Face repository or a folder.
	Base       string `yaml:"pretrained_model_name_or_path"`
	PromptA    string `yaml:"prompt_a,omitempty"`
	PromptB    string `yaml:"prompt_b,omitempty"`
	UNetRank   int    `yaml:"lora_rank_unet" range:"[1, 1024]" resume:"fixed"`
	VAERank    int    `yaml:"lora_rank_vae" range:"[1, 1024]" resume:"fixed"`
	TrainSkips bool   `yaml:"train_skip_convs" resume:"fixed"`

	LambdaCycleLPIPS    float64 `yaml:"lambda_cycle_lpips" range:"[0, 1000000]"`
	LambdaIdentityLPIPS float64 `yaml:"lambda_idt_lpips" range:"[0, 1000000]"`

	Accumulation int `yaml:"gradient_accumulation_steps" range:"[1, 32]" resume:"fixed"`
	// Recompute is also turned on by a run that would not fit without it.
	Recompute bool `yaml:"gradient_checkpointing" resume:"free"`
}

// Turbo returns the recipe of FROST's study, without masks.
func Turbo() Config {
	c := common(ModelTurbo)
	c.ImagePrep = "resize_286_randomcrop_256x256_hflip"
	c.MaxSteps = 2000
	c.LearningRate, c.WeightDecay, c.MaxGradNorm = 1e-5, 0.01, 10
	c.LambdaGAN, c.LambdaCycle, c.LambdaIdentity = 0.5, 1, 1
	c.Turbo = TurboKeys{Base: hub.SDTurbo.Location, UNetRank: 128, VAERank: 4, LambdaCycleLPIPS: 10, LambdaIdentityLPIPS: 1, Accumulation: 1}
	return c
}

// settleTurbo also looks for the base's folder and the data set's prompts, so
// that the run records them.
func settleTurbo(c *Config) error {
	// The VAE halves the crop three times, and LPIPS four.
	if c.CropSize%8 != 0 || c.CropSize < 16 {
		return fmt.Errorf("crop_size is %d; for turbo it must be a multiple of 8, from 16 up", c.CropSize)
	}
	keys := &c.Turbo
	keys.Base = cmp.Or(keys.Base, hub.SDTurbo.Location)
	if folder, err := absolute(keys.Base); err == nil {
		if _, err := os.Stat(folder); err == nil {
			keys.Base = folder
		}
	}
	return cmp.Or(c.findPrompt(&keys.PromptA, "fixed_prompt_a.txt"), c.findPrompt(&keys.PromptB, "fixed_prompt_b.txt"))
}

// findPrompt reads an unset prompt from the data set's file, if there is one.
func (c *Config) findPrompt(prompt *string, name string) error {
	if *prompt != "" || c.DatasetFolder == "" {
		return nil
	}
	text, err := readFile(filepath.Join(c.DatasetFolder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// Windows's editors and shells write byte order marks, and UTF-16.
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil || !utf8.Valid(text) || slices.Contains(text, 0) {
		return fmt.Errorf("%s is not Unicode text; save it as UTF-8", filepath.Join(c.DatasetFolder, name))
	}
	*prompt = strings.Join(strings.Fields(string(text)), " ")
	return nil
}

// Prompts describe domains A and B. A domain's name stands in for a missing prompt.
func (c *Config) Prompts() (prompts [2]string, err error) {
	prompts = [2]string{cmp.Or(c.Turbo.PromptA, c.DomainA), cmp.Or(c.Turbo.PromptB, c.DomainB)}
	for i, side := range []string{"a", "b"} {
		if name := strings.ToLower(prompts[i]); slices.Contains([]string{side, "train" + side, "train_" + side}, name) {
			return prompts, fmt.Errorf(`turbo needs words for domain %s, such as "a horse"; set prompt_%s, or put fixed_prompt_%[2]s.txt in the data set`,
				strings.ToUpper(side), side)
		}
	}
	return prompts, nil
}
