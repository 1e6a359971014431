package train

import (
	"fmt"
	"image"
	"math"

	"gonum.org/v1/gonum/stat"
)

// Health says in plain words whether training is going wrong.
type Health struct {
	State   string `json:"state"`
	Message string `json:"message"`
}

// The states of Health.
const (
	HealthOK         = "ok"
	HealthCopying    = "copying"
	HealthInverting  = "inverting"
	HealthCollapsing = "collapsing"
)

var healthy = Health{State: HealthOK}

// Every generator starts out poor, so nothing is judged before healthFrom steps.
// One that starts near the identity also takes a while to leave it.
const healthFrom, copyingFrom = 200, 1000

// diagnose judges one direction by its translations of a few pictures.
func diagnose(direction string, inputs, outputs []*image.NRGBA, step int) Health {
	const (
		leastChange   = 1.0 // grey levels, on average
		leastContrast = 2.0 // grey levels of deviation
		mostLikeness  = 0.9 // correlation between different pictures
		leastFidelity = -0.3
	)
	before, after := greysOf(inputs), greysOf(outputs)
	switch {
	case step < healthFrom || len(inputs) == 0:
	case after.contrast() < min(leastContrast, before.contrast()/4) || after.likeness() > mostLikeness && before.likeness() < 0.5:
		return Health{HealthCollapsing, direction + " is collapsing: different pictures come out alike. " +
			"Start again with a lower learning_rate or a higher lambda_cycle"}
	case fidelity(before, after) < leastFidelity:
		return Health{HealthInverting, direction + " is inverting: light and dark have swapped, which seldom mends itself. " +
			"Start again with another seed or a higher lambda_idt"}
	case step >= copyingFrom && meanChange(inputs, outputs) < leastChange:
		return Health{HealthCopying, direction + " is only copying its input. " +
			"Check that the two folders differ in colour or texture, then train for longer or raise lambda_gan"}
	}
	return healthy
}

// greys holds each picture's luminance, row by row. The pictures have one size.
type greys [][]float64

func greysOf(pictures []*image.NRGBA) greys {
	all := make(greys, len(pictures))
	for i, picture := range pictures {
		for at := 0; at < len(picture.Pix); at += 4 {
			pixel := picture.Pix[at:]
			all[i] = append(all[i], 0.299*float64(pixel[0])+0.587*float64(pixel[1])+0.114*float64(pixel[2]))
		}
	}
	return all
}

func (g greys) contrast() (mean float64) {
	for _, picture := range g {
		mean += stat.StdDev(picture, nil) / float64(len(g))
	}
	return mean
}

// likeness is the mean correlation of each picture with the one before.
func (g greys) likeness() (mean float64) {
	for i := 1; i < len(g); i++ {
		mean += correlation(g[i-1], g[i]) / float64(len(g)-1)
	}
	return mean
}

// fidelity is the mean correlation of the pictures' edges with their
// translations'. Whole regions may rightly swap, as sky and street do at night.
func fidelity(before, after greys) (mean float64) {
	edges := func(picture []float64) []float64 {
		const span = 2
		steps := make([]float64, len(picture)-span)
		for i := range steps {
			steps[i] = picture[i+span] - picture[i]
		}
		return steps
	}
	for i := range before {
		mean += correlation(edges(before[i]), edges(after[i])) / float64(len(before))
	}
	return mean
}

// correlation is 0 where either side is flat.
func correlation(a, b []float64) float64 {
	if r := stat.Correlation(a, b, nil); !math.IsNaN(r) && !math.IsInf(r, 0) {
		return r
	}
	return 0
}

func meanChange(inputs, outputs []*image.NRGBA) (mean float64) {
	for i, input := range inputs {
		colours := float64(len(inputs) * len(input.Pix) / 4 * 3)
		for at, value := range input.Pix {
			if at%4 != 3 {
				mean += math.Abs(float64(value)-float64(outputs[i].Pix[at])) / colours
			}
		}
	}
	return mean
}

// checkHealth judges the previews' translations, by the domain they came from,
// and speaks up when the verdict changes.
func (l *loop) checkHealth(translations [2][]*image.NRGBA) {
	names, now := [2]string{l.config.DomainA, l.config.DomainB}, healthy
	for side := 0; side < len(sides) && now == healthy; side++ {
		now = diagnose(names[side]+" → "+names[1-side], l.previews[side], translations[side], l.step)
	}
	switch now {
	case l.health:
	case healthy:
		l.Progress.Say(fmt.Sprintf("step %d: training is no longer %s", l.step, l.health.State))
	default:
		l.Progress.Say(fmt.Sprintf("step %d: %s", l.step, now.Message))
	}
	l.health = now
}
