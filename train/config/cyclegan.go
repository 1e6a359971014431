package config

import "fmt"

// Standard returns the CycleGAN paper's recipe.
func Standard() Config {
	c := common(ModelCycleGAN)
	c.GeneratorWidth, c.GeneratorBlocks = 64, 9
	c.DiscriminatorWidth, c.DiscriminatorLayers = 64, 3
	c.MaxEpochs = 200
	c.LearningRate, c.Schedule, c.Beta1 = 2e-4, ScheduleLinear, 0.5
	c.LambdaGAN, c.LambdaCycle, c.LambdaIdentity = 1, 10, 5
	c.PoolSize = 50
	return c
}

// small returns the standard recipe cut down to what a laptop can finish.
func small() Config {
	c := Standard()
	c.GeneratorWidth, c.GeneratorBlocks, c.DiscriminatorWidth = 16, 6, 32
	c.LoadSize, c.CropSize = 143, 128
	c.MaxSteps, c.MaxEpochs = 20000, 0
	return c
}

func checkCycleGAN(c *Config) error {
	// Each stride-2 layer halves the crop, and the two after them each take one pixel off.
	if smallest := 3 << c.DiscriminatorLayers; c.CropSize < smallest {
		return fmt.Errorf("crop_size is %d, but %d discriminator_layers need at least %d; raise it or use fewer layers",
			c.CropSize, c.DiscriminatorLayers, smallest)
	}
	return nil
}
