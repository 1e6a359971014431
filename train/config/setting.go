package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// setting is one field of a Config under its key.
type setting struct {
	key      string
	value    reflect.Value
	tag      reflect.StructTag
	families string // the for tag
}

func (c *Config) settings() []setting { return settingsIn(reflect.ValueOf(c).Elem(), "") }

// Keys lists the key of every setting, of any family.
func Keys() (keys []string) {
	for _, s := range new(Config).settings() {
		keys = append(keys, s.key)
	}
	return keys
}

func settingsIn(group reflect.Value, families string) (all []setting) {
	for field, value := range group.Fields() {
		key, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if families := cmp.Or(field.Tag.Get("for"), families); option == "inline" {
			all = append(all, settingsIn(value, families)...)
		} else {
			all = append(all, setting{key, value, field.Tag, families})
		}
	}
	return all
}

func (s setting) belongsTo(model string) bool {
	return s.families == "" || slices.Contains(strings.Split(s.families, ","), model)
}

// lookUp finds the setting of a key, or names the key that was probably meant.
func (c *Config) lookUp(key string) (setting, error) {
	nearest, distance := "", len(key)/2+1
	for _, s := range c.settings() {
		if s.key == key {
			return s, nil
		}
		d := levenshtein.ComputeDistance(key, s.key)
		if len(key) > 3 && strings.Contains(s.key, key) {
			d = min(d, 2)
		}
		if d < distance {
			nearest, distance = s.key, d
		}
	}
	if nearest == "" {
		return setting{}, fmt.Errorf("unknown key %q; docs/training.md lists the keys", key)
	}
	return setting{}, fmt.Errorf("unknown key %q; did you mean %s?", key, nearest)
}

func (s setting) String() string { return fmt.Sprint(s.value.Interface()) }

// set reads a value from its text alone, so quotes around a number do no harm.
func (s setting) set(text string) error {
	switch target := s.value.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(strings.ToLower(text))); err != nil {
			return fmt.Errorf("%s: %w", s.key, err)
		}
	case *string:
		*target = text
	case *bool:
		if text == "" || yaml.Unmarshal([]byte(strings.ToLower(text)), target) != nil {
			return fmt.Errorf("%s is %q; it must be true or false", s.key, text)
		}
	default:
		if err := s.setNumber(text); err != nil {
			return fmt.Errorf("%s is %q; %w", s.key, text, err)
		}
	}
	return nil
}

func (s setting) setNumber(text string) error {
	number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	switch interval := s.tag.Get("range"); {
	case err != nil:
		return errors.New("it must be a plain number such as 2000, 0.5 or 2e-4")
	case !s.value.CanFloat() && (number != math.Trunc(number) || strings.HasSuffix(text, ".000")):
		// Where points group thousands, 20.000 does not mean 20.
		return errors.New("it must be a whole number, without separators")
	case !inside(interval, number):
		return fmt.Errorf("it must be in the range %s", interval)
	case s.value.CanInt():
		s.value.SetInt(int64(number))
	case s.value.CanUint():
		s.value.SetUint(uint64(number))
	default:
		s.value.SetFloat(number)
	}
	return nil
}

// inside reports whether x lies in an interval such as "(0, 1]".
func inside(interval string, x float64) bool {
	var left, right rune
	var low, high float64
	if _, err := fmt.Sscanf(interval, "%c%g, %g%c", &left, &low, &high, &right); err != nil {
		panic(fmt.Sprintf("config: range tag %q: %v", interval, err))
	}
	return (x > low || x == low && left == '[') && (x < high || x == high && right == ']')
}
