package train

import (
	"math"
	"time"

	"frost/train/config"
)

// schedule turns a budget in steps, epochs or time into learning rates and an
// end. A budget in time as well as steps ends with whichever runs out first.
type schedule struct {
	config    *config.Config
	epochSize int
}

// steps is 0 for a budget in time alone.
func (s schedule) steps() int {
	if c := s.config; c.MaxSteps == 0 {
		return (c.MaxEpochs*s.epochSize + c.Pairs() - 1) / c.Pairs()
	}
	return s.config.MaxSteps
}

// limit is 0 without a budget in time.
func (s schedule) limit() time.Duration { return time.Duration(s.config.MaxTime) }

// fraction is the share of the budget that is used, from 0 to 1.
func (s schedule) fraction(step int, spent time.Duration) (used float64) {
	if s.steps() > 0 {
		used = float64(step) / float64(s.steps())
	}
	if s.limit() > 0 {
		used = max(used, float64(spent)/float64(s.limit()))
	}
	return min(used, 1)
}

// left is how much longer the run takes, at a pace of so much time per step.
func (s schedule) left(step int, spent, pace time.Duration) time.Duration {
	left := math.Inf(1)
	if s.steps() > 0 {
		left = float64(s.steps()-step) * float64(pace)
	}
	if s.limit() > 0 {
		left = min(left, float64(s.limit()-spent))
	}
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(max(left, 0), float64(century)))
}

// rate is the learning rate of a step, counted from 0, after spending some time.
func (s schedule) rate(step int, spent time.Duration) float64 {
	c := s.config
	if c.Schedule == config.ScheduleConstant {
		return c.LearningRate
	}
	share := 1.0
	if s.steps() > 0 {
		share = s.shareByStep(step)
	}
	if unused := 1 - s.fraction(0, spent); unused < 1-c.DecayStart {
		share = min(share, unused/(1-c.DecayStart))
	}
	return c.LearningRate * share
}

// shareByStep falls once per unit of the budget, and would reach zero one unit after the last.
func (s schedule) shareByStep(step int) float64 {
	c := s.config
	unit, units := step+1, c.MaxSteps
	if c.MaxSteps == 0 {
		unit, units = step*c.Pairs()/s.epochSize+1, c.MaxEpochs
	}
	level := int(math.Round(c.DecayStart * float64(units)))
	return 1 - float64(max(0, unit-level))/float64(units-level+1)
}
