package server

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"frost/engine"
	"frost/engine/reference"
	"frost/masks"
	"frost/model"
	"frost/model/cyclegan"
	"frost/model/nn"
	"frost/photo"
	"frost/server/jobs"
)

var loopback = netip.MustParseAddr("127.0.0.1")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tinyModel(name string, directions ...model.Direction) *model.Model {
	generators := model.Generators{}
	for _, direction := range directions {
		generators[direction] = cyclegan.NewResNet(cyclegan.ResNetShape{Width: 2, Blocks: 1})
		nn.ParamsOf(name+direction.String(), generators[direction]).Init(1)
	}
	return model.New(model.Info{Name: name, Family: cyclegan.Family, DomainA: "day", DomainB: "night", Scale: 32}, generators)
}

// testPhoto is 60x40, which the tiny models see at 48x32.
func testPhoto() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 60, 40))
	for i := range 60 * 40 {
		x, y := i%60, i/60
		copy(img.Pix[4*i:], []byte{byte(4 * x), byte(200 * ((x/17 + y/13) % 2)), byte(x * y / 10), 255})
	}
	return img
}

func pngOf(img *image.NRGBA) []byte { return must(encode(img, photo.Encoding{})) }

// expectation is a translation of testPhoto made without the server.
type expectation struct {
	working, translated, result *image.NRGBA
}

func expect(t *testing.T, m *model.Model, options model.Options) expectation {
	translator := model.NewTranslator(m, reference.New())
	working := translator.Working(testPhoto(), options)
	return expectation{
		working:    working,
		translated: must(translator.Forward(t.Context(), working, options.Direction)),
		result:     must(translator.Translate(t.Context(), testPhoto(), options)),
	}
}

func (e expectation) mask(mode masks.Mode) *masks.Mask {
	return must(masks.Analyze(e.working, masks.DefaultParams())).Mask(mode)
}

func (e expectation) drift(t *testing.T, mode masks.Mode) (*masks.Mask, float64) {
	t.Helper()
	heat, score, err := masks.Drift(e.working, e.translated, e.mask(mode))
	if err != nil || score <= 0 {
		t.Fatalf("the test picture's drift is %v (%v)", score, err)
	}
	return heat, score
}

// watchedBackend calls onRun before each run of the network.
type watchedBackend struct {
	engine.Backend
	onRun func(ctx context.Context) error
}

type watchedProgram struct {
	engine.Program
	backend *watchedBackend
}

func (b *watchedBackend) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	program, err := b.Backend.Compile(graphs...)
	return watchedProgram{program, b}, err
}

func (p watchedProgram) Run(ctx context.Context, feed *engine.Feed) error {
	if err := p.backend.onRun(ctx); err != nil {
		return err
	}
	return p.Program.Run(ctx, feed)
}

// gate holds the network's runs until it is opened or they are cancelled.
type gate struct{ reached, open chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 8), make(chan struct{})} }

func (g gate) install(config *Config) {
	onRun(func(ctx context.Context) error {
		g.reached <- struct{}{}
		select {
		case <-g.open:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})(config)
}

func onRun(hook func(context.Context) error) func(*Config) {
	return func(config *Config) { config.Backend = &watchedBackend{Backend: reference.New(), onRun: hook} }
}

// running is a real server on a loopback port.
type running struct {
	*Server
	host string
	stop func() error
}

func start(t *testing.T, changes ...func(*Config)) running {
	t.Helper()
	config := Config{
		Models:  []*model.Model{tinyModel("tiny", model.A2B, model.B2A), tinyModel("back", model.B2A)},
		Backend: reference.New(),
		Access:  must(NewAccess(loopback, "localhost", "", nil)),
		Limits:  DefaultLimits(),
		App:     fstest.MapFS{},
		Log:     slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	for _, change := range changes {
		change(&config)
	}
	if config.Jobs == nil {
		config.Jobs = openJobs(t, config.Log)
	}
	server := must(New(config))
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx, listener) }()
	stop := sync.OnceValue(func() error { cancel(); return <-done })
	t.Cleanup(func() {
		if err := stop(); err != nil {
			t.Error(err)
		}
	})
	return running{server, listener.Addr().String(), stop}
}

func openJobs(t *testing.T, log *slog.Logger) *jobs.Service {
	service := must(jobs.Open(t.Context(), t.TempDir(), "", log))
	t.Cleanup(func() { must(0, service.Close()) })
	return service
}

type headers = map[string]string

type response struct {
	status int
	header http.Header
	body   []byte
}

// call sends a request whose line is like "GET /path".
func (r running) call(t *testing.T, line string, header headers, body io.Reader) response {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+r.host+path, body))
	for name, value := range header {
		request.Header.Set(name, value)
	}
	request.Host = header["Host"]
	reply := must((&http.Transport{DisableKeepAlives: true, DisableCompression: true}).RoundTrip(request)) //nolint:bodyclose // must hides the Close below
	defer reply.Body.Close()
	got := response{reply.StatusCode, reply.Header, must(io.ReadAll(reply.Body))}
	r.wantDocumented(t, request, got)
	return got
}

func (r running) translatePhoto(t *testing.T, query string) response {
	return r.call(t, "POST /api/v1/translate?"+query, nil, bytes.NewReader(pngOf(testPhoto())))
}

// want checks the status, and that the body, or a problem's detail, holds text.
func (r response) want(t *testing.T, status int, text string) {
	t.Helper()
	got := string(r.body)
	if r.status >= http.StatusBadRequest {
		var p problem
		if err := json.Unmarshal(r.body, &p); err != nil || r.header.Get("Content-Type") != problemType || p.Status != r.status || p.Title == "" {
			t.Fatalf("not a problem object: %s %s", r.header.Get("Content-Type"), r.body)
		}
		got = p.Detail
	}
	if r.status != status || !strings.Contains(got, text) {
		t.Fatalf("got %d %.300q, want %d with %q", r.status, got, status, text)
	}
}
