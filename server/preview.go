package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"
)

const (
	pingInterval = 30 * time.Second
	closeTimeout = time.Second

	// maskBytesPerPixel leaves room for a float32 mask that does not compress.
	maskBytesPerPixel = 5
)

// job is one request of a preview, with all that answering it takes.
type job struct {
	id     uint32
	kind   string
	target target
	mask   []byte
	err    error // why the request is refused
}

// previewSocket is one page's connection. One goroutine reads requests, and
// one answers them and is the only writer.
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
		CheckOrigin: func(*http.Request) bool { return true }, // Access.guard has checked it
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
		return job{id: request.ID, err: err}
	}
	// The image is kept even if its request is refused or replaced: it is sent only once.
	if image, ok := request.part(partImage); ok {
		p.upload = &upload{image}
	}
	settings, err := p.server.resolve(request.settingsText)
	mask, _ := request.part(partMask)
	if err == nil {
		err = p.check(request)
	}
	return job{id: request.ID, kind: request.Type, target: target{p.upload, settings}, mask: mask, err: err}
}

func (p *previewSocket) check(request previewRequest) error {
	for _, part := range request.Parts {
		if part.Name != partImage && part.Name != partMask {
			return refuse(http.StatusBadRequest, "part %q is unknown; a request has the parts %s and %s", part.Name, partImage, partMask)
		}
	}
	_, hasMask := request.part(partMask)
	switch limits := p.server.config.Limits; {
	case request.Type != typePrepare && request.Type != typeRender:
		return refuse(http.StatusBadRequest, "type is %q; it must be %s or %s", request.Type, typePrepare, typeRender)
	case request.Type == typeRender && !hasMask:
		return refuse(http.StatusBadRequest, "a %s request needs the part %s", typeRender, partMask)
	case p.upload == nil:
		return refuse(http.StatusBadRequest, "this connection has no image yet; send one as the part %s", partImage)
	case int64(len(p.upload.data)) > limits.UploadBytes:
		return limits.uploadTooLarge()
	}
	return nil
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
			reply, err := renderer.run(next.ctx, next.job)
			if next.ctx.Err() != nil {
				continue // cancellation is not a failure
			}
			if err != nil {
				reply = previewReply{envelope: envelope{Type: typeError}, Problem: p.server.explain(err)}
			}
			reply.ID = next.id
			if p.write(reply) != nil {
				return
			}
		}
	}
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
