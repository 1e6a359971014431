package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"frost/internal/supervise"
)

const (
	redrawInterval  = 100 * time.Millisecond
	logLineInterval = 10 * time.Second
	barWidth        = 10
	// barColumns is the room that the bar, its percentage and its times take.
	barColumns = barWidth + len(" 100% || [1h23m45s:1h23m45s] ")
)

// progress shows on standard error how far a job has come: as a bar on a
// terminal, and elsewhere as an occasional plain line. It also tells the worker
// that runs the command, if one does. It is safe for concurrent use.
type progress struct {
	mutex    sync.Mutex
	out      io.Writer
	bar      *progressbar.ProgressBar // nil without a terminal
	terminal int
	worker   *supervise.Link
	label    string
	done     int
	total    int
	started  time.Time
	lastLine time.Time
}

func newProgress(cmd *cobra.Command, total int, label string) *progress {
	now := time.Now()
	p := &progress{out: cmd.ErrOrStderr(), label: label, total: total, started: now, lastLine: now, worker: supervise.From(cmd.Context())}
	if total > 0 {
		p.worker.Task(label, 0, total, 0)
	}
	if file, ok := p.out.(*os.File); ok && total > 0 && term.IsTerminal(int(file.Fd())) {
		p.terminal = int(file.Fd())
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(file),
			progressbar.OptionSetDescription(label),
			progressbar.OptionSetWidth(barWidth),
			progressbar.OptionThrottle(redrawInterval),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionClearOnFinish())
	}
	return p
}

// advance counts one more unit of work. The detail, if any, follows the label.
func (p *progress) advance(detail string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done++
	p.worker.Task(p.label, p.done, p.total, time.Since(p.started))
	title := strings.TrimSpace(p.label + " " + detail)
	if p.bar != nil {
		p.bar.Describe(p.fitted(title))
		_ = p.bar.Add(1) // a bar that cannot be drawn must not stop the work
	} else if time.Since(p.lastLine) >= logLineInterval {
		p.lastLine = time.Now()
		left := time.Since(p.started) / time.Duration(p.done) * time.Duration(p.total-p.done)
		_, _ = fmt.Fprintf(p.out, "%s %d/%d, %s left\n", title, p.done, p.total, left.Round(time.Second))
	}
}

// fitted adds the count to title if the terminal has room, and otherwise cuts
// title to fit, because a line that wraps cannot be redrawn.
func (p *progress) fitted(title string) string {
	counted := fmt.Sprintf("%s %d/%d", title, p.done, p.total)
	columns, _, err := term.GetSize(p.terminal)
	if err != nil || columns == 0 || len(counted)+barColumns <= columns {
		return counted
	}
	return fmt.Sprintf("%.*s", max(columns-barColumns, 0), title)
}

// say prints a message on a line of its own, above the bar.
func (p *progress) say(format string, args ...any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	message := fmt.Sprintf(format, args...)
	p.worker.Say(message)
	_, _ = fmt.Fprintln(p.out, message)
}

// finish removes the bar, whether or not the job reached its end.
func (p *progress) finish() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
