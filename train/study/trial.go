package study

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"frost/model"
	"frost/train/config"
	"frost/train/eval"
	"frost/train/study/results"
)

const (
	stampName = "study.json"
	logName   = "log.jsonl"
	// samplesDir holds a run's translations of the test pictures.
	samplesDir = "translations"
)

// trial is one method with one seed.
type trial struct {
	results.Run
	group  *group
	method *method
	config *config.Config
	// masking and scoring are digests of what its masks and its scores depend on, beside the networks.
	masking, scoring string
	stamp            stamp
}

// stamp records in a run's folder how far the study has taken it.
type stamp struct {
	Trained bool   `json:"trained"`
	Device  string `json:"device"`
	// Metrics are a copy of metrics.json, which a later frost eval may replace.
	Scoring     string        `json:"scoring,omitempty"`
	EvalSeconds float64       `json:"eval_seconds,omitempty"`
	Metrics     *eval.Metrics `json:"metrics,omitempty"`
}

func (t *trial) String() string {
	return fmt.Sprintf("%s, %s, seed %d", t.group.Name, t.method.Name, t.Seed)
}

func (t *trial) path(name string) string { return filepath.Join(t.config.OutputDir, name) }

// readStamp takes a damaged stamp for none: resuming a finished run trains nothing.
func (t *trial) readStamp() {
	if !readJSON(t.path(stampName), &t.stamp) || !isFile(t.path(model.FileName)) {
		t.stamp = stamp{}
	}
}

func readJSON(path string, value any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, value) == nil
}

// isScored reports whether the run has every score that the networks at hand would give it.
func (t *trial) isScored(networks []eval.Network) bool {
	m := t.stamp.Metrics
	return t.stamp.Scoring == t.scoring && m != nil && m.A2B != nil && m.B2A != nil &&
		!slices.ContainsFunc(networks, func(n eval.Network) bool { return !slices.Contains(m.Networks, n) })
}

// logged returns the steps that the run's log has, and the time that they took.
func (t *trial) logged() (steps int, seconds float64) {
	file, err := os.Open(t.path(logName))
	if err != nil {
		return 0, 0
	}
	defer file.Close()
	var entry struct {
		Step    int
		Seconds float64
	}
	for decoder := json.NewDecoder(file); decoder.Decode(&entry) == nil; {
		steps, seconds = entry.Step, seconds+entry.Seconds
	}
	return steps, seconds
}

// finish fills in the results of a scored run.
func (t *trial) finish() {
	t.Status, t.Device, t.EvalSeconds = results.Finished, t.stamp.Device, t.stamp.EvalSeconds
	t.Steps, t.TrainSeconds = t.logged()
	t.Outcomes = map[string]*results.Outcome{}
	for _, direction := range []model.Direction{model.A2B, model.B2A} {
		outcome := outcomeOf(t.stamp.Metrics.Of(direction))
		for _, file := range outcome.Files {
			outcome.Samples = append(outcome.Samples, eval.SamplePath(t.path(samplesDir), direction, file))
		}
		t.Outcomes[direction.String()] = outcome
	}
}

func outcomeOf(s *eval.Scores) *results.Outcome {
	outcome := &results.Outcome{
		Scores: map[string]float64{}, Real: s.Real, Generated: s.Generated, Files: s.Files, AlsoInTraining: s.AlsoInTraining,
		PerImage: map[string][]float64{results.FROST.Key: s.DINOStructPerImage, results.DINOv2.Key: s.DINOv2StructPerImage},
	}
	for y, values := range map[results.Yardstick][]*float64{
		results.FROST:  {s.FID, s.KID, s.DINOStructMean, s.DINOStructStd},
		results.DINOv2: {s.FDDINOv2, s.KIDDINOv2, s.DINOv2StructMean, s.DINOv2StructStd},
	} {
		for i, key := range []string{y.Distance.Key, y.Kernel.Key, y.Structure.Key, y.Deviation} {
			if values[i] != nil {
				outcome.Scores[key] = *values[i]
			}
		}
	}
	return outcome
}
