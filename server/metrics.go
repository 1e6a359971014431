package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/labstack/echo/v4"

	"frost/server/store"
)

// observe counts and times every request, and logs those that change something
// or fail. It goes by route: paths and queries hold users' names, and the token.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		started := time.Now()
		if err := next(c); err != nil {
			c.Error(err)
		}
		route, status, method := c.Path(), c.Response().Status, c.Request().Method
		s.metrics.GetOrCreateCounter(fmt.Sprintf(`frost_http_requests_total{route=%q,code="%d"}`, route, status)).Inc()
		s.metrics.GetOrCreatePrometheusHistogram(fmt.Sprintf(`frost_http_request_seconds{route=%q}`, route)).UpdateDuration(started)
		if method != http.MethodGet || status >= http.StatusBadRequest {
			s.config.Log.Info("request", "method", method, "route", route, "status", status, "ms", time.Since(started).Milliseconds())
		}
		return nil
	}
}

// writeMetrics speaks Prometheus's text format. The jobs are those of all workers.
func (s *Server) writeMetrics(c echo.Context) error {
	counts, err := s.config.Jobs.Store.CountJobs(c.Request().Context())
	out, up := c.Response(), uint64(0)
	out.Header().Set(echo.HeaderContentType, "text/plain; version=0.0.4; charset=utf-8")
	if err == nil {
		up = 1
		for _, status := range store.Statuses {
			metrics.WriteGaugeUint64(out, fmt.Sprintf(`frost_jobs{status=%q}`, status), uint64(counts[status]))
		}
	}
	metrics.WriteGaugeUint64(out, "frost_database_up", up)
	s.metrics.WritePrometheus(out)
	metrics.WriteProcessMetrics(out)
	return nil
}
