package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"frost/bench/workload"
	"frost/photo"
	"frost/train/dataset"
	"frost/train/eval"
)

const (
	scoresFile     = "scores.json"
	scoreTolerance = 1e-3
)

// scoring is `frost eval` with one network and an empty cache, on count pictures in each folder.
func scoring(name, network string, count, columns, rows int) row {
	shape := workload.Shape{Network: network, Batch: count, Rows: rows, Columns: columns}
	return row{name: name, kind: workload.Scoring, Shape: shape, precision: fp32}
}

// prepareScoring writes the seeded weights once, and three folders of PNGs,
// which every decoder reads alike. Any picture will do as another's translation.
func (o options) prepareScoring(job *workload.Job) error {
	job.Home = filepath.Join(o.dir, "inputs", "scoring-home")
	if complete := filepath.Join(job.Home, "complete"); !isFolder(complete) {
		if output, err := exec.CommandContext(context.Background(), o.python, "reference/scores.py", job.Home).CombinedOutput(); err != nil {
			return fmt.Errorf("write seeded weights: %w: %s", err, output)
		}
		if err := os.Mkdir(complete, 0o750); err != nil {
			return err
		}
	}
	layout, err := dataset.Find(o.data)
	if err != nil {
		return err
	}
	for folder, source := range map[string]string{"inputs": layout.TrainA, "generated": layout.TestA, "real": layout.TrainB} {
		each := *job
		each.Pictures = filepath.Join(job.Pictures, folder)
		if err := writePictures(each, source, photo.Encoding{Format: photo.PNG}, func() image.Point { return image.Pt(job.Columns, job.Rows) }); err != nil {
			return err
		}
	}
	return nil
}

func (w worker) timeScoring(ctx context.Context) (measurement, error) {
	job := w.job
	cmd := exec.CommandContext(ctx, w.frost, "eval", "--networks", job.Network, "--device", job.Device,
		"--threads", strconv.Itoa(job.Threads), "--output", filepath.Join(job.Output, scoresFile))
	for _, folder := range []string{"real", "generated", "inputs"} {
		cmd.Args = append(cmd.Args, "--"+folder, filepath.Join(job.Pictures, folder))
	}
	cache, err := filepath.Abs(filepath.Join(job.Output, "cache"))
	if err != nil {
		return measurement{}, err
	}
	cmd.Env, cmd.Stderr = append(os.Environ(), "FROST_HOME="+job.Home, "XDG_CACHE_HOME="+cache, "HF_HUB_OFFLINE=1"), os.Stderr
	start := time.Now()
	err = cmd.Run()
	return measurement{Seconds: time.Since(start).Seconds()}, err
}

func compareScores(ours, theirs string) (finding, error) {
	got, ourErr := readScores(ours)
	want, theirErr := readScores(theirs)
	if err := errors.Join(ourErr, theirErr); err != nil {
		return finding{}, err
	}
	var largest float64
	for name, score := range want {
		largest = max(largest, math.Abs(got[name]/score-1))
	}
	return finding{frost, fmt.Sprintf("%d scores, at most %.1e apart", len(want), largest), len(want) > 0 && largest <= scoreTolerance}, nil
}

func readScores(folder string) (map[string]float64, error) {
	data, err := os.ReadFile(filepath.Join(folder, scoresFile))
	if err != nil {
		return nil, err
	}
	var scores eval.Scores
	err = json.Unmarshal(data, &scores)
	return scores.ByName(), err
}
