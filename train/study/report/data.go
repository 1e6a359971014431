package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"frost/internal/atomicfile"
	"frost/internal/spreadsheet"
	"frost/train/eval"
	"frost/train/study/results"
)

// FROST's columns have its six decimals, which are too few for DINOv2's structure distance.
const frostDecimals, otherDecimals = 6, 9

// scoreColumns are the scores of results.csv and runs.csv after FROST's own
// columns. A name takes the direction.
var scoreColumns = []struct{ name, key string }{
	{"kid_%s", "kid"}, {"fd_dinov2_%s", "fd_dinov2"}, {"kid_dinov2_%s", "kid_dinov2"},
	{"dinov2_struct_%s", "dinov2_struct_mean"}, {"dinov2_struct_%s_std", "dinov2_struct_std"},
}

// record is a row of a CSV file, with the names of its columns.
type record struct{ names, values []string }

// namedInterval is an entry of FROST's bootstrap_dino.json.
type namedInterval struct {
	Dataset   string `json:"dataset"`
	Direction string `json:"direction"`
	Method    string `json:"method"`
	Baseline  string `json:"baseline"`
	*results.Interval
}

func writeData(dir string, study *results.Study) error {
	selections, diagnostics := map[string]results.Selection{}, map[string]results.MaskDiagnostics{}
	var methods, runs []record
	for _, d := range study.Datasets {
		for side, direction := range results.Directions {
			if d.Outcome(direction) != nil {
				selections[d.Name+"/"+direction] = selection(d, side)
			}
		}
		for _, m := range d.Masks {
			diagnostics[strings.TrimSpace(d.Name+"/"+m.Mode.String()+" "+m.Variant)] = m
		}
		for _, m := range d.Methods {
			methods = append(methods, methodRecord(d, m))
			for _, run := range m.Runs {
				runs = append(runs, runRecord(d, m, run))
			}
		}
	}
	return cmp.Or(
		eval.WriteJSON(filepath.Join(dir, MarkerName), intervals(study, results.DINOv2)),
		writeCSV(filepath.Join(dir, CSVName), methods),
		writeCSV(filepath.Join(dir, "runs.csv"), runs),
		eval.WriteJSON(filepath.Join(dir, JSONName), study),
		eval.WriteJSON(filepath.Join(dir, "bootstrap_dino.json"), intervals(study, results.FROST)),
		eval.WriteJSON(filepath.Join(dir, "qualitative_selection.json"), selections),
		eval.WriteJSON(filepath.Join(dir, "mask_diagnostics.json"), diagnostics))
}

func intervals(study *results.Study, y results.Yardstick) []namedInterval {
	all := []namedInterval{}
	for _, d := range study.Datasets {
		for _, direction := range results.Directions {
			for _, m := range d.Methods {
				if interval := m.Comparison(direction, y).Interval; interval != nil {
					all = append(all, namedInterval{d.Name, direction, m.Name, m.Baseline, interval})
				}
			}
		}
	}
	return all
}

// lookUp finds a score in a direction.
type lookUp = func(direction, key string) (float64, bool)

func methodRecord(d *results.Dataset, m *results.Method) (r record) {
	mean := func(direction, key string) (float64, bool) {
		if spread := m.Spread(direction, key); spread != nil {
			return spread.Mean, true
		}
		return 0, false
	}
	r.text("dataset", d.Name)
	r.text("method", m.Name)
	r.frostScores(mean)
	r.verdicts("verdict_", m, results.FROST)
	r.otherScores(mean)
	r.verdicts("verdict_dinov2_", m, results.DINOv2)
	r.text("baseline", m.Baseline)
	finished := 0
	for _, run := range m.Runs {
		if run.Status == results.Finished {
			finished++
		}
	}
	r.add("n_seeds", fmt.Sprint(finished))
	r.counts(m.Outcome)
	return r
}

func runRecord(d *results.Dataset, m *results.Method, run *results.Run) (r record) {
	score := func(direction, key string) (value float64, ok bool) {
		if outcome := run.Outcomes[direction]; outcome != nil {
			value, ok = outcome.Scores[key]
		}
		return value, ok
	}
	r.text("dataset", d.Name)
	r.text("method", m.Name)
	r.add("seed", fmt.Sprint(run.Seed))
	r.add("status", run.Status)
	r.frostScores(score)
	r.otherScores(score)
	r.counts(func(direction string) *results.Outcome { return run.Outcomes[direction] })
	r.add("steps", fmt.Sprint(run.Steps))
	r.add("train_seconds", number(run.TrainSeconds, 1))
	r.add("eval_seconds", number(run.EvalSeconds, 1))
	r.text("folder", run.Folder)
	return r
}

func (r *record) add(name, value string) {
	r.names, r.values = append(r.names, name), append(r.values, value)
}

func (r *record) text(name, value string) { r.add(name, spreadsheet.Text(value)) }

func (r *record) score(name, direction, key string, decimals int, find lookUp) {
	text := ""
	if value, ok := find(direction, key); ok {
		text = number(value, decimals)
	}
	r.add(fmt.Sprintf(name, direction), text)
}

func (r *record) frostScores(find lookUp) {
	for _, direction := range results.Directions {
		r.score("fid_%s", direction, results.FROST.Distance.Key, frostDecimals, find)
	}
	for _, direction := range results.Directions {
		r.score("dino_%s", direction, results.FROST.Structure.Key, frostDecimals, find)
		r.score("dino_%s_std", direction, results.FROST.Deviation, frostDecimals, find)
	}
}

func (r *record) otherScores(find lookUp) {
	for _, column := range scoreColumns {
		for _, direction := range results.Directions {
			r.score(column.name, direction, column.key, otherDecimals, find)
		}
	}
}

// verdicts writes "-" for the baseline, as FROST does, and nothing where a score is missing.
func (r *record) verdicts(prefix string, m *results.Method, y results.Yardstick) {
	verdicts := []results.Verdict{m.Comparison("a2b", y).Verdict, m.Comparison("b2a", y).Verdict, m.Overall[y.Key]}
	for i, name := range []string{"a2b", "b2a", "overall"} {
		if m.Baseline == "" {
			verdicts[i] = "-"
		}
		r.add(prefix+name, string(verdicts[i]))
	}
}

func (r *record) counts(outcomeOf func(direction string) *results.Outcome) {
	for _, direction := range results.Directions {
		count := ""
		if outcome := outcomeOf(direction); outcome != nil {
			count = fmt.Sprint(outcome.Generated)
		}
		r.add("n_"+direction, count)
	}
}

func writeCSV(path string, records []record) error {
	rows := [][]string{records[0].names}
	for _, r := range records {
		rows = append(rows, r.values)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
