package study

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"frost/masks"
	"frost/train/config"
	"frost/train/runfolder"
)

// dataKeys say where the pictures are. Their content counts in their place.
var dataKeys = []string{"dataset_folder", "folder_a", "folder_b"}

// slug makes text fit for part of a file's name.
func slug(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) && !strings.ContainsRune("_.=", r) })
	return cmp.Or(strings.Trim(fmt.Sprintf("%.40s", strings.Join(words, "-")), "-."), "unnamed")
}

func unique(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprint(name, "-", n)
	}
	return free
}

func isMaskKey(key string) bool {
	return strings.HasPrefix(key, "granular_") || key == "lambda_granular"
}

// settingsOf returns the settings that bear on the trained weights, apart from the data.
func settingsOf(c *config.Config) map[string]string {
	settings := c.Record()
	maps.DeleteFunc(settings, func(key, _ string) bool {
		return slices.Contains(dataKeys, key) || isMaskKey(key) && !c.UsesMasks()
	})
	return settings
}

// agree reports whether two configs are the same in all but the keys to ignore.
func agree(a, b *config.Config, ignore func(key string) bool) bool {
	ofA, ofB := settingsOf(a), settingsOf(b)
	for _, settings := range []map[string]string{ofA, ofB} {
		maps.DeleteFunc(settings, func(key, _ string) bool { return ignore(key) })
	}
	return maps.Equal(ofA, ofB)
}

func (m *method) repeats(other *method) bool {
	return maps.Equal(settingsOf(m.config), settingsOf(other.config))
}

// nameMethods calls each method after its file and its swept values, less what all share.
func (g *group) nameMethods() {
	oneFile := !slices.ContainsFunc(g.methods, func(m *method) bool { return m.path != g.methods[0].path })
	for _, m := range g.methods {
		parts := m.sweptNames()
		if !oneFile || len(parts) == 0 {
			parts = slices.Insert(parts, 0, strings.TrimPrefix(m.stem(), g.Name+"_"))
		}
		m.Name = unique(strings.Join(parts, " "), func(name string) bool { return g.Method(name) != nil })
	}
}

func (m *method) stem() string {
	if dir, ok := runfolder.OfConfig(m.path); ok {
		return filepath.Base(dir)
	}
	return strings.TrimSuffix(filepath.Base(m.path), filepath.Ext(m.path))
}

func (m *method) sweptNames() (names []string) {
	for _, setting := range m.swept {
		switch key, _ := splitSetting(setting); {
		case key == "granular_mode" && m.config.MaskMode == masks.None:
			names = append(names, "baseline")
		case key == "granular_mode":
			names = append(names, m.config.MaskMode.String())
		case isMaskKey(key) && m.config.MaskMode == masks.None, slices.Contains(dataKeys, key):
		default:
			names = append(names, setting)
		}
	}
	return names
}

// chooseBaselines sets a method with masks against the same method without
// them, and any other against the first that has none.
func (g *group) chooseBaselines(named string) error {
	first := slices.IndexFunc(g.methods, func(m *method) bool { return m.Name == named || named == "" && m.MaskMode == masks.None })
	if first < 0 && named != "" {
		var names []string
		for _, m := range g.methods {
			names = append(names, m.Name)
		}
		return fmt.Errorf("--baseline is %q, and the methods on %s are %q; name one of those", named, g.Name, names)
	}
	main := g.methods[max(first, 0)]
	for _, m := range g.methods {
		twin := slices.IndexFunc(g.methods, func(other *method) bool {
			return other.MaskMode == masks.None && agree(m.config, other.config, isMaskKey)
		})
		if named == "" && m.MaskMode != masks.None && twin >= 0 {
			m.Baseline = g.methods[twin].Name
		} else if m != main {
			m.Baseline = main.Name
		}
	}
	return nil
}

// listDifferences gives each method its values of the settings in which any two differ.
func (g *group) listDifferences() {
	records := make([]map[string]string, len(g.methods))
	for i, m := range g.methods {
		records[i] = m.config.Record()
		records[i]["val_img_prep"] = m.config.EvalPrep
	}
	for i, m := range g.methods {
		m.Settings = maps.Clone(records[i])
		maps.DeleteFunc(m.Settings, func(key, value string) bool {
			return !slices.ContainsFunc(records, func(other map[string]string) bool { return other[key] != value })
		})
	}
}
