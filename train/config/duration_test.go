package config

import (
	"strings"
	"testing"
	"time"
)

func TestTimeBudget(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"20m": 20 * time.Minute, "20 Minutes": 20 * time.Minute, "1.5h": 90 * time.Minute, "1hr 5min": 65 * time.Minute, "90 sec": 90 * time.Second,
	} {
		if c, _ := mustLoad(t, data+"max_train_steps: 7", "max_train_time="+text); time.Duration(c.MaxTime) != want || c.MaxSteps != 0 {
			t.Errorf("%q gives %v and %d steps", text, c.MaxTime, c.MaxSteps)
		}
	}
	for _, text := range []string{"20", "-1m", "1:30", "soon", ""} {
		if _, _, err := loadText(t, data, "max_train_time="+text); err == nil || !strings.Contains(err.Error(), "like 90s") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
