package hub

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	redrawInterval  = 100 * time.Millisecond
	logLineInterval = 10 * time.Second
)

// Progress hears how downloads go.
type Progress interface {
	Say(message string)
	// Transferred gives the bytes of a file that are on disk. The total is -1 if unknown.
	Transferred(name string, done, total int64)
	// Done ends a run of Transferred calls, whether or not the file is whole.
	Done()
}

type progressKey struct{}

// WithProgress sends the reports of downloads under ctx to p, in place of standard error.
func WithProgress(ctx context.Context, p Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

var standardError = PrintTo(os.Stderr)

func progressOf(ctx context.Context) Progress {
	if p, ok := ctx.Value(progressKey{}).(Progress); ok {
		return p
	}
	return standardError
}

// PrintTo returns a Progress that draws a bar on a terminal, and elsewhere prints an occasional line.
func PrintTo(out io.Writer) Progress {
	file, ok := out.(*os.File)
	return &printer{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

type printer struct {
	mutex    sync.Mutex
	out      io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	held     int64
	lastLine time.Time
}

func (p *printer) Say(message string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lastLine = time.Now()
	_, _ = fmt.Fprintln(p.out, message)
}

func (p *printer) Transferred(name string, done, total int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.terminal && p.bar == nil && done != total {
		p.held = done // the bar shows what is left, so that its speed is true after a resume
		p.bar = progressbar.NewOptions64(max(total-done, -1), progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(fmt.Sprintf("%.20s", name)), progressbar.OptionSetWidth(10),
			progressbar.OptionShowBytes(true), progressbar.OptionThrottle(redrawInterval), progressbar.OptionClearOnFinish())
	}
	if p.bar != nil {
		_ = p.bar.Set64(done - p.held) // a bar that cannot be drawn must not stop the download
	} else if !p.terminal && time.Since(p.lastLine) >= logLineInterval {
		p.lastLine = time.Now()
		_, _ = fmt.Fprintf(p.out, "%s: %s of %s\n", name, Size(done), sizeOrUnknown(total))
	}
}

func (p *printer) Done() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

// meter reports the bytes that are written to it.
type meter struct {
	progress    Progress
	name        string
	done, total int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	m.progress.Transferred(m.name, m.done, m.total)
	return len(p), nil
}

// Size spells a number of bytes for people.
func Size(bytes int64) string {
	switch {
	case bytes >= 1e9:
		return fmt.Sprintf("%.2f GB", float64(bytes)/1e9)
	case bytes >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	case bytes >= 1e3:
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

func sizeOrUnknown(bytes int64) string {
	if bytes <= 0 {
		return "an unknown size"
	}
	return Size(bytes)
}
