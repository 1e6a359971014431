package jobs

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
)

// Tail reads a training job's log as it grows, and gives each step once, even
// though a run that starts again from a checkpoint writes some steps anew.
type Tail struct {
	// Step is the last one given.
	Step int

	offset int64
	last   []byte // the line that ends at offset
}

// Read calls visit for each whole line of the log in folder whose step is new.
func (t *Tail) Read(folder string, visit func(step int, line []byte) error) error {
	file, err := os.Open(filepath.Join(folder, logName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	there := make([]byte, len(t.last))
	if _, err := file.ReadAt(there, t.offset-int64(len(there))); err != nil || !bytes.Equal(there, t.last) {
		t.offset, t.last = 0, nil // the log was cut back
	}
	for lines, previous := bufio.NewReader(io.NewSectionReader(file, t.offset, math.MaxInt64-t.offset)), stepOf(t.last); ; previous++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// A log that is cut back and refilled between two reads shows as a break in the count.
		if stepOf(line) != previous+1 {
			return nil
		}
		t.offset, t.last = t.offset+int64(len(line)), line
		if previous+1 > t.Step {
			t.Step = previous + 1
			if err := visit(t.Step, bytes.TrimSpace(line)); err != nil {
				return err
			}
		}
	}
}

// stepOf is 0 for a line that is not whole.
func stepOf(line []byte) int {
	var entry struct{ Step int }
	if json.Unmarshal(line, &entry) != nil {
		return 0
	}
	return entry.Step
}

// Curves sum up a run: the means of its log's numbers over equal stretches of steps, and its samples.
type Curves struct {
	// Step is the last that they include.
	Step    int      `json:"step"`
	Points  []Point  `json:"points"`
	Samples []Sample `json:"samples"`
}

// Point is the means of the steps after the previous Point's, up to its own "step".
type Point map[string]float64

// ReadCurves returns at most about the given number of points of a log that has about so many steps.
func ReadCurves(folder string, steps, points int) (Curves, error) {
	var (
		tail   Tail
		width  = max(1, (steps+points-1)/points)
		curves = Curves{Points: []Point{}, Samples: Samples(folder)}
		counts = map[string]float64{}
	)
	err := tail.Read(folder, func(step int, line []byte) error {
		if (step-1)%width == 0 {
			curves.Points = append(curves.Points, Point{})
			clear(counts)
		}
		var entry map[string]any
		err := json.Unmarshal(line, &entry)
		point := curves.Points[len(curves.Points)-1]
		for name, value := range entry {
			if number, ok := value.(float64); ok {
				counts[name]++
				point[name] += (number - point[name]) / counts[name]
			}
		}
		point["step"] = float64(step)
		return err
	})
	curves.Step = tail.Step
	return curves, err
}

// Sample is a grid of translations that training drew.
type Sample struct {
	Step int    `json:"step"`
	File string `json:"file"`
}

// Samples lists the samples in a job's folder, oldest first.
func Samples(folder string) []Sample {
	samples := []Sample{}
	names, _ := fs.Glob(os.DirFS(folder), "samples/step-*.jpg") // fails only on a malformed pattern
	for _, name := range names {
		sample := Sample{File: name}
		if _, err := fmt.Sscanf(path.Base(name), "step-%d", &sample.Step); err == nil {
			samples = append(samples, sample)
		}
	}
	return samples
}
