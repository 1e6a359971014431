package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"frost/train/study/results"
)

// colours is the number of classes m0, m1, ... in the style sheet.
const colours = 8

type table struct{ Head, Rows [][]cell }

// cell is a table's entry: text with a smaller note below it, or a small chart.
type cell struct {
	Text, Note, Class string
	// Span is the number of columns, if more than one.
	Span      int
	Interval  *intervalBar
	Histogram []histogramBar
}

var absent = cell{Text: "–", Class: "absent"}

func texts(all ...string) (cells []cell) {
	for _, text := range all {
		cells = append(cells, cell{Text: text})
	}
	return cells
}

// orNil drops a table that has nothing to show.
func (t *table) orNil() *table {
	if len(t.Rows) == 0 {
		return nil
	}
	return t
}

// byDirection heads a table that has the same columns for both directions, between first and last ones.
func byDirection(d *results.Dataset, first, columns []cell, last ...cell) *table {
	groups := []cell{{Span: len(first)}}
	for side := range results.Directions {
		groups = append(groups, cell{Text: heading(d, side), Span: len(columns), Class: "group"})
	}
	if len(last) > 0 {
		groups = append(groups, cell{Span: len(last)})
	}
	return &table{Head: [][]cell{groups, slices.Concat(first, columns, columns, last)}}
}

func colourOf(d *results.Dataset, m *results.Method) string {
	return fmt.Sprintf("m%d", slices.Index(d.Methods, m)%colours)
}

func methodCell(d *results.Dataset, m *results.Method) cell {
	return cell{Text: m.Name, Class: "method " + colourOf(d, m)}
}

func number(value float64, decimals int) string { return strconv.FormatFloat(value, 'f', decimals, 64) }

func verdictHead(text string) cell { return cell{Text: text, Class: "words"} }

func verdictCell(verdict results.Verdict) cell {
	if verdict == "" {
		return cell{Text: absent.Text, Class: "absent words"}
	}
	kind, _, _ := strings.Cut(string(verdict), " ")
	return cell{Text: string(verdict), Class: "words verdict " + kind}
}

// Duration spells a time to the precision that a reader needs.
func Duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	switch {
	case d >= time.Hour:
		d = d.Round(time.Minute)
		return fmt.Sprintf("%d h %d min", int(d.Hours()), int(d.Minutes())%60)
	case d >= time.Minute:
		d = d.Round(time.Second)
		return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", seconds)
	}
	return fmt.Sprintf("%.0f ms", 1000*seconds)
}
