package masks

import (
	"fmt"
	"slices"
	"strings"
)

// Mode is a rule that turns a patch and its ball into a mask value.
type Mode int

// The modes. FROST's three are listed by Modes.
const (
	None       Mode = iota // zero everywhere
	Binary                 // 1 where the ball's mean is at least the median ball's
	Fuzzy                  // a blend of the patch's membership and its ball's mean
	FuzzyRough             // the membership, discounted where its ball disagrees
)

var modeNames = []string{"none", "binary", "fuzzy", "fuzzy_rough"}

// Modes returns every mode but None.
func Modes() []Mode { return []Mode{Binary, Fuzzy, FuzzyRough} }

// ParseMode reads a mode's name in any letter case, with a hyphen or an underscore.
func ParseMode(name string) (Mode, error) {
	index := slices.Index(modeNames, strings.ReplaceAll(strings.ToLower(name), "-", "_"))
	if index < 0 {
		return None, fmt.Errorf("unknown mask mode %q; use none, binary, fuzzy or fuzzy_rough", name)
	}
	return Mode(index), nil
}

func (m Mode) String() string { return modeNames[m] }

// MarshalText writes the mode's name.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a name as ParseMode does.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMode(string(text))
	return err
}
