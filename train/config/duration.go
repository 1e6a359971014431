package config

import (
	"fmt"
	"strings"
	"time"
)

// Duration is a length of time, written like 90s, 20m or 1h30m.
type Duration time.Duration

// unitWords lets people spell units out. Longer words come before their beginnings.
var unitWords = strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "hrs", "h", "hr", "h",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "seconds", "s", "second", "s", "secs", "s", "sec", "s")

// UnmarshalText refuses a bare number, whose unit would be a guess.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(unitWords.Replace(string(text)))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time; write it with a unit, like 90s, 20m or 1h30m", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d Duration) String() string { return time.Duration(d).String() }
