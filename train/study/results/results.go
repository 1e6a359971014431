// Package results holds what a study measured, and the statistics that compare its methods.
package results

import (
	"slices"

	"frost/masks"
	"frost/train/eval"
)

// Directions are the keys of everything that is measured both ways.
var Directions = []string{"a2b", "b2a"}

// Study is the content of results.json.
type Study struct {
	Datasets []*Dataset `json:"datasets"`
	// Missing says which scores could not be computed, and why.
	Missing []eval.Missing `json:"missing,omitempty"`
	// Limit is the most test pictures that were scored in a direction, or 0 for all.
	Limit int `json:"limit,omitempty"`
}

// Dataset holds the methods that are compared with each other.
type Dataset struct {
	Name    string    `json:"name"`
	Domains [2]string `json:"domains"`
	Methods []*Method `json:"methods"`
	// Masks describes the training masks of each mode in use.
	Masks []MaskDiagnostics `json:"masks,omitempty"`
	// TestDirs are the folders of A's and B's test pictures.
	TestDirs   [2]string    `json:"-"`
	MaskParams masks.Params `json:"-"`
}

// Method is one config, with one value for each sweep, trained once for each seed.
type Method struct {
	Name     string     `json:"method"`
	Family   string     `json:"family"`
	MaskMode masks.Mode `json:"granular_mode"`
	// Baseline names the method that it is compared with. The data set's first baseline has none.
	Baseline string `json:"baseline,omitempty"`
	// Settings are those in which the data set's methods differ.
	Settings map[string]string `json:"settings,omitempty"`
	Runs     []*Run            `json:"runs"`
	// Summaries are by direction, and Overall is the verdict by yardstick. Summarise fills both.
	Summaries map[string]*Summary `json:"summary,omitempty"`
	Overall   map[string]Verdict  `json:"verdict_overall,omitempty"`
}

// The states of a Run.
const (
	Pending  = "pending"
	Finished = "finished"
	Failed   = "failed"
)

// Run is one training and its evaluation.
type Run struct {
	Seed int `json:"seed"`
	// Folder is relative to the study's.
	Folder       string  `json:"folder"`
	Status       string  `json:"status"`
	Error        string  `json:"error,omitempty"`
	Device       string  `json:"device,omitempty"`
	Steps        int     `json:"steps,omitempty"`
	TrainSeconds float64 `json:"train_seconds,omitempty"`
	EvalSeconds  float64 `json:"eval_seconds,omitempty"`
	// Outcomes are by direction, and empty until the run is finished.
	Outcomes map[string]*Outcome `json:"directions,omitempty"`
}

// Outcome is a run's evaluation in one direction.
type Outcome struct {
	// Scores are by Score.Key. One that could not be computed is absent.
	Scores         map[string]float64 `json:"scores"`
	Real           int                `json:"n_real"`
	AlsoInTraining []string           `json:"also_in_training,omitempty"`
	Generated      int                `json:"n_generated"`
	// Files are the inputs' names. Samples has the path of each one's
	// translation, and PerImage, by yardstick, each one's structure distance.
	Files    []string             `json:"-"`
	Samples  []string             `json:"-"`
	PerImage map[string][]float64 `json:"-"`
}

// Score is a measure of which less is better.
type Score struct {
	// Key is its name in metrics.json.
	Key, Label string
	Decimals   int
}

// Yardstick is a pair of scores that a verdict weighs, with the kernel distance that checks the first.
type Yardstick struct {
	Key                         string
	Distance, Kernel, Structure Score
	// Deviation is the key of the structure distance's standard deviation over pictures.
	Deviation string
}

// The yardsticks. A score of one never stands in for a score of the other.
var (
	FROST = Yardstick{
		"dino", Score{"fid", "FID", 4}, Score{"kid", "KID", 4},
		Score{"dino_struct_mean", "DINO-Struct", 5}, "dino_struct_std",
	}
	DINOv2 = Yardstick{
		"dinov2", Score{"fd_dinov2", "FD-DINOv2", 2}, Score{"kid_dinov2", "KID-DINOv2", 2},
		Score{"dinov2_struct_mean", "DINOv2 structure", 6}, "dinov2_struct_std",
	}
	Yardsticks = []Yardstick{FROST, DINOv2}
)

// Scores lists the yardstick's scores in the order of a table.
func (y Yardstick) Scores() []Score { return []Score{y.Distance, y.Kernel, y.Structure} }

// Method returns the method of a name, or nil.
func (d *Dataset) Method(name string) *Method {
	if i := slices.IndexFunc(d.Methods, func(m *Method) bool { return m.Name == name }); i >= 0 {
		return d.Methods[i]
	}
	return nil
}

// Has reports whether any finished run has the score.
func (d *Dataset) Has(score Score) bool {
	return slices.ContainsFunc(d.Methods, func(m *Method) bool {
		return slices.ContainsFunc(Directions, func(direction string) bool { return m.Spread(direction, score.Key) != nil })
	})
}

// Outcome returns the first that any run has in a direction, or nil.
func (d *Dataset) Outcome(direction string) *Outcome {
	for _, m := range d.Methods {
		if outcome := m.Outcome(direction); outcome != nil {
			return outcome
		}
	}
	return nil
}

// Outcome returns that of the method's first finished run, or nil.
func (m *Method) Outcome(direction string) *Outcome {
	for _, run := range m.Runs {
		if outcome := run.Outcomes[direction]; outcome != nil {
			return outcome
		}
	}
	return nil
}

// Spread returns a score over the finished seeds, or nil.
func (m *Method) Spread(direction, key string) *Spread {
	if summary := m.Summaries[direction]; summary != nil {
		return summary.Scores[key]
	}
	return nil
}

// Comparison returns how the method did against its baseline. It is empty if that is not known.
func (m *Method) Comparison(direction string, y Yardstick) Comparison {
	if summary := m.Summaries[direction]; summary != nil {
		return summary.Comparisons[y.Key]
	}
	return Comparison{}
}

// Runs lists every run of the study.
func (s *Study) Runs() (runs []*Run) {
	for _, d := range s.Datasets {
		for _, m := range d.Methods {
			runs = append(runs, m.Runs...)
		}
	}
	return runs
}

// Count is the number of runs in a state.
func (s *Study) Count(status string) int {
	return len(slices.DeleteFunc(s.Runs(), func(run *Run) bool { return run.Status != status }))
}
