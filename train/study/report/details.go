package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"frost/train/config"
	"frost/train/study/results"
)

// histogramBar is a bar in a box of 100 by 24.
type histogramBar struct{ X, Y, Height float64 }

func maskTable(d *results.Dataset) *table {
	t := &table{Head: [][]cell{
		{{Span: 3}, {Text: "Percentiles", Span: 3, Class: "group"}, {Text: "Share of pixels", Span: 3, Class: "group"}, {Text: "Fuzzy-rough regions", Span: 4, Class: "group"}, {}},
		append(texts("Mode", "Masks", "Mean", "10", "50", "90", "≤ 0.25", "between", "> 0.75", "Lower", "Boundary", "Outside", "Width"), cell{Text: "Values, 0 to 1", Class: "centred"}),
	}}
	for _, m := range d.Masks {
		row := []cell{{Text: m.Mode.String(), Note: m.Variant}, {Text: fmt.Sprint(m.Masks)}}
		row = append(row, shares(m.Mean, m.P10, m.P50, m.P90, m.Low, m.Middle, m.High)...)
		if a := m.Approximations; a != nil {
			row = append(row, shares(a.Lower, a.Boundary, a.Outside, a.Width)...)
		} else {
			row = append(row, absent, absent, absent, absent)
		}
		notePublishedMasks(row, d.Name, m)
		t.Rows = append(t.Rows, append(row, cell{Histogram: histogram(m.Histogram[:]), Class: "centred"}))
	}
	return t.orNil()
}

func shares(values ...float64) (cells []cell) {
	for _, value := range values {
		cells = append(cells, cell{Text: number(value, 4)})
	}
	return cells
}

// notePublishedMasks writes FROST's figures below ours, if the data set is one of its own.
func notePublishedMasks(row []cell, dataset string, m results.MaskDiagnostics) {
	published, known := results.PublishedDatasets[dataset]
	if !known || m.Masks != results.PublishedMasks {
		return
	}
	row[1].Note, row[2].Note = "published:", number(published.Runs[m.Mode].MaskMean, 4)
	if a := published.Approximations; m.Approximations != nil {
		for i, share := range shares(a.Lower, a.Boundary, a.Outside, a.Width) {
			row[len(row)-4+i].Note = share.Text
		}
	}
}

func histogram(shares []float64) (bars []histogramBar) {
	for i, share := range shares {
		height := tenths(24 * share / slices.Max(shares))
		bars = append(bars, histogramBar{float64(100 * i / len(shares)), tenths(24 - height), height})
	}
	return bars
}

func timeTable(d *results.Dataset) *table {
	t := &table{Head: [][]cell{append(texts("Method", "Seed", "Steps", "Training", "Per step", "Evaluation"), verdictHead("Device"), verdictHead("Folder"))}}
	published, known := results.PublishedDatasets[d.Name]
	for _, m := range d.Methods {
		for _, run := range m.Runs {
			times := []cell{absent, absent, absent, absent}
			if run.Status == results.Finished {
				times = texts(fmt.Sprint(run.Steps), Duration(run.TrainSeconds), Duration(run.TrainSeconds/float64(max(run.Steps, 1))), Duration(run.EvalSeconds))
			}
			if theirs := published.Runs[m.MaskMode]; known && m.Family == config.ModelTurbo {
				times[0].Note, times[1].Note, times[3].Note = "published:", Duration(theirs.TrainSeconds), Duration(theirs.EvalSeconds)
			}
			places := []cell{{Text: cmp.Or(run.Device, run.Status), Class: "words"}, {Text: run.Folder, Class: "words path"}}
			t.Rows = append(t.Rows, slices.Concat([]cell{methodCell(d, m), {Text: fmt.Sprint(run.Seed)}}, times, places))
		}
	}
	return t
}

// settingsTable shows the settings in which the methods differ.
func settingsTable(d *results.Dataset) *table {
	t, all := &table{Head: [][]cell{texts("Setting")}}, map[string]string{}
	for _, m := range d.Methods {
		t.Head[0] = append(t.Head[0], methodCell(d, m))
		maps.Copy(all, m.Settings)
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		row := []cell{{Text: key, Class: "path"}}
		for _, m := range d.Methods {
			row = append(row, cell{Text: cmp.Or(m.Settings[key], absent.Text), Class: "words"})
		}
		t.Rows = append(t.Rows, row)
	}
	return t.orNil()
}
