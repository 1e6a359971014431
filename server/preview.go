package server

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"frost/engine"
)

const (
	pingInterval     = 30 * time.Second
	progressInterval = 250 * time.Millisecond
	closeTimeout     = time.Second

	// writeBytes is the size of a reply's fragments. A browser pays for each one.
	writeBytes = 256 << 10

	// maskBytesPerPixel leaves room for a float32 mask and two grey layers that do not compress.
	maskBytesPerPixel = 7
)

// job is one request of a preview, with all that answering it takes.
type job struct {
	previewRequest
	target target
	err    error // why the request is refused
}

// previewSocket is one page's connection. One goroutine reads requests, and
// one answers them and decides who writes.
type previewSocket struct {
	server  *Server
	conn    *websocket.Conn
	pending chan pendingJob // the newest request that has not started

	upload *upload // the reader's: the last image received
}

type pendingJob struct {
	job
	ctx context.Context
}

func (s *Server) preview(c echo.Context) error {
	upgrader := websocket.Upgrader{
		WriteBufferSize: writeBytes,
		CheckOrigin:     func(*http.Request) bool { return true }, // Access.guard has checked it
		Error: func(_ http.ResponseWriter, _ *http.Request, status int, reason error) {
			c.Error(refuse(status, "%v", reason))
		},
	}
	conn, err := upgrader.Upgrade(c.Response(), c.Request(), nil)
	if err != nil {
		return nil //nolint:nilerr // the upgrader has answered
	}
	defer conn.Close()
	limits := s.config.Limits
	conn.SetReadLimit(prefixBytes + maxHeaderBytes + limits.UploadBytes + maskBytesPerPixel*int64(limits.WorkingPixels))

	socket := &previewSocket{server: s, conn: conn, pending: make(chan pendingJob, 1)}
	ctx, end := context.WithCancel(c.Request().Context())
	defer end()
	go func() { defer end(); socket.read(ctx) }()
	go func() { defer end(); socket.keepAlive(ctx) }()
	socket.answer(ctx)
	return nil
}

// read queues requests until the connection ends. A request replaces the one
// that waits. It cancels the one that runs too, unless both need the same
// translation: a stream of masks must not keep restarting the network.
func (p *previewSocket) read(ctx context.Context) {
	var (
		current target
		work    context.Context
		cancel  = func() {}
	)
	p.conn.SetPongHandler(func(string) error { return p.extendDeadline() })
	for p.extendDeadline() == nil {
		_, data, err := p.conn.ReadMessage()
		if err != nil {
			break
		}
		next := p.parse(data)
		if work == nil || next.target != current {
			cancel()
			current = next.target
			work, cancel = context.WithCancel(ctx)
		}
		select {
		case <-p.pending:
		default:
		}
		p.pending <- pendingJob{next, work}
	}
	cancel()
}

func (p *previewSocket) extendDeadline() error {
	return p.conn.SetReadDeadline(time.Now().Add(transferTimeout))
}

func (p *previewSocket) parse(data []byte) job {
	var request previewRequest
	if err := decodeMessage(data, &request, &request.envelope); err != nil {
		return job{previewRequest: request, err: err}
	}
	// The image is kept even if its request is refused or replaced: it is sent only once.
	if image, ok := request.files()[partImage]; ok {
		p.upload = &upload{image}
	}
	if request.Type == typeCancel {
		return job{previewRequest: request} // it has no target, so it ends whatever runs
	}
	settings, err := p.server.resolve(request.settingsText)
	return job{request, target{p.upload, settings}, cmp.Or(err, p.check(request))}
}

var requestParts = []string{partImage, partMask, partEdits, partProtect}

func (p *previewSocket) check(request previewRequest) error {
	for _, part := range request.Parts {
		if !slices.Contains(requestParts, part.Name) {
			return refuse(http.StatusBadRequest, "part %q is unknown; a request has the parts %s", part.Name, strings.Join(requestParts, ", "))
		}
	}
	_, hasMask := request.files()[partMask]
	switch limits := p.server.config.Limits; {
	case request.Type != typePrepare && request.Type != typeRender:
		return refuse(http.StatusBadRequest, "type is %q; it must be %s, %s or %s", request.Type, typePrepare, typeRender, typeCancel)
	case request.Type == typeRender && !hasMask:
		return refuse(http.StatusBadRequest, "a %s request needs the part %s", typeRender, partMask)
	case p.upload == nil:
		return refuse(http.StatusBadRequest, "this connection has no image yet; send one as the part %s", partImage)
	case int64(len(p.upload.data)) > limits.UploadBytes:
		return limits.uploadTooLarge()
	}
	return request.View.check()
}

// keepAlive pings, which holds proxies open and finds dead peers, and says
// goodbye when the server stops.
func (p *previewSocket) keepAlive(ctx context.Context) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			// If this fails, no pong comes and the read deadline ends the connection.
			_ = p.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(closeTimeout))
		case <-p.server.stopping:
			goodbye := websocket.FormatCloseMessage(websocket.CloseGoingAway, "the server is stopping")
			_ = errors.Join(p.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(closeTimeout)), p.conn.Close())
			return
		}
	}
}

func (p *previewSocket) answer(ctx context.Context) {
	renderer := &renderer{server: p.server}
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-p.pending:
			if next.Type == typeCancel && next.err == nil {
				continue
			}
			reply, err := p.runWithProgress(renderer, next)
			if next.ctx.Err() != nil {
				continue // cancellation is not a failure
			}
			if err != nil {
				reply = previewReply{envelope: envelope{Type: typeError}, Problem: p.server.explain(err)}
			}
			reply.ID = next.ID
			if p.write(reply) != nil {
				return
			}
		}
	}
}

// runWithProgress tells the client now and then how far a slow job has come.
// Another goroutine writes that, since the network must not wait for a client.
func (p *previewSocket) runWithProgress(renderer *renderer, next pendingJob) (previewReply, error) {
	var (
		done     atomic.Uint64
		reporter sync.WaitGroup
		finished = make(chan struct{})
	)
	defer reporter.Wait()
	defer close(finished)
	reporter.Go(func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-finished:
				return
			case <-ticks:
				// If this fails, so will the reply.
				_ = p.write(previewReply{envelope: envelope{ID: next.ID, Type: typeProgress}, Done: math.Float64frombits(done.Load())})
			}
		}
	})
	return renderer.run(engine.WithProgress(next.ctx, func(share float64) { done.Store(math.Float64bits(share)) }), next.job)
}

func (p *previewSocket) write(reply previewReply) error {
	if err := p.conn.SetWriteDeadline(time.Now().Add(transferTimeout)); err != nil {
		return err
	}
	writer, err := p.conn.NextWriter(websocket.BinaryMessage)
	if err != nil {
		return err
	}
	return errors.Join(encodeMessage(writer, reply, reply.Parts), writer.Close())
}
