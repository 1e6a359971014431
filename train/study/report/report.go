// Package report writes a study's results: one self-contained page, and CSV, JSON and PNG files beside it.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"frost/internal/atomicfile"
	"frost/train/study/results"
)

// The names of the main files.
const (
	PageName = "report.html"
	CSVName  = "results.csv"
	JSONName = "results.json"
	// MarkerName is written first, and by no other program, so it tells a study's folder.
	MarkerName = "bootstrap_dinov2.json"
)

var (
	//go:embed report.html
	pageSource string
	//go:embed report.css
	style string

	pageTemplate = template.Must(template.New("").Parse(pageSource))
)

// page is what the template shows.
type page struct {
	Title, Summary string
	Style          template.CSS
	Notices        []string
	Sections       []section
	// Replicates says that some data set is set beside FROST's published figures.
	Replicates bool
}

// section is one data set's part of the page.
type section struct {
	Name, Summary string
	Notices       []string
	Legend        []cell
	Boards        []board
	Grids         []*grid
	// A nil table is left out.
	Published, Seeds, Masks, Times, Settings *table
}

// board is a data set under one yardstick.
type board struct {
	results.Yardstick
	Scores, Intervals *table
	Plots             []*plot
}

// Write replaces the report in dir. The study must be summarised.
func Write(dir string, study *results.Study) error {
	p := page{Summary: describeStudy(study), Style: template.CSS(style), Notices: studyNotices(study)}
	var names []string
	for _, d := range study.Datasets {
		s, err := newSection(dir, d)
		if err != nil {
			return err
		}
		p.Sections, names = append(p.Sections, s), append(names, d.Name)
		p.Replicates = p.Replicates || s.Published != nil
	}
	p.Title = strings.Join(names, " and ")
	if err := writeData(dir, study); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, PageName), func(w io.Writer) error { return pageTemplate.Execute(w, p) })
}

func newSection(dir string, d *results.Dataset) (section, error) {
	s := section{
		Name: d.Name, Summary: describeDataset(d), Notices: datasetNotices(d),
		Published: publishedTable(d), Seeds: seedTable(d), Masks: maskTable(d), Times: timeTable(d), Settings: settingsTable(d),
	}
	for _, m := range d.Methods {
		s.Legend = append(s.Legend, methodCell(d, m))
	}
	for _, y := range results.Yardsticks {
		if slices.ContainsFunc(y.Scores(), d.Has) {
			s.Boards = append(s.Boards, board{y, scoreTable(d, y), intervalTable(d, y), plots(d, y)})
		}
	}
	for side, direction := range results.Directions {
		if d.Outcome(direction) == nil {
			continue
		}
		g := newGrid(d, side)
		if err := g.write(filepath.Join(dir, fmt.Sprintf("qual_%s_%s.png", d.Name, direction))); err != nil {
			return s, err
		}
		s.Grids = append(s.Grids, g)
	}
	return s, nil
}

func describeStudy(study *results.Study) string {
	return fmt.Sprintf("%d of %s finished. Lower is better for every score.", study.Count(results.Finished), plural(len(study.Runs()), "run"))
}

func describeDataset(d *results.Dataset) string {
	text := fmt.Sprintf("%s, with %s each.", plural(len(d.Methods), "method"), plural(len(d.Methods[0].Runs), "seed"))
	for side, direction := range results.Directions {
		if outcome := d.Outcome(direction); outcome != nil {
			text += fmt.Sprintf(" %s: %d translations against %d real pictures.", heading(d, side), outcome.Generated, outcome.Real)
		}
	}
	return text
}

func studyNotices(study *results.Study) (notices []string) {
	for _, missing := range study.Missing {
		notices = append(notices, fmt.Sprintf("Not computed: %s. %s. The same command then adds the scores without training again.", labelsOf(missing.Scores), missing.Reason))
	}
	if pending := study.Count(results.Pending); pending > 0 {
		notices = append(notices, fmt.Sprintf("The study is not complete: %s to go. The same command goes on from here.", plural(pending, "run")))
	}
	if study.Limit > 0 {
		notices = append(notices, fmt.Sprintf("At most the first %d test pictures of each domain were translated.", study.Limit))
	}
	return notices
}

func labelsOf(keys []string) string {
	var labels []string
	for _, y := range results.Yardsticks {
		for _, score := range y.Scores() {
			if slices.Contains(keys, strings.TrimSuffix(score.Key, "_mean")) {
				labels = append(labels, score.Label)
			}
		}
	}
	return strings.Join(labels, ", ")
}

func datasetNotices(d *results.Dataset) (notices []string) {
	for _, m := range d.Methods {
		for _, run := range m.Runs {
			if run.Status == results.Failed {
				notices = append(notices, fmt.Sprintf("%s failed with seed %d: %s", m.Name, run.Seed, run.Error))
			}
		}
	}
	for side, direction := range results.Directions {
		if outcome := d.Outcome(direction); outcome != nil && len(outcome.AlsoInTraining) > 0 {
			copies := outcome.AlsoInTraining
			notices = append(notices, fmt.Sprintf("The training set has %d of the test pictures of %s too, such as %s, which flatters the scores.", len(copies), d.Domains[side], copies[0]))
		}
	}
	return notices
}

// heading names a direction by its index.
func heading(d *results.Dataset, side int) string {
	return fmt.Sprintf("%s → %s (%s)", d.Domains[side], d.Domains[1-side], results.Directions[side])
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
