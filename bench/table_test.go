package main

import (
	"errors"
	"strings"
	"testing"

	"frost/bench/workload"
)

func TestTable(t *testing.T) {
	attempt := func(engine string, seconds, gigabytes float64, err error) entry {
		job := workload.Job{Kind: workload.Training, Engine: engine}
		return entry{measurement: measurement{Seconds: seconds, PeakBytes: gigabytes * 1e9, FLOPs: 100}, job: job, err: err}
	}
	l := line{row: training("train", 64, 9, 256, 1).in(fp32), peak: 200, entries: map[string]entry{
		frost:        attempt(frost, 2, 1, nil),
		torchEager:   attempt(torchEager, 6, 4, nil),
		"torch-nhwc": attempt("torch-nhwc", 5, 5, nil),
	}}
	report := table{lines: []line{l}}
	wantText := func(want string) {
		t.Helper()
		if got := report.markdown(); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	wantText("| 2.00 s, 1.00 GB | 6.00 s, 4.00 GB | 5.00 s, 5.00 GB | **2.50×**, 25% of the memory | 25% | none |")
	if err := report.failure(); err != nil {
		t.Error(err)
	}

	report.lines[0].checks = []finding{{frost, "loss error 1", false}}
	wantText("| 25% | **failed** |")
	if report.failure() == nil {
		t.Error("a failed check does not fail the command")
	}

	for peer, fails := range map[string]bool{torchEager: false, "torch-nhwc": true} {
		report.lines[0].checks = []finding{{peer, "loss error 1", false}}
		wantText(peer + " loss error 1 (**failed**)")
		if err := report.failure(); (err != nil) != fails {
			t.Errorf("a miss by %s gives %v", peer, err)
		}
	}

	report.lines[0].checks = nil
	l.entries["torch-nhwc"] = attempt("torch-nhwc", 0, 0, errors.New("killed"))
	wantText("| **failed** | **3.00×**")
	wantText("torch-nhwc failed: killed")
	if report.failure() == nil {
		t.Error("a failed peer does not fail the command")
	}
}
