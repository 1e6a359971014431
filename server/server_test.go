package server

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gorilla/websocket"

	"frost/model"
)

func TestRoutes(t *testing.T) {
	server := start(t, func(c *Config) { c.Models = append(c.Models, tinyModel("tiny", model.A2B)) })
	for _, c := range []struct {
		line   string
		status int
		text   string
	}{
		{"GET /api/v1/health", 200, `"status":"ok","device":"cpu"`},
		{"GET /api/v1/models", 200, `{"name":"tiny","family":"cyclegan","domain_a":"day","domain_b":"night","scale":32,"directions":["a2b","b2a"],"prompted":false,"source":"server"}`},
		{"GET /api/v1/models", 200, `"name":"tiny-2"`},
		{"GET /", 200, "make build"},
		{"GET /api/v1/nothing", 404, "openapi.json"},
		{"GET /assets/../server.go", 404, "no route"},
		{"GET /api/v1/translate", 405, "method"},
		{"GET /api/v1/preview", 400, "websocket"},
	} {
		t.Run(c.line, func(t *testing.T) { server.call(t, c.line, nil, nil).want(t, c.status, c.text) })
	}
}

func TestNewNeedsAModel(t *testing.T) {
	if _, err := New(Config{}); err == nil || !strings.Contains(err.Error(), "-m") {
		t.Errorf("got %v", err)
	}
}

func TestAssetsAreCompressed(t *testing.T) {
	module := bytes.Repeat([]byte("module"), 1000)
	server := start(t, func(c *Config) {
		c.App = fstest.MapFS{"index.html": {Data: []byte("the app")}, "assets/masks-1.wasm": {Data: module}}
	})
	page := server.call(t, "GET /", nil, nil)
	page.want(t, 200, "the app")
	if page.header.Get("Cache-Control") != "no-cache" || page.header.Get("Content-Security-Policy") == "" {
		t.Errorf("the page's headers are %v", page.header)
	}
	server.call(t, "GET /assets/masks-1.wasm", nil, nil).want(t, 200, string(module))
	packed := server.call(t, "GET /assets/masks-1.wasm", headers{"Accept-Encoding": "gzip, br"}, nil)
	if packed.header.Get("Content-Encoding") != "gzip" || packed.header.Get("Content-Type") != "application/wasm" {
		t.Fatalf("the module's headers are %v", packed.header)
	}
	if !bytes.Equal(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed.body))))), module) {
		t.Error("the module does not unpack to itself")
	}
}

func decodeJSON[T any](t *testing.T, r response) (value T) {
	t.Helper()
	if err := json.Unmarshal(r.body, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestShutdownClosesPreviewsAndFinishesRequests(t *testing.T) {
	gate := newGate()
	server := start(t, gate.install)
	page := server.dial(t)
	reply, stopped := make(chan response), make(chan error)
	go func() { reply <- server.translatePhoto(t, "") }()
	<-gate.reached
	go func() { stopped <- server.stop() }()
	if _, _, err := page.conn.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Errorf("the preview ended with %v", err)
	}
	close(gate.open)
	(<-reply).want(t, 200, "PNG")
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
