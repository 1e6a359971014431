// Package config reads, checks and records the settings of a training run.
package config

import (
	"io"
	"slices"

	"go.yaml.in/yaml/v4"

	"frost/masks"
)

// The values of model and lr_scheduler.
const (
	ModelCycleGAN = "cyclegan"
	ModelTurbo    = "turbo"

	ScheduleConstant = "constant"
	ScheduleLinear   = "linear"
)

// Config holds every setting of a run, under FROST's key where it has one.
//
// A range tag bounds a number, in interval notation. A resume tag says that a
// setting is "fixed", because it shapes what a checkpoint holds, or "free",
// because it has no effect on the weights. A for tag lists the families that a
// key, or an inlined struct of keys, belongs to; without one it belongs to all.
type Config struct {
	Model               string `yaml:"model" resume:"fixed"`
	GeneratorWidth      int    `yaml:"generator_width" range:"[1, 512]" resume:"fixed" for:"cyclegan,fast"`
	GeneratorBlocks     int    `yaml:"generator_blocks" range:"[1, 64]" resume:"fixed" for:"cyclegan,fast"`
	DiscriminatorWidth  int    `yaml:"discriminator_width" range:"[1, 512]" resume:"fixed" for:"cyclegan,fast"`
	DiscriminatorLayers int    `yaml:"discriminator_layers" range:"[1, 8]" resume:"fixed" for:"cyclegan,fast"`

	Turbo TurboKeys `yaml:",inline" for:"turbo"`

	DatasetFolder string `yaml:"dataset_folder,omitempty"`
	FolderA       string `yaml:"folder_a,omitempty"`
	FolderB       string `yaml:"folder_b,omitempty"`
	DomainA       string `yaml:"domain_a"`
	DomainB       string `yaml:"domain_b"`
	ImagePrep     string `yaml:"train_img_prep"`
	EvalPrep      string `yaml:"val_img_prep" resume:"free"`
	LoadSize      int    `yaml:"load_size" range:"[8, 8192]"`
	CropSize      int    `yaml:"crop_size" range:"[8, 4096]" resume:"fixed"`
	NoFlip        bool   `yaml:"no_flip"`
	BatchSize     int    `yaml:"train_batch_size" range:"[1, 1024]" resume:"fixed"`

	MaxSteps     int      `yaml:"max_train_steps,omitempty" range:"[0, 1000000000]"`
	MaxEpochs    int      `yaml:"max_train_epochs,omitempty" range:"[0, 1000000]"`
	MaxTime      Duration `yaml:"max_train_time,omitempty"`
	FromModel    string   `yaml:"from_model,omitempty"`
	LearningRate float64  `yaml:"learning_rate" range:"(0, 1]"`
	Schedule     string   `yaml:"lr_scheduler"`
	DecayStart   float64  `yaml:"lr_decay_start" range:"[0, 1]"`
	Beta1        float64  `yaml:"adam_beta1" range:"[0, 1)"`
	Beta2        float64  `yaml:"adam_beta2" range:"[0, 1)"`
	Epsilon      float64  `yaml:"adam_epsilon" range:"(0, 1]"`
	WeightDecay  float64  `yaml:"adam_weight_decay" range:"[0, 1]"`
	MaxGradNorm  float64  `yaml:"max_grad_norm" range:"[0, 1000000]"`
	Seed         int      `yaml:"seed" range:"[0, 4294967295]"`

	LambdaGAN      float64    `yaml:"lambda_gan" range:"(0, 1000000]"`
	LambdaCycle    float64    `yaml:"lambda_cycle" range:"[0, 1000000]"`
	LambdaIdentity float64    `yaml:"lambda_idt" range:"[0, 1000000]"`
	PoolSize       int        `yaml:"pool_size" range:"[0, 1000]" resume:"fixed" for:"cyclegan,fast"`
	MaskMode       masks.Mode `yaml:"granular_mode"`
	LambdaMask     float64    `yaml:"lambda_granular" range:"[0, 1000000]"`
	MaskDir        string     `yaml:"granular_mask_dir,omitempty"`
	Granular       Granular   `yaml:",inline"`
	Fast           FastKeys   `yaml:",inline" for:"fast"`

	Validation ValidationKeys `yaml:",inline"`

	OutputDir         string  `yaml:"output_dir,omitempty" resume:"free"`
	CheckpointSteps   int     `yaml:"checkpointing_steps" range:"[1, 1000000000]" resume:"free"`
	CheckpointSeconds float64 `yaml:"checkpointing_seconds" range:"[0, 1000000000]" resume:"free"`
	KeepCheckpoints   int     `yaml:"keep_checkpoints" range:"[1, 1000000]" resume:"free"`
	SampleSteps       int     `yaml:"viz_freq" range:"[0, 1000000000]" resume:"free"`
	CacheDir          string  `yaml:"cache_dir,omitempty" resume:"free"`
	CacheGB           float64 `yaml:"cache_limit_gb" range:"[0, 1000000]" resume:"free"`
}

// common returns the defaults that the families share.
func common(model string) Config {
	return Config{
		Model: model,

		DomainA: "A", DomainB: "B",
		ImagePrep: "resize_and_crop", LoadSize: 286, CropSize: 256,
		EvalPrep: "auto", BatchSize: 1,

		Schedule: ScheduleConstant, DecayStart: 0.5,
		Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8,
		Seed: 42,

		MaskMode: masks.None, LambdaMask: 0.1, Granular: Granular(masks.DefaultParams()),

		Validation: defaultValidation,

		CheckpointSteps: 500, CheckpointSeconds: 600, KeepCheckpoints: 2, SampleSteps: 500,
		CacheGB: 10,
	}
}

// Pairs is the number of pictures that an iteration takes from each domain.
func (c *Config) Pairs() int { return c.BatchSize * max(c.Turbo.Accumulation, 1) }

// Encode writes the family's settings as YAML that Load reads back unchanged.
func (c *Config) Encode(w io.Writer) error {
	var mapping yaml.Node
	if err := mapping.Encode(c); err != nil {
		return err
	}
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if s, err := c.lookUp(pair[0].Value); err == nil && s.belongsTo(c.Model) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
	text, err := yaml.Marshal(&mapping)
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}
