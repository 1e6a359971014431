package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"frost/train/study/results"
)

// Text gives the main scores and the verdicts, for a terminal.
func Text(study *results.Study) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, d := range study.Datasets {
		for _, y := range results.Yardsticks {
			if slices.ContainsFunc(y.Scores(), d.Has) {
				_, _ = fmt.Fprintf(w, "%s\t\t%s\t%s\tverdict\n%s\n", d.Name, y.Distance.Label, y.Structure.Label, textRows(d, y))
			}
		}
	}
	_ = w.Flush() // a Builder never fails
	return text.String()
}

func textRows(d *results.Dataset, y results.Yardstick) string {
	var rows strings.Builder
	for _, direction := range results.Directions {
		for _, m := range d.Methods {
			distance, structure := scoreCell(d, m, direction, y.Distance), scoreCell(d, m, direction, y.Structure)
			fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\t%s\n", m.Name, direction, distance.inline(), structure.inline(), cmp.Or(m.Comparison(direction, y).Verdict, "-"))
		}
	}
	return rows.String()
}

func (c cell) inline() string { return strings.TrimSpace(c.Text + " " + c.Note) }
