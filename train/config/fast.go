package config

import (
	"fmt"

	"frost/model/fast"
)

// ModelFast is frost's own small family.
const ModelFast = fast.Family

// FastKeys are the settings of the fast recipe alone.
type FastKeys struct {
	// LambdaChange weighs the L1 distance of a translation from its input.
	LambdaChange float64 `yaml:"lambda_change" range:"[0, 1000000]"`
	// LambdaSource weighs a critic's loss on the other domain's photos, which it must reject like fakes.
	LambdaSource float64 `yaml:"lambda_source" range:"[0, 1000000]"`
	// PretrainedCritic judges ResNet-18's features in place of pixels. It needs that download.
	PretrainedCritic bool `yaml:"pretrained_critic" resume:"fixed"`
	// AverageDecay is how much of the averaged weights each step keeps.
	AverageDecay float64 `yaml:"average_decay" range:"[0, 1)"`
}

// Fast returns the recipe that two CPU cores can finish, and that downloads nothing.
func Fast() Config {
	c := common(ModelFast)
	c.GeneratorWidth, c.GeneratorBlocks = 32, 7
	c.DiscriminatorWidth, c.DiscriminatorLayers = 32, 3
	c.ImagePrep, c.LoadSize, c.CropSize = "scale_shortside_and_crop", 160, 128
	c.MaxSteps = 30000
	c.LearningRate, c.Schedule, c.Beta1 = 8e-4, ScheduleLinear, 0.5
	c.LambdaGAN, c.LambdaCycle, c.LambdaMask = 1, 5, 0.5
	c.PoolSize = 50
	c.CheckpointSteps, c.CheckpointSeconds, c.SampleSteps = 5000, 120, 1000
	c.Fast = FastKeys{LambdaChange: 0.5, LambdaSource: 0.5, AverageDecay: 0.998}
	return c
}

func checkFast(c *Config) error {
	// The critic's last map needs more than one pixel to normalise.
	if smallest := max(2*fast.Multiple, 2<<c.DiscriminatorLayers); c.CropSize%fast.Multiple != 0 || c.CropSize < smallest {
		return fmt.Errorf("crop_size is %d; with %d discriminator_layers it must be a multiple of %d, from %d up",
			c.CropSize, c.DiscriminatorLayers, fast.Multiple, smallest)
	}
	return nil
}
