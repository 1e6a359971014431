package eval

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// realSuffix is what CycleGAN's test script adds to its copies of the inputs.
var realSuffix = regexp.MustCompile(`_real(_[AB])?$`)

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// pair keeps the inputs that have a translation, and puts the translations in their order.
func (l *listing) pair() error {
	outputs, err := l.byName()
	if numbered := l.byNumber(); err != nil && numbered != nil {
		outputs, err = numbered, nil
		l.notes = append(l.notes, "the generated pictures are numbered, so they are paired with the inputs in sorted order")
	}
	if err != nil {
		return err
	}
	var translated []string
	for i, output := range outputs {
		if output != "" {
			translated = append(translated, l.inputs.Names[i])
		}
	}
	if len(translated) < len(outputs) {
		l.notes = append(l.notes, fmt.Sprintf("%d of the %d pictures in %s have no translation", len(outputs)-len(translated), len(outputs), l.inputs.Dir))
	}
	l.inputs.Names, l.generated.Names = translated, slices.DeleteFunc(outputs, func(name string) bool { return name == "" })
	return nil
}

// byName returns each input's translation, or "". A translation has its
// input's name, with or without the extension, and perhaps a suffix such as _fake.
func (l *listing) byName() ([]string, error) {
	inputs := map[string][]int{}
	for i, name := range l.inputs.Names {
		for _, alias := range slices.Compact([]string{name, stem(name), realSuffix.ReplaceAllString(stem(name), "")}) {
			inputs[alias] = append(inputs[alias], i)
		}
	}
	outputs := make([]string, len(l.inputs.Names))
	for g, name := range l.generated.Names {
		switch found := longestMatch(inputs, name); {
		case len(found) == 0:
			return nil, fmt.Errorf("%s has no input of that name in %s; name each translation after its input, or leave out --inputs", l.generated.path(g), l.inputs.Dir)
		case len(found) > 1:
			return nil, fmt.Errorf("%s could be the translation of %s or of %s; rename one of those", l.generated.path(g), l.inputs.path(found[0]), l.inputs.Names[found[1]])
		case outputs[found[0]] != "":
			return nil, fmt.Errorf("%s and %s are both named after the input %s; keep only the translations in that folder", l.generated.path(g), outputs[found[0]], l.inputs.Names[found[0]])
		default:
			outputs[found[0]] = name
		}
	}
	return outputs, nil
}

// longestMatch drops one suffix after another from name, until inputs has it.
func longestMatch(inputs map[string][]int, name string) []int {
	for inputs[name] == nil {
		cut := strings.LastIndexAny(name, "._- ")
		if cut < 0 {
			return nil
		}
		name = name[:cut]
	}
	return inputs[name]
}

// byNumber reads FROST's naming, 0.png up to one less than the number of inputs. It returns nil for any other.
func (l *listing) byNumber() []string {
	outputs := make([]string, len(l.inputs.Names))
	if len(l.generated.Names) != len(outputs) {
		return nil
	}
	for _, name := range l.generated.Names {
		i, err := strconv.Atoi(stem(name))
		if err != nil || i < 0 || i >= len(outputs) || outputs[i] != "" {
			return nil
		}
		outputs[i] = name
	}
	return outputs
}
