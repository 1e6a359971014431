// Package study trains and scores a set of configs over seeds and sweeps, and compares them.
package study

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"frost/masks"
	"frost/train"
	"frost/train/config"
	"frost/train/dataset"
	"frost/train/eval"
	"frost/train/study/results"
)

// maxRuns refuses a mistyped sweep before it fills the memory.
const maxRuns = 1000

// Spec says what a study compares.
type Spec struct {
	Configs []string
	// Dir receives the runs and the report.
	Dir string
	// Seeds default to each config's own.
	Seeds []int
	// Set holds key=value overrides, and Sweeps holds key=a,b,c. Every combination of the sweeps is a method.
	Set, Sweeps []string
	// Baseline names the method that the others are compared with. By default that is the one without masks.
	Baseline string
	// Limit, if above 0, translates only so many test pictures of each domain.
	Limit int
}

// Study is a checked Spec, with its runs laid out.
type Study struct {
	Spec
	// Notes tell the user of settings and runs that have no effect.
	Notes  []string
	groups []*group
}

// group is the methods that share a data set.
type group struct {
	results.Dataset
	layout  dataset.Layout
	methods []*method
}

// method is one config with one value of each sweep. Its config is its first trial's.
type method struct {
	results.Method
	config *config.Config
	path   string
	swept  []string
	trials []*trial
}

// Plan reads every config and checks its folders. It writes nothing.
func Plan(spec Spec) (s *Study, err error) {
	combinations, err := spec.check()
	if err != nil {
		return nil, err
	}
	s = &Study{Spec: spec}
	if s.Dir, err = filepath.Abs(spec.Dir); err != nil {
		return nil, err
	}
	for _, path := range spec.Configs {
		for _, swept := range combinations {
			if err := s.add(path, swept); err != nil {
				return nil, err
			}
		}
	}
	for i, g := range s.groups {
		g.Name = unique(g.Name, func(name string) bool {
			return slices.ContainsFunc(s.groups[:i], func(other *group) bool { return strings.EqualFold(other.Name, name) })
		})
		g.nameMethods()
		if err := g.chooseBaselines(spec.Baseline); err != nil {
			return nil, err
		}
		g.listDifferences()
	}
	return s, nil
}

// check returns every combination of the sweeps, as overrides.
func (spec Spec) check() ([][]string, error) {
	switch {
	case len(spec.Configs) == 0:
		return nil, errors.New("a study needs at least one config file")
	case spec.Dir == "":
		return nil, errors.New("a study needs a folder for its runs and its report; add -o DIR")
	case spec.Limit < 0 || spec.Limit == 1:
		return nil, fmt.Errorf("--limit is %d; a score needs at least 2 pictures", spec.Limit)
	case len(slices.Compact(slices.Sorted(slices.Values(spec.Seeds)))) < len(spec.Seeds):
		return nil, fmt.Errorf("--seeds %v has a seed twice; give each once", spec.Seeds)
	}
	return spec.combinations()
}

func (s *Study) add(path string, swept []string) error {
	m := &method{path: path, swept: swept}
	if err := s.addTrials(m); err != nil {
		return err
	}
	m.config = m.trials[0].config
	m.Family = m.config.Model
	if m.config.UsesMasks() {
		m.MaskMode = m.config.MaskMode
	}
	g, err := s.groupOf(m)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if slices.ContainsFunc(g.methods, m.repeats) {
		s.note(fmt.Sprintf("%s is left out: it trains the same model as an earlier method", strings.Join(append([]string{path}, swept...), " ")))
		return nil
	}
	for _, t := range m.trials {
		t.group, t.method, m.Runs = g, m, append(m.Runs, &t.Run)
	}
	g.methods, g.Methods = append(g.methods, m), append(g.Methods, &m.Method)
	return nil
}

func (s *Study) addTrials(m *method) error {
	for i := range max(len(s.Seeds), 1) {
		overrides := slices.Concat(s.Set, m.swept, []string{"output_dir=" + s.Dir})
		if len(s.Seeds) > 0 {
			overrides = append(overrides, fmt.Sprint("seed=", s.Seeds[i]))
		}
		c, notes, err := config.Load(m.path, overrides)
		if err != nil {
			return err
		}
		s.note(notes...)
		m.trials = append(m.trials, &trial{Run: results.Run{Seed: c.Seed, Status: results.Pending}, config: c})
	}
	return nil
}

func (s *Study) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(s.Notes, note) {
			s.Notes = append(s.Notes, note)
		}
	}
}

// groupOf finds the method's data set among the study's, or adds it.
func (s *Study) groupOf(m *method) (*group, error) {
	layout, err := train.Layout(m.config)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; get it with frost data pull or frost data bdd, or set dataset_folder", err)
	} else if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.groups, func(g *group) bool { return g.layout == layout }); i >= 0 {
		return s.groups[i], nil
	}
	if err := checkTestPictures(layout); err != nil {
		return nil, err
	}
	g := &group{layout: layout, Dataset: results.Dataset{
		Name: slug(filepath.Base(filepath.Dir(layout.TestA))), Domains: [2]string{m.config.DomainA, m.config.DomainB},
		TestDirs: [2]string{layout.TestA, layout.TestB}, MaskParams: masks.DefaultParams(),
	}}
	s.groups = append(s.groups, g)
	return g, nil
}

// checkTestPictures refuses now what scoring would refuse after hours of training.
func checkTestPictures(layout dataset.Layout) error {
	if layout.TestA == "" || layout.TestB == "" {
		return fmt.Errorf("%s has no test_A and test_B folders to score on; put pictures that are not trained on there", filepath.Dir(layout.TrainA))
	}
	return eval.Folders{Real: layout.TestB, Generated: layout.TestA}.Check()
}

// trials lists the runs seed by seed, so that a whole comparison is ready as early as can be.
func (s *Study) trials() (all []*trial) {
	for i := range max(len(s.Seeds), 1) {
		for _, g := range s.groups {
			for _, m := range g.methods {
				all = append(all, m.trials[i])
			}
		}
	}
	return all
}
