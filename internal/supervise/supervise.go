// Package supervise runs a frost command as the child of a worker. The child
// reports on standard output, one JSON object a line, and takes orders on
// standard input. It cannot outlive the worker, whose end closes that pipe.
package supervise

// Flag is the hidden flag that tells a command it has a supervisor.
const Flag = "supervised"

// The orders.
const (
	orderStop    = "stop"    // save and exit, as for Ctrl-C
	orderPublish = "publish" // the answer to a check
)

// line tells an event from the command's result, which shares standard output.
type line struct {
	Event *Event `json:"frost_event"`
}

// Event is one report of a child. One of its members is set.
type Event struct {
	Task     *Task     `json:"task,omitempty"`
	Training *Position `json:"training,omitempty"`
	Message  string    `json:"message,omitempty"`
	// Check asks for leave to publish a checkpoint. The child waits for Allow.
	Check bool `json:"check,omitempty"`
}

// Task is what a progress bar would show.
type Task struct {
	Label string `json:"label"`
	Position
}

// Position says how far some work has come.
type Position struct {
	Step int `json:"step"`
	// Steps is an estimate under a time budget.
	Steps       int     `json:"steps"`
	Fraction    float64 `json:"fraction"`
	SecondsLeft float64 `json:"seconds_left,omitempty"`
	Health      Health  `json:"health,omitzero"`
}

// Health says in plain words how training is going.
type Health struct {
	State   string `json:"state"`
	Message string `json:"message"`
}
