package train

import (
	"fmt"
	"strings"
	"time"
)

// Status says how far a run has come.
type Status struct {
	Step int `json:"step"`
	// Steps is an estimate under a budget in time.
	Steps       int     `json:"steps"`
	Fraction    float64 `json:"fraction"`
	SecondsLeft float64 `json:"seconds_left"`
	Health      Health  `json:"health"`
}

// clock measures a run's time, over all its sittings.
type clock struct {
	now     func() time.Time
	started time.Time
	before  time.Duration // spent in earlier sittings
}

func startClock(now func() time.Time) clock {
	if now == nil {
		now = time.Now
	}
	return clock{now: now, started: now()}
}

// excuse keeps a slow start, such as a first look at many large photos, from
// using more than a quarter of the time that is left of a limit.
func (c *clock) excuse(limit time.Duration) (excused time.Duration) {
	if limit > c.before {
		excused = max(0, c.now().Sub(c.started)-(limit-c.before)/4)
	}
	c.started = c.started.Add(excused)
	return excused
}

func (c *clock) spent() time.Duration { return c.before + c.now().Sub(c.started) }

// pace is the time that a step takes, with its share of everything else.
func (l *loop) pace() time.Duration {
	return (l.spent - l.first.spent) / time.Duration(max(l.step-l.first.step, 1))
}

// units is how far the progress bar has come: in seconds under a budget in
// time, and otherwise in steps.
func (l *loop) units() (done, total int) {
	if total = int(l.schedule.limit().Seconds()); total > 0 {
		return int(l.schedule.fraction(l.step, l.spent) * float64(total)), total
	}
	return l.step, l.schedule.steps()
}

// report tells of the step that has just ended.
func (l *loop) report(losses map[string]float32) {
	for done, _ := l.units(); l.shown < done; l.shown++ {
		l.Progress.Advance(summarise(losses))
	}
	if l.Observe == nil {
		return
	}
	left := l.schedule.left(l.step, l.spent, l.pace())
	status := Status{l.step, l.schedule.steps(), l.schedule.fraction(l.step, l.spent), left.Seconds(), l.health}
	if l.schedule.limit() > 0 {
		status.Steps = l.step + int(left/max(l.pace(), 1))
	}
	l.Observe(status)
}

// summarise adds the main losses over both domains. More would not fit beside
// a progress bar in 80 columns.
func summarise(losses map[string]float32) string {
	var parts []string
	for _, kind := range []string{"gan", "cycle", "disc"} {
		if loss, ok := losses[lossName(kind, 0)]; ok {
			parts = append(parts, fmt.Sprintf("%s %.2f", kind, loss+losses[lossName(kind, 1)]))
		}
	}
	return strings.Join(parts, " ")
}
