package report

import (
	"fmt"
	"slices"

	"frost/train/config"
	"frost/train/study/results"
)

func scoreTable(d *results.Dataset, y results.Yardstick) *table {
	t := byDirection(d, texts("Method"), append(scoreHeads(y.Scores()), verdictHead("Verdict")), verdictHead("Overall"))
	for _, m := range d.Methods {
		row := []cell{methodCell(d, m)}
		if m.Baseline != "" && d.Method(m.Baseline).Baseline != "" {
			row[0].Note = "against " + m.Baseline
		}
		for _, direction := range results.Directions {
			for _, score := range y.Scores() {
				row = append(row, scoreCell(d, m, direction, score))
			}
			row = append(row, comparisonCell(m, m.Comparison(direction, y)))
		}
		t.Rows = append(t.Rows, append(row, verdictCell(m.Overall[y.Key])))
	}
	return t
}

func scoreHeads(scores []results.Score) (heads []cell) {
	for _, score := range scores {
		heads = append(heads, cell{Text: score.Label})
	}
	return heads
}

func scoreCell(d *results.Dataset, m *results.Method, direction string, score results.Score) cell {
	spread := m.Spread(direction, score.Key)
	if spread == nil {
		return absent
	}
	c := cell{Text: number(spread.Mean, score.Decimals)}
	if len(spread.Values) > 1 {
		c.Note = "± " + number(spread.Deviation, score.Decimals)
	}
	beaten := slices.ContainsFunc(d.Methods, func(other *results.Method) bool {
		theirs := other.Spread(direction, score.Key)
		return theirs != nil && theirs.Mean < spread.Mean
	})
	if !beaten && len(d.Methods) > 1 {
		c.Class = "best"
	}
	return c
}

func comparisonCell(m *results.Method, comparison results.Comparison) cell {
	c := verdictCell(comparison.Verdict)
	if m.Baseline == "" {
		c.Text = "baseline"
	}
	if comparison.Seeds > 1 {
		c.Note = fmt.Sprintf("in %d of %d seeds", comparison.Agreeing, comparison.Seeds)
	}
	return c
}

// intervalBar places an interval, in per cent of a width whose middle is zero.
type intervalBar struct {
	Low, Mean, High float64
	Class           string
}

func intervalTable(d *results.Dataset, y results.Yardstick) *table {
	columns := []cell{{Text: "Difference"}, {Text: "95% interval"}, {Text: "← kept better | worse →", Class: "centred"}}
	t, reach := byDirection(d, texts("Method"), columns), widestInterval(d, y)
	for _, m := range d.Methods {
		row := []cell{methodCell(d, m)}
		for _, direction := range results.Directions {
			if interval := m.Comparison(direction, y).Interval; interval != nil {
				row = append(row, intervalCells(interval, reach, y.Structure.Decimals+1, colourOf(d, m))...)
			}
		}
		if len(row) > 1 {
			t.Rows = append(t.Rows, row)
		}
	}
	return t.orNil()
}

func widestInterval(d *results.Dataset, y results.Yardstick) float64 {
	reach := 1e-9
	for _, m := range d.Methods {
		for _, direction := range results.Directions {
			if interval := m.Comparison(direction, y).Interval; interval != nil {
				reach = max(reach, -interval.Low, interval.High)
			}
		}
	}
	return reach
}

func intervalCells(interval *results.Interval, reach float64, decimals int, colour string) []cell {
	signed := func(value float64) string { return fmt.Sprintf("%+.*f", decimals, value) }
	place := func(value float64) float64 { return tenths(50 + 46*value/reach) }
	span := cell{Text: signed(interval.Low) + " to " + signed(interval.High), Note: "includes 0"}
	if interval.ExcludesZero {
		span.Class, span.Note = "best", "excludes 0"
	}
	bar := &intervalBar{place(interval.Low), place(interval.Mean), place(interval.High), colour}
	return []cell{{Text: signed(interval.Mean)}, span, {Interval: bar, Class: "centred"}}
}

// seedTable lists each run's scores, where a method has more than one.
func seedTable(d *results.Dataset) *table {
	var scores []results.Score
	for _, y := range results.Yardsticks {
		scores = append(scores, y.Distance, y.Structure)
	}
	scores = slices.DeleteFunc(scores, func(score results.Score) bool { return !d.Has(score) })
	if len(scores) == 0 || len(d.Methods[0].Runs) < 2 {
		return nil
	}
	t := byDirection(d, texts("Method", "Seed"), scoreHeads(scores))
	for _, m := range d.Methods {
		for _, run := range m.Runs {
			row := []cell{methodCell(d, m), {Text: fmt.Sprint(run.Seed)}}
			for _, direction := range results.Directions {
				for _, score := range scores {
					row = append(row, runScoreCell(run.Outcomes[direction], score))
				}
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func runScoreCell(outcome *results.Outcome, score results.Score) cell {
	if outcome != nil {
		if value, ok := outcome.Scores[score.Key]; ok {
			return cell{Text: number(value, score.Decimals)}
		}
	}
	return absent
}

// publishedTable sets FROST's figures beside those of the turbo runs on its data sets.
func publishedTable(d *results.Dataset) *table {
	published, known := results.PublishedDatasets[d.Name]
	y := results.FROST
	t := byDirection(d, texts("Method", "Source"), append(scoreHeads([]results.Score{y.Distance, y.Structure}), verdictHead("Verdict")))
	for _, m := range d.Methods {
		if !known || m.Family != config.ModelTurbo {
			continue
		}
		ours, theirs := []cell{methodCell(d, m), {Text: "ours"}}, texts("", "published")
		for side, direction := range results.Directions {
			point := published.Runs[m.MaskMode].Scores[side]
			for _, score := range []results.Score{y.Distance, y.Structure} {
				c := scoreCell(d, m, direction, score)
				if c.Class == "best" {
					c.Class = ""
				}
				ours = append(ours, c)
			}
			ours = append(ours, verdictCell(m.Comparison(direction, y).Verdict))
			theirs = append(theirs, texts(number(point.Distance, y.Distance.Decimals), number(point.Structure, y.Structure.Decimals))...)
			theirs = append(theirs, verdictCell(published.Verdict(m.MaskMode, side)))
		}
		t.Rows = append(t.Rows, ours, theirs)
	}
	return t.orNil()
}
