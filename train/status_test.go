package train

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"frost/engine/cpu"
	"frost/train/config"
	"frost/train/internal/traintest"
	"frost/train/runfolder"
)

// timed runs c on a clock that moves a second with each step, and stops it after a step.
func timed(t *testing.T, c *config.Config, mode runfolder.Mode, stopAfter int) (seen []Status, err error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seconds atomic.Int64
	_, err = Run(ctx, c, Options{
		Backend: openCPU(t, cpu.Options{Threads: 1}), Mode: mode, Progress: &traintest.Progress{},
		now: func() time.Time { return time.Unix(seconds.Load(), 0) },
		Observe: func(s Status) {
			seconds.Add(1)
			if seen = append(seen, s); s.Step == stopAfter {
				cancel()
			}
		},
	})
	return seen, err
}

func TestTimeBudgetSpansSittings(t *testing.T) {
	c := tiny(t, "max_train_steps=0", "max_train_time=20s", "checkpointing_steps=1000", "checkpointing_seconds=5", "keep_checkpoints=9")
	_, err := timed(t, c, runfolder.Fresh, 8)
	traintest.WantError(t, err, "stopped and saved after step 8;")
	wantListing(t, c, "checkpoints", "step-0000006.safetensors", "step-0000008.safetensors")

	seen, err := timed(t, c, runfolder.Resume, 0)
	must(t, err)
	if middle := seen[5]; middle.Step != 14 || middle.Fraction != 0.65 || middle.SecondsLeft != 7 || middle.Steps < 20 || middle.Steps > 22 || middle.Health != healthy {
		t.Errorf("the status is %+v", middle)
	}
	log := readLog(t, c)
	if len(log) != 21 || log[8]["learning_rate"] != c.LearningRate || log[20]["learning_rate"] > c.LearningRate/4 {
		t.Errorf("the log is %v", log)
	}
	if seen, err := timed(t, c, runfolder.Resume, 0); err != nil || len(seen) > 0 {
		t.Errorf("a finished run went on for %d steps (%v)", len(seen), err)
	}
}

func TestBudgetOfTimeAndStepsEndsWithTheFirst(t *testing.T) {
	c := config.Standard()
	c.MaxSteps, c.MaxTime = 100, config.Duration(time.Minute)
	s := schedule{&c, 1}
	if byTime, bySteps := s.fraction(10, 45*time.Second), s.fraction(90, 45*time.Second); byTime != 0.75 || bySteps != 0.9 {
		t.Errorf("the fractions are %v and %v", byTime, bySteps)
	}
	if rate := s.rate(10, 45*time.Second); math.Abs(rate-c.LearningRate/2) > 1e-15 {
		t.Errorf("the rate is %v", rate)
	}
}

func TestSlowStartLeavesTimeToTrain(t *testing.T) {
	start := time.Unix(0, 0)
	c := clock{now: func() time.Time { return start.Add(5 * time.Minute) }, started: start}
	if excused := c.excuse(time.Hour); excused != 0 {
		t.Errorf("%v of an hour were excused", excused)
	}
	if excused := c.excuse(4 * time.Minute); excused != 4*time.Minute || c.spent() != time.Minute {
		t.Errorf("%v were excused and %v spent", excused, c.spent())
	}
}

func TestGuardStopsPublishing(t *testing.T) {
	c, lost := tiny(t), errors.New("the job belongs to another worker")
	var step int
	_, err := Run(t.Context(), c, Options{
		Backend: openCPU(t, cpu.Options{Threads: 1}), Progress: &traintest.Progress{},
		Observe: func(s Status) { step = s.Step },
		Guard:   func() error { return map[bool]error{true: lost}[step > 2] },
	})
	if !errors.Is(err, lost) {
		t.Fatalf("got %v", err)
	}
	wantListing(t, c, "checkpoints", "step-0000002.safetensors")
}
