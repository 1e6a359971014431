package main

import (
	"errors"

	"github.com/spf13/cobra"

	"frost/internal/supervise"
	"frost/train"
)

// withTasks gives a long command its back end and its progress bars, says the
// notes, and runs it. A worker that started the command follows it and guards its checkpoints.
func (g *globalFlags) withTasks(cmd *cobra.Command, notes []string, run func(train.Options) error) error {
	backend, err := g.openBackend()
	if err != nil {
		return err
	}
	bars, worker := newTaskBars(cmd), supervise.From(cmd.Context())
	for _, note := range notes {
		bars.Say(note)
	}
	err = run(train.Options{
		Backend: backend, Progress: bars, AutoDevice: g.device == "auto", Guard: worker.Guard,
		Observe: func(s train.Status) {
			worker.Training(supervise.Position{Step: s.Step, Steps: s.Steps, Fraction: s.Fraction, SecondsLeft: s.SecondsLeft, Health: supervise.Health(s.Health)})
		},
	})
	bars.bar.finish()
	return errors.Join(err, backend.Close())
}

// taskBars shows a command's tasks, one bar after another.
type taskBars struct {
	cmd *cobra.Command
	bar *progress
}

func newTaskBars(cmd *cobra.Command) *taskBars { return &taskBars{cmd, newProgress(cmd, 0, "")} }

func (t *taskBars) Begin(label string, total int) {
	t.bar.finish()
	t.bar = newProgress(t.cmd, total, label)
}

func (t *taskBars) Advance(detail string) { t.bar.advance(detail) }
func (t *taskBars) Say(message string)    { t.bar.say("%s", message) }
