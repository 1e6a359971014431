package datasets

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxNameLength = 80

// Names are what a user wants things called. Each may be empty.
type Names struct{ Name, DomainA, DomainB string }

// Check refuses a name that CheckName would.
func (n Names) Check() error {
	return cmp.Or(CheckName("name", n.Name), CheckName("domain_a", n.DomainA), CheckName("domain_b", n.DomainB))
}

// CheckName takes any short line of text. A name never becomes a path or markup.
func CheckName(what, name string) error {
	if name != Tidy(name) {
		return fmt.Errorf("%s must be one line of at most %d characters, with no space at its ends", what, maxNameLength)
	}
	return nil
}

// Tidy makes text that was not chosen as a name into one.
func Tidy(text string) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == utf8.RuneError {
			return ' '
		}
		return r
	}, text)
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxNameLength, strings.TrimSpace(printable)))
}
