package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"frost/internal/atomicfile"
)

const (
	validationName = "validation.jsonl"
	bestName       = "best.safetensors"
)

// scoreFiles match what validation and frost eval write of a run's models.
var scoreFiles = []string{validationName, bestName, "metrics.json", "metrics-best.json", "metrics-step-*.json"}

// Validation is one line of validation.jsonl.
type Validation struct {
	Step   int    `json:"step"`
	Metric string `json:"metric"`
	// Score is the mean of the metric over the directions.
	Score float64 `json:"score"`
	// Best says that it was the lowest yet.
	Best bool               `json:"best"`
	A2B  map[string]float64 `json:"a2b,omitempty"`
	B2A  map[string]float64 `json:"b2a,omitempty"`
	// Basis changes with the pictures and settings, across which scores cannot be compared.
	Basis string `json:"basis"`
}

// BestPath is where the model with the best validation goes.
func (f *Folder) BestPath() string { return filepath.Join(f.dir, bestName) }

// Validations returns those up to a step, and removes the later ones from the file.
func (f *Folder) Validations(step int) (history []Validation, err error) {
	data, err := os.ReadFile(filepath.Join(f.dir, validationName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(data) {
		var v Validation
		if json.Unmarshal(line, &v) == nil && v.Step <= step {
			history = append(history, v)
		}
	}
	return history, f.WriteValidations(history)
}

// WriteValidations replaces validation.jsonl.
func (f *Folder) WriteValidations(history []Validation) error {
	return atomicfile.Write(filepath.Join(f.dir, validationName), func(w io.Writer) (err error) {
		for _, v := range history {
			err = errors.Join(err, json.NewEncoder(w).Encode(v))
		}
		return err
	})
}

// ForgetScores removes what frost eval wrote of the run's model, which is about to change.
func (f *Folder) ForgetScores() error { return f.removeMatching([]string{"metrics.json"}) }

// ForgetBestScores is ForgetScores for the best model.
func (f *Folder) ForgetBestScores() error { return f.removeMatching([]string{"metrics-best.json"}) }
