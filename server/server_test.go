package server

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"slices"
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
		{"GET /api/v1/models", 200, `{"name":"tiny","family":"cyclegan","domain_a":"day","domain_b":"night","scale":32,"directions":["a2b","b2a"],"prompted":false}`},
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

func wantSameNames(t *testing.T, what string, documented, actual []string) {
	t.Helper()
	documented, actual = slices.Sorted(slices.Values(documented)), slices.Sorted(slices.Values(actual))
	if !slices.Equal(documented, actual) {
		t.Errorf("openapi.json has the %s %v, but the server has %v", what, documented, actual)
	}
}

type apiDocument struct {
	Paths      map[string]map[string]struct{ Parameters []struct{ Name string } }
	Components struct {
		Schemas map[string]struct{ Required []string }
	}
}

func TestOpenAPIMatchesTheRouter(t *testing.T) {
	server := start(t)
	document := decodeJSON[apiDocument](t, server.call(t, "GET /api/v1/openapi.json", nil, nil))
	var documented, routed, parameters []string
	for path, methods := range document.Paths {
		for method := range methods {
			documented = append(documented, strings.ToUpper(method)+" "+apiPrefix+path)
		}
	}
	for _, route := range server.router.Routes() {
		if strings.HasPrefix(route.Path, apiPrefix) {
			routed = append(routed, route.Method+" "+route.Path)
		}
	}
	for _, parameter := range document.Paths["/translate"]["post"].Parameters {
		parameters = append(parameters, parameter.Name)
	}
	wantSameNames(t, "routes", documented, routed)
	wantSameNames(t, "parameters", parameters, translateParameters)
}

func TestOpenAPIMatchesTheReplies(t *testing.T) {
	type object = map[string]any
	server := start(t)
	get := func(path string) response { return server.call(t, "GET "+apiPrefix+path, nil, nil) }
	schemas := decodeJSON[apiDocument](t, get("/openapi.json")).Components.Schemas
	for name, reply := range map[string]object{
		"Health":  decodeJSON[object](t, get("/health")),
		"Limits":  decodeJSON[struct{ Limits object }](t, get("/health")).Limits,
		"Model":   decodeJSON[struct{ Models []object }](t, get("/models")).Models[0],
		"Problem": decodeJSON[object](t, get("/nothing")),
	} {
		wantSameNames(t, name+" members", schemas[name].Required, slices.Collect(maps.Keys(reply)))
	}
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
