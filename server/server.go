// Package server is frost's HTTP API, its preview websocket and the host of the
// web app. docs/api.md describes the routes and the protocol.
package server

import (
	"context"
	_ "embed" // for openapi.json
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/sync/semaphore"

	"frost/engine"
	"frost/model"
	"frost/server/jobs"
)

const (
	apiPrefix = "/api/v1"

	headerTimeout   = 10 * time.Second
	transferTimeout = 5 * time.Minute // for one upload or one reply
	shutdownGrace   = 15 * time.Second

	contentPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

//go:embed openapi.json
var openAPI []byte

// Config is everything a Server works with.
type Config struct {
	Models  []*model.Model // the first is the default
	Backend engine.Backend
	Jobs    *jobs.Service
	Access  Access
	Limits  Limits
	App     fs.FS // the web app's files
	Log     *slog.Logger
}

// Server answers the API and serves the web app.
type Server struct {
	config  Config
	router  *echo.Echo
	catalog *catalog
	metrics *metrics.Set

	workers, requests, previews *semaphore.Weighted
	stopping                    chan struct{} // closed when the shutdown begins
}

// New checks the configuration and sets up the routes.
func New(config Config) (*Server, error) {
	catalog, err := newCatalog(config)
	if err != nil {
		return nil, err
	}
	assets, err := loadAssets(config.App)
	if err != nil {
		return nil, err
	}
	s := &Server{
		config:   config,
		router:   echo.New(),
		catalog:  catalog,
		metrics:  metrics.NewSet(),
		workers:  semaphore.NewWeighted(config.Limits.Workers),
		requests: semaphore.NewWeighted(config.Limits.Requests),
		previews: semaphore.NewWeighted(config.Limits.Previews),
		stopping: make(chan struct{}),
	}
	s.route(assets)
	return s, nil
}

func (s *Server) route(assets []*asset) {
	s.router.HTTPErrorHandler = s.writeProblem
	s.router.Use(
		s.observe,
		middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: withStack}),
		middleware.SecureWithConfig(middleware.SecureConfig{
			ContentTypeNosniff:    "nosniff",
			ContentSecurityPolicy: contentPolicy,
			ReferrerPolicy:        "same-origin",
		}),
		s.config.Access.guard,
	)
	api := s.router.Group(apiPrefix)
	api.GET("/health", s.health)
	api.GET("/openapi.json", func(c echo.Context) error { return c.JSONBlob(http.StatusOK, openAPI) })
	api.POST("/translate", s.translate, admit(s.requests, "translations waiting"))
	api.GET("/preview", s.preview, admit(s.previews, "previews open"))
	s.routeData(api)
	for _, asset := range assets {
		s.router.Match([]string{http.MethodGet, http.MethodHead}, asset.route, asset.serve)
	}
}

// Serve answers on listener until ctx ends. It then closes the previews and
// gives requests under way shutdownGrace to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.router,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelError),
	}
	server.RegisterOnShutdown(func() { close(s.stopping) })
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return s.shutDown(context.WithoutCancel(ctx), server)
	}
}

func (s *Server) shutDown(ctx context.Context, server *http.Server) error {
	grace, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	// Shutdown does not wait for websockets. They are gone when all their places are free.
	if errors.Join(server.Shutdown(grace), s.previews.Acquire(grace, s.config.Limits.Previews)) != nil {
		s.config.Log.Warn("cut off unfinished requests", "after", shutdownGrace)
	}
	// Close cancels what still runs, and that must let go of the back end before the caller closes it.
	return errors.Join(server.Close(), s.workers.Acquire(ctx, s.config.Limits.Workers))
}
