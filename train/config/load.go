package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"frost/internal/foreign"
	"frost/train/runfolder"
)

// maxFileBytes is far above any real config, and stops a model or an archive
// given by mistake from being read whole.
const maxFileBytes = 1 << 20

// assignment gives a key a value; origin says where, for messages.
type assignment struct{ key, text, origin string }

// Load reads a YAML file over its family's defaults, then applies key=value
// overrides. The notes tell the user of settings that had no effect.
func Load(path string, overrides []string) (c *Config, notes []string, err error) {
	text, err := readFile(path)
	if err != nil {
		return nil, nil, err
	}
	return Parse(path, text, overrides)
}

// Parse is Load for a file that has been read already.
func Parse(path string, text []byte, overrides []string) (c *Config, notes []string, err error) {
	file, err := parseAssignments(path, text)
	if err != nil {
		return nil, nil, err
	}
	flags, err := parseOverrides(overrides)
	if err != nil {
		return nil, nil, err
	}
	f, err := familyOf(path, slices.Concat(file, flags))
	if err != nil {
		return nil, nil, err
	}
	defaults := f.defaults()
	defaults.OutputDir = filepath.Join("runs", strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if dir, ok := runfolder.OfConfig(path); ok {
		defaults.OutputDir = dir
	}
	return build(defaults, path, file, flags)
}

// ForFolders returns a recipe for two folders of pictures, whose names
// become the domains', with key=value overrides applied.
func ForFolders(folderA, folderB string, overrides []string) (c *Config, notes []string, err error) {
	flags, err := parseOverrides(overrides)
	if err != nil {
		return nil, nil, err
	}
	f, err := familyOf("settings", flags)
	if err != nil {
		return nil, nil, err
	}
	defaults := f.defaults()
	if f.forFolders != nil {
		defaults = f.forFolders()
	}
	defaults.FolderA, defaults.FolderB = folderA, folderB
	if err := defaults.makePathsAbsolute(); err != nil {
		return nil, nil, err
	}
	defaults.nameDomains()
	defaults.OutputDir = filepath.Join("runs", defaults.Name())
	return build(defaults, "settings", nil, flags)
}

// standardFolders matches a data set's name, if it is like horse2zebra, and its trainA and trainB.
var standardFolders = regexp.MustCompile(`(?i)^(?:([^2/]+)2([^2/]+)|.*)/train.?a/train.?b$`)

// nameDomains takes the folders' names, or the data set's where theirs say nothing.
func (c *Config) nameDomains() {
	a, b := filepath.Base(c.FolderA), filepath.Base(c.FolderB)
	if match := standardFolders.FindStringSubmatch(filepath.Base(filepath.Dir(c.FolderA)) + "/" + a + "/" + b); match != nil {
		a, b = match[1], match[2]
	}
	if a != b {
		c.DomainA, c.DomainB = a, b
	}
}

// Name joins the domains' names, such as "horse2zebra".
func (c *Config) Name() string { return c.DomainA + "2" + c.DomainB }

func build(defaults Config, source string, file, flags []assignment) (*Config, []string, error) {
	b := &builder{Config: defaults, given: map[string]bool{}}
	for _, layer := range [][]assignment{file, flags} {
		if err := b.apply(layer); err != nil {
			return nil, nil, err
		}
	}
	if err := b.resolve(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", source, err)
	}
	return &b.Config, b.notes, nil
}

func parseOverrides(overrides []string) ([]assignment, error) {
	var all []assignment
	for _, override := range overrides {
		key, text, ok := strings.Cut(override, "=")
		if !ok {
			return nil, fmt.Errorf("--set %s: write it as key=value", override)
		}
		all = append(all, newAssignment(key, text, "--set"))
	}
	return all, nil
}

func newAssignment(key, text, origin string) assignment {
	return assignment{strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(text), origin}
}

// parseAssignments lists a file's keys in order. A null value leaves the default.
func parseAssignments(path string, text []byte) ([]assignment, error) {
	mapping, err := parseMapping(path, text)
	if err != nil {
		return nil, err
	}
	var all []assignment
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		a := newAssignment(key.Value, value.Value, fmt.Sprintf("%s line %d", path, key.Line))
		if strings.ContainsFunc(a.key, unicode.IsControl) {
			return nil, fmt.Errorf("%s: %q is not a key; write one `key: value` on each line", a.origin, a.key)
		}
		if first, seen := lines[a.key]; seen {
			return nil, fmt.Errorf("%s: %s is already set on line %d; keep one of them", a.origin, a.key, first)
		}
		lines[a.key] = key.Line
		if value.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("%s: %s holds a list or a section; every key takes one plain value", a.origin, a.key)
		}
		if value.ShortTag() != "!!null" && a.text != outputPlaceholder {
			all = append(all, a)
		}
	}
	return all, nil
}

func readFile(path string) ([]byte, error) {
	if err := foreign.ExplainFile(path); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; give a config file, such as a run's config.yaml, or two folders of pictures", path)
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is over 1 MiB, too large for a config; give a YAML file", path)
	}
	return os.ReadFile(path)
}

func parseMapping(path string, text []byte) (*yaml.Node, error) {
	var documents []yaml.Node
	if err := yaml.Load(text, &documents, yaml.WithAllDocuments()); err != nil {
		return nil, fmt.Errorf("%s is not a YAML config: %w; look there for a tab, a no-break space or a stray character", path, err)
	}
	documents = slices.DeleteFunc(documents, func(d yaml.Node) bool { return d.Content[0].ShortTag() == "!!null" })
	if len(documents) > 1 {
		return nil, fmt.Errorf("%s holds %d YAML documents; remove the --- between them", path, len(documents))
	}
	if len(documents) == 0 || documents[0].Content[0].Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s holds no settings; write one `key: value` on each line", path)
	}
	return documents[0].Content[0], nil
}
