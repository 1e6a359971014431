package supervise

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"
)

// Link is a child's line to its supervisor. A nil Link stands for none, and does nothing.
type Link struct {
	mutex   sync.Mutex
	out     *json.Encoder
	allowed chan struct{}
}

type linkKey struct{}

// Attach returns a context that carries the link, and that ends when the supervisor says stop.
func Attach(ctx context.Context, orders io.Reader, events io.Writer) context.Context {
	link := &Link{out: json.NewEncoder(events), allowed: make(chan struct{}, 1)}
	ctx, stop := context.WithCancel(context.WithValue(ctx, linkKey{}, link))
	go link.obey(orders, stop)
	return ctx
}

// From returns the link that ctx carries, or nil.
func From(ctx context.Context) *Link {
	link, _ := ctx.Value(linkKey{}).(*Link)
	return link
}

func (l *Link) obey(orders io.Reader, stop func()) {
	for lines := bufio.NewScanner(orders); lines.Scan(); {
		switch lines.Text() {
		case orderStop:
			stop()
		case orderPublish:
			l.allowed <- struct{}{}
		}
	}
	// Without a supervisor there is no lease, so nothing more may be saved.
	os.Exit(1)
}

func (l *Link) send(event Event) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_ = l.out.Encode(line{&event}) // a broken pipe ends the process anyway
}

// Task reports that done of total units have taken the time elapsed.
func (l *Link) Task(label string, done, total int, elapsed time.Duration) {
	position := Position{Step: done, Steps: total}
	if done > 0 && total > 0 {
		position.Fraction = float64(done) / float64(total)
		position.SecondsLeft = elapsed.Seconds() * float64(total-done) / float64(done)
	}
	l.send(Event{Task: &Task{label, position}})
}

// Training reports a training step.
func (l *Link) Training(position Position) { l.send(Event{Training: &position}) }

// Say passes on a message for the user.
func (l *Link) Say(message string) { l.send(Event{Message: message}) }

// Guard returns once the supervisor has confirmed its lease. A supervisor that
// has lost it kills the process instead.
func (l *Link) Guard() error {
	if l != nil {
		l.send(Event{Check: true})
		<-l.allowed
	}
	return nil
}
