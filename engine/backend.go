package engine

import (
	"context"
	"errors"
	"fmt"
)

// ErrMemory is wrapped by Compile when a program cannot fit on the device.
var ErrMemory = errors.New("not enough memory")

// Backend runs graphs on one device. It is safe for concurrent use.
type Backend interface {
	// Describe names the device and the arithmetic in use.
	Describe() Description
	// Compile makes one program that runs the graphs in order. What it cannot
	// run fails here, never in Run.
	Compile(graphs ...*Graph) (Program, error)
	// Fetch brings the variables' Data up to date with what programs have written.
	Fetch(variables ...*Variable) error
	// Exact returns the same device computing in strict float32, for networks that
	// measure. It lives as long as this back end; closing it does nothing.
	Exact() Backend
	Close() error
}

// Tuned is a Backend that picks algorithms by timing them, which changes its
// rounding. A checkpoint keeps the picks, so that a resumed run repeats them.
type Tuned interface {
	// Choices returns the picks that compiled programs use.
	Choices() string
	// Adopt applies earlier Choices to programs compiled from now on, and reports
	// whether they are for this hardware and these libraries.
	Adopt(choices string) bool
}

// Description says where and how a back end computes.
type Description struct {
	Device    string `json:"device"`    // "cpu" or "cuda:N"
	Detail    string `json:"detail"`    // such as "avx512 × 8"
	Precision string `json:"precision"` // "fp32", "bf16" or "int16"
}

func (d Description) String() string {
	return fmt.Sprintf("%s (%s, %s)", d.Device, d.Detail, d.Precision)
}

// Program is a compiled list of graphs. It is safe for concurrent use with
// different feeds; the runs take turns.
type Program interface {
	// Run reads the feed's inputs and writes its outputs. A cancelled run may
	// have applied some of its updates.
	Run(ctx context.Context, feed *Feed) error
	// Preload starts moving the inputs of the next Run to the device, and may be
	// called during the one before. The inputs must not change until that Run.
	Preload(feed *Feed)
	// Bytes is the working memory of a run, without the variables.
	Bytes() int
	// TotalBytes adds the variables, in the forms that the back end keeps.
	TotalBytes() int
	Close() error
}

// Feed holds the host's side of one run: a buffer for each input and output.
type Feed struct {
	buffers map[*Value][]float32
}

// NewFeed returns zeroed buffers for the graphs, whose outputs are all marked.
func NewFeed(graphs ...*Graph) *Feed {
	feed := &Feed{buffers: map[*Value][]float32{}}
	for _, g := range graphs {
		for _, v := range g.values {
			if _, ok := v.Op.(Input); ok {
				feed.buffers[v] = make([]float32, v.Shape.Len())
			}
		}
		for _, v := range g.outputs {
			feed.buffers[v] = make([]float32, v.Shape.Len())
		}
	}
	return feed
}

// Of returns the buffer of an input or an output.
func (f *Feed) Of(v *Value) []float32 {
	buffer, ok := f.buffers[v]
	if !ok {
		panic(fmt.Sprintf("engine: %v is neither an input nor an output", v))
	}
	return buffer
}
