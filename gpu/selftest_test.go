//go:build gpu

package gpu

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"frost/engine"
	"frost/engine/enginetest"
	"frost/engine/reference"
)

// oneStep is a back end whose programs run once and then stand still, as if
// their optimiser did nothing.
type oneStep struct{ engine.Backend }

type oneStepProgram struct {
	engine.Program
	ran bool
}

func (b oneStep) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	program, err := b.Backend.Compile(graphs...)
	return &oneStepProgram{Program: program}, err
}

func (p *oneStepProgram) Run(ctx context.Context, feed *engine.Feed) error {
	if p.ran {
		return nil
	}
	p.ran = true
	return p.Program.Run(ctx, feed)
}

func TestSelfTest(t *testing.T) {
	device, err := Find(0)
	enginetest.Must(t, err)
	for _, bf16 := range []bool{false, true} {
		options := Options{BF16: bf16, Cache: cmp.Or(os.Getenv("FROST_TEST_CACHE"), t.TempDir())}
		device.UUID = t.TempDir() // so that no earlier pass is remembered
		err := SelfTest(device, options, func() (engine.Backend, error) { return oneStep{reference.New()}, nil })
		if err == nil || !strings.Contains(err.Error(), "failed the self-test") {
			t.Errorf("against other results, got %v", err)
		}
		enginetest.Must(t, SelfTest(device, options, func() (engine.Backend, error) { return reference.New(), nil }))
		enginetest.Must(t, SelfTest(device, options, func() (engine.Backend, error) { return nil, errors.New("the pass was not remembered") }))
	}
}
