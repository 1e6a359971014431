package server

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"frost/server/jobs"
	"frost/server/store"
)

const eventInterval = 200 * time.Millisecond

var eventParameters = []string{"after"}

// eventStream is what one client has been told. It is all read from the
// database and the job's folder, so any server can tell of any worker's job.
type eventStream struct {
	server  *Server
	out     *bufio.Writer
	tail    jobs.Tail
	samples map[int]bool
	job     []byte
}

func (s *Server) jobEvents(c echo.Context, job store.Job) error {
	query, err := parseQuery(c.Request().URL.RawQuery, eventParameters)
	if err != nil {
		return err
	}
	after, err := wholeNumber("Last-Event-ID or after", cmp.Or(c.Request().Header.Get("Last-Event-ID"), query.Get("after")), 0)
	if err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "text/event-stream")
	header.Set(echo.HeaderCacheControl, "no-store")
	header.Set("X-Accel-Buffering", "no") // for nginx
	c.Response().WriteHeader(http.StatusOK)
	stream := &eventStream{server: s, out: bufio.NewWriter(c.Response()), tail: jobs.Tail{Step: after}, samples: map[int]bool{}}
	return stream.follow(c, job)
}

func (e *eventStream) follow(c echo.Context, job store.Job) error {
	ctx := c.Request().Context()
	pings := time.NewTicker(pingInterval)
	defer pings.Stop()
	for {
		err := cmp.Or(e.catchUp(job), e.out.Flush())
		if c.Response().Flush(); err != nil || job.Status.Ended() {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-e.server.stopping:
			return nil
		case <-pings.C:
			_, _ = e.out.WriteString(": ping\n\n") // the next Flush reports any error
		case <-time.After(eventInterval):
		}
		// The log goes on growing while the database is away.
		if now, err := e.server.config.Jobs.Job(ctx, job.ID); err == nil {
			job = now
		} else if errors.Is(err, store.ErrNotFound) {
			return nil
		}
	}
}

// catchUp sends the job after its files, which are at least as new: a client
// that is told of the end has had every step.
func (e *eventStream) catchUp(job store.Job) error {
	folder := e.server.config.Jobs.Folder(job.ID)
	err := e.tail.Read(folder, func(step int, line []byte) error {
		_, err := fmt.Fprintf(e.out, "id: %d\nevent: step\ndata: %s\n\n", step, line)
		return err
	})
	for _, sample := range jobs.Samples(folder) {
		if !e.samples[sample.Step] {
			e.samples[sample.Step] = true
			e.send("sample", marshal(sample))
		}
	}
	if text := marshal(e.server.describe(job)); !bytes.Equal(text, e.job) {
		e.job = text
		e.send("job", text)
	}
	if job.Status.Ended() && err == nil {
		e.send("end", marshal(map[string]store.Status{"status": job.Status}))
	}
	return err
}

func (e *eventStream) send(event string, data []byte) {
	_, _ = fmt.Fprintf(e.out, "event: %s\ndata: %s\n\n", event, data) // the next Flush reports any error
}

func marshal(value any) []byte {
	text, _ := json.Marshal(value) // these were read from JSON
	return text
}
