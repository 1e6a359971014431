package study

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/train/study/report"
	"frost/train/study/results"
)

func TestFROSTsConfigsAreReportedBesideThePublishedFigures(t *testing.T) {
	root, err := filepath.Abs("../../configs/frost")
	enginetest.Must(t, err)
	r := newRig(t)
	r.spec.Configs, _ = filepath.Glob(root + "/*.yaml")
	for name := range results.PublishedDatasets {
		enginetest.Must(t, os.CopyFS("data/"+name, os.DirFS("cards")))
	}
	var all results.Study
	for _, g := range r.plan().groups {
		var got []string
		for _, m := range g.methods {
			got = append(got, m.Name+"<"+m.Baseline)
		}
		if fmt.Sprint(got) != "[baseline< binary<baseline fuzzy<baseline fuzzy_rough<baseline]" {
			t.Errorf("%s has the methods %v", g.Name, got)
		}
		all.Datasets = append(all.Datasets, &g.Dataset)
	}
	all.Summarise()
	enginetest.Must(t, report.Write("out", &all))
	for _, want := range []string{"0 of 8 runs finished", "56.0516", "0.02383", "11 h 38 min", `id="departures"`} {
		if !strings.Contains(r.read("report.html"), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
