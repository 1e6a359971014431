package supervise

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

const (
	// ExitInterrupted is what shells report for a command ended by Ctrl-C.
	ExitInterrupted = 130
	// ErrorPrefix starts the line with which a command explains its failure.
	ErrorPrefix = "frost:"

	tailBytes = 64 << 10
)

// Child is a running command.
type Child struct {
	// Events is closed when the child's output ends. Wait comes after that.
	Events <-chan Event

	cmd    *exec.Cmd
	orders io.Writer
	stderr tail
	result json.RawMessage
}

// Start runs a frost command at a priority that is nice steps below the caller's.
func Start(program string, args []string, nice int) (*Child, error) {
	events := make(chan Event, 1024) // lets the child go on while the database is slow
	c := &Child{Events: events, cmd: exec.Command(program, append([]string{"--" + Flag, "--json"}, args...)...)}
	c.cmd.Stderr = &c.stderr
	output, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if c.orders, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := startNicely(c.cmd, nice); err != nil {
		return nil, err
	}
	go c.read(bufio.NewReader(output), events)
	return c, nil
}

func (c *Child) read(output *bufio.Reader, events chan<- Event) {
	defer close(events)
	for {
		text, err := output.ReadBytes('\n')
		if err != nil {
			return
		}
		var l line
		switch {
		case json.Unmarshal(text, &l) != nil: // NVIDIA's libraries print lines of their own
		case l.Event != nil:
			events <- *l.Event
		default:
			c.result = text
		}
	}
}

// Stop asks the child to save and exit.
func (c *Child) Stop() { c.order(orderStop) }

// Allow answers a check.
func (c *Child) Allow() { c.order(orderPublish) }

// Kill ends the child at once.
func (c *Child) Kill() { _ = c.cmd.Process.Kill() } // it may be gone already

func (c *Child) order(order string) { _, _ = fmt.Fprintln(c.orders, order) } // it may be gone already

// Ending sorts the ways in which a child can end.
type Ending int

// A child that has Failed said why; one that Crashed was killed or panicked.
const (
	Succeeded Ending = iota
	Interrupted
	Failed
	Crashed
)

// Outcome describes a child that has ended.
type Outcome struct {
	Ending Ending
	Result json.RawMessage // what it printed under --json
	Reason string
	Stderr string // the end of it
}

// Wait reaps the child.
func (c *Child) Wait() Outcome {
	err := c.cmd.Wait()
	outcome := Outcome{Result: c.result, Stderr: string(c.stderr)}
	_, reason, explained := strings.Cut("\n"+outcome.Stderr, "\n"+ErrorPrefix)
	switch code := c.cmd.ProcessState.ExitCode(); {
	case err == nil:
	case code == ExitInterrupted:
		outcome.Ending = Interrupted
	case code == 1 && explained:
		outcome.Ending, outcome.Reason = Failed, strings.Join(strings.Fields(reason), " ")
	default:
		outcome.Ending, outcome.Reason = Crashed, err.Error()
	}
	return outcome
}

// tail keeps the last bytes that were written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-tailBytes):]
	return len(data), nil
}
