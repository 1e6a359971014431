package eval

import (
	"encoding/json"
	"io"
	"strings"

	"frost/internal/atomicfile"
	"frost/model"
)

// FileName is the name of the metrics in a run folder.
const FileName = "metrics.json"

// Scores describe one set of translations. Lower is better, and nil is a score not taken.
type Scores struct {
	FID              *float64 `json:"fid,omitempty"`
	KID              *float64 `json:"kid,omitempty"`
	DINOStructMean   *float64 `json:"dino_struct_mean,omitempty"`
	DINOStructStd    *float64 `json:"dino_struct_std,omitempty"`
	FDDINOv2         *float64 `json:"fd_dinov2,omitempty"`
	KIDDINOv2        *float64 `json:"kid_dinov2,omitempty"`
	DINOv2StructMean *float64 `json:"dinov2_struct_mean,omitempty"`
	DINOv2StructStd  *float64 `json:"dinov2_struct_std,omitempty"`

	Real      int `json:"n_real"`
	Generated int `json:"n_generated"`
	// Files names the inputs, or the generated pictures if there are none, in the order of the lists below.
	Files                []string  `json:"files"`
	DINOStructPerImage   []float64 `json:"dino_struct_per_image,omitempty"`
	DINOv2StructPerImage []float64 `json:"dinov2_struct_per_image,omitempty"`

	// AlsoInTraining and RealAlsoInTraining name the inputs and the real pictures that a training folder has too.
	AlsoInTraining     []string `json:"also_in_training,omitempty"`
	RealAlsoInTraining []string `json:"real_also_in_training,omitempty"`
	// Skipped says why files were left out.
	Skipped []string `json:"skipped,omitempty"`
}

// ByName returns the scores that were taken, under their names in JSON. Nil has none.
func (s *Scores) ByName() map[string]float64 {
	if s == nil {
		return nil
	}
	taken := map[string]float64{}
	for name, score := range map[string]*float64{
		"fid": s.FID, "kid": s.KID, "dino_struct_mean": s.DINOStructMean,
		"fd_dinov2": s.FDDINOv2, "kid_dinov2": s.KIDDINOv2, "dinov2_struct_mean": s.DINOv2StructMean,
	} {
		if score != nil {
			taken[name] = *score
		}
	}
	return taken
}

// Network identifies the weights behind some scores.
type Network struct {
	Name         string `json:"name"`
	Architecture string `json:"architecture"`
	SHA256       string `json:"sha256"`
}

// Missing is a network that could not be fetched. Reason says how to supply it.
type Missing struct {
	Network string   `json:"network"`
	Scores  []string `json:"scores"`
	Reason  string   `json:"reason"`
}

func (m Missing) String() string { return "no " + strings.Join(m.Scores, " or ") + ": " + m.Reason }

// Provenance lists the networks that scored, and those that could not.
type Provenance struct {
	Networks []Network `json:"networks"`
	Missing  []Missing `json:"missing,omitempty"`
}

// Metrics is FROST's metrics.json, with more in it.
type Metrics struct {
	Dataset    string  `json:"dataset"`
	Method     string  `json:"method"`
	Seed       int     `json:"seed"`
	Checkpoint string  `json:"checkpoint"`
	Size       string  `json:"size"`
	A2B        *Scores `json:"a2b,omitempty"`
	B2A        *Scores `json:"b2a,omitempty"`
	Provenance
}

// Of returns a direction's scores, or nil if it has none.
func (m *Metrics) Of(direction model.Direction) *Scores { return *m.field(direction) }

func (m *Metrics) field(direction model.Direction) **Scores {
	if direction == model.B2A {
		return &m.B2A
	}
	return &m.A2B
}

// Write saves the metrics as JSON.
func (m *Metrics) Write(path string) error { return WriteJSON(path, m) }

// WriteJSON saves a value with FROST's indentation.
func WriteJSON(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// setRealism and setStructure file a network's scores under its own names.
func (s *Scores) setRealism(network string, frechet, kernel float64) {
	if network == Inception {
		s.FID, s.KID = &frechet, &kernel
	} else {
		s.FDDINOv2, s.KIDDINOv2 = &frechet, &kernel
	}
}

func (s *Scores) setStructure(network string, mean, deviation float64, each []float64) {
	if network == DINO {
		s.DINOStructMean, s.DINOStructStd, s.DINOStructPerImage = &mean, &deviation, each
	} else {
		s.DINOv2StructMean, s.DINOv2StructStd, s.DINOv2StructPerImage = &mean, &deviation, each
	}
}
