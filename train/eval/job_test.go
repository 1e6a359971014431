package eval

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/model"
	"frost/model/cyclegan"
	"frost/model/nn"
	"frost/train/dataset"
)

func seededJob(t *testing.T, directions ...model.Direction) Job {
	generators := model.Generators{}
	for _, direction := range directions {
		generators[direction] = cyclegan.NewResNet(cyclegan.ResNetShape{Width: 2, Blocks: 1})
		nn.ParamsOf(direction.String(), generators[direction]).Init(1)
	}
	return Job{
		Model:  model.New(model.Info{Name: "seeded", Family: cyclegan.Family}, generators),
		Layout: dataset.Layout{TrainA: folderOf(t, "generated/0", "other.png"), TrainB: folderOf(t, "inputs/2", "renamed.png"), TestA: dumped.Inputs, TestB: dumped.Real},
	}
}

func TestAModelScoresAsItsSamplesDo(t *testing.T) {
	r, job := newRig(t, openCPU(t), t.TempDir()), seededJob(t, model.A2B, model.B2A)
	job.SampleDir = t.TempDir()
	metrics, err := r.Model(context.Background(), job)
	enginetest.Must(t, err)
	if got := r.passes.Load(); got != 2*(4+5)*3 {
		t.Errorf("%d passes, where each picture needs one through each network", got)
	}
	if !slices.Equal(metrics.A2B.AlsoInTraining, []string{"2.png"}) || !slices.Equal(metrics.B2A.RealAlsoInTraining, []string{"2.png"}) ||
		len(metrics.B2A.AlsoInTraining) > 0 || !strings.Contains(r.said, "1 of the 4 pictures") {
		t.Errorf("got %+v and %+v, and said %q", metrics.A2B, metrics.B2A, r.said)
	}
	for direction, folders := range map[model.Direction]Folders{
		model.A2B: {dumped.Real, filepath.Join(job.SampleDir, "a2b"), dumped.Inputs},
		model.B2A: {dumped.Inputs, filepath.Join(job.SampleDir, "b2a"), dumped.Real},
	} {
		want := *metrics.Of(direction)
		want.AlsoInTraining, want.RealAlsoInTraining = nil, nil
		if got := r.score(t, folders); !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: the samples score %+v, and the model %+v", direction, got, want)
		}
	}
}

func TestAJobReplacesOnlyItsOwnSamples(t *testing.T) {
	r, job := newRig(t, openCPU(t), t.TempDir()), seededJob(t, model.A2B)
	job.SampleDir, job.Limit = t.TempDir(), 2
	enginetest.Must(t, os.Rename(folderOf(t, "real/4", "stale.jpg.png", "real/4", "mine.png"), filepath.Join(job.SampleDir, "a2b")))
	metrics, err := r.Model(context.Background(), job)
	enginetest.Must(t, err)
	left, _ := List(filepath.Join(job.SampleDir, "a2b"))
	if !slices.Equal(left.Names, []string{"0.png.png", "1.png.png", "mine.png"}) || metrics.B2A != nil || metrics.A2B.Generated != 2 || metrics.A2B.Real != 5 {
		t.Errorf("left %v, and got %+v", left.Names, metrics.A2B)
	}
}

func TestMetricsSurviveTheirFile(t *testing.T) {
	metrics, err := newRig(t, openCPU(t), t.TempDir()).Model(context.Background(), seededJob(t, model.A2B))
	enginetest.Must(t, err)
	path := filepath.Join(t.TempDir(), FileName)
	enginetest.Must(t, metrics.Write(path))
	var again *Metrics
	written, err := os.ReadFile(path)
	enginetest.Must(t, errors.Join(err, json.Unmarshal(written, &again)))
	if !reflect.DeepEqual(again, metrics) || len(again.Networks) != 3 {
		t.Errorf("got %+v, want %+v", again, metrics)
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	job := seededJob(t, model.A2B)
	job.Directions = []model.Direction{model.B2A}
	wantError(t, job.Check(), "one-way")
	job.Directions, job.Layout.TestB = nil, ""
	wantError(t, job.Check(), "no test_B or testB")
	job.Layout.TestB = job.Layout.TrainA
	wantError(t, job.Check(), "only 1 picture")
}

func TestScoringStopsOnRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := newRig(t, openCPU(t), t.TempDir()).Folders(ctx, dumped); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
