package train

import (
	"math"

	"frost/train/config"
)

// schedule turns a budget in steps or epochs into a step count and learning rates.
type schedule struct {
	config    *config.Config
	epochSize int
}

func (s schedule) steps() int {
	if c := s.config; c.MaxSteps == 0 {
		return (c.MaxEpochs*s.epochSize + c.Pairs() - 1) / c.Pairs()
	}
	return s.config.MaxSteps
}

// rate is the learning rate of a step, counted from 0. A linear schedule falls
// once per unit of the budget, and would reach zero one unit after the last.
func (s schedule) rate(step int) float64 {
	c := s.config
	if c.Schedule == config.ScheduleConstant {
		return c.LearningRate
	}
	unit, units := step+1, c.MaxSteps
	if c.MaxSteps == 0 {
		unit, units = step*c.Pairs()/s.epochSize+1, c.MaxEpochs
	}
	level := int(math.Round(c.DecayStart * float64(units)))
	return c.LearningRate * (1 - float64(max(0, unit-level))/float64(units-level+1))
}
