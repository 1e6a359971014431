package server

import (
	"context"
	"errors"
	"net/http"
	"syscall"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"frost/internal/archive"
	"frost/server/datasets"
	"frost/server/jobs"
	"frost/server/store"
)

// routeData adds the routes that use the data folder.
func (s *Server) routeData(api *echo.Group) {
	places := func(count int64, what string) []echo.MiddlewareFunc {
		return []echo.MiddlewareFunc{admit(semaphore.NewWeighted(count), what), paced}
	}
	limits := s.config.Limits
	call, upload, stream := places(limits.Calls, "requests under way"), places(limits.Uploads, "uploads under way"), places(limits.Streams, "event streams open")

	api.GET("/metrics", s.writeMetrics)
	api.GET("/models", s.listModels, call...)
	api.POST("/models", s.uploadModel, upload...)
	api.GET("/models/:name", s.downloadModel, call...)
	api.DELETE("/models/:name", s.deleteModel, call...)

	api.POST("/datasets", s.uploadDataset, upload...)
	api.GET("/datasets", s.listDatasets, call...)
	api.GET("/datasets/:id", s.getDataset, call...)
	api.DELETE("/datasets/:id", s.deleteDataset, call...)

	api.POST("/jobs", s.submitJob, call...)
	api.GET("/jobs", s.listJobs, call...)
	api.GET("/jobs.csv", s.listJobsAsCSV, call...)
	api.GET("/jobs/:id", s.withJob(s.getJob), call...)
	api.DELETE("/jobs/:id", s.deleteJob, call...)
	api.POST("/jobs/:id/cancel", s.cancelJob, call...)
	api.POST("/jobs/:id/resume", s.resumeJob, call...)
	api.GET("/jobs/:id/events", s.withJob(s.jobEvents), stream...)
	api.GET("/jobs/:id/curves", s.withJob(s.jobCurves), call...)
	api.GET("/jobs/:id/model", s.withJob(s.jobModel), call...)
	api.GET("/jobs/:id/results", s.withJob(s.jobResults), call...)
	api.GET("/jobs/:id/files/*", s.withJob(s.jobFile), call...)
}

// refusals are the errors of the data folder whose own words a client may read.
var refusals = []struct {
	cause  error
	status int
}{
	{jobs.ErrInvalid, http.StatusBadRequest},
	{store.ErrNotFound, http.StatusNotFound},
	{store.ErrNoDataset, http.StatusConflict},
	{jobs.ErrConflict, http.StatusConflict},
	{archive.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{archive.ErrInvalid, http.StatusUnprocessableEntity},
	{datasets.ErrInvalid, http.StatusUnprocessableEntity},
	{jobs.ErrKeyReused, http.StatusUnprocessableEntity},
	{jobs.ErrQueueFull, http.StatusTooManyRequests},
}

// explainData is explain for those errors. It returns nil for any other.
func (s *Server) explainData(err error) *problem {
	for _, refusal := range refusals {
		if errors.Is(err, refusal.cause) {
			return refuse(refusal.status, "%v", err)
		}
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, store.ErrDiskFull):
		return refuse(http.StatusInsufficientStorage, "the server's disk is full; delete some jobs or data sets")
	case errors.Is(err, store.ErrUnavailable) && !errors.Is(err, context.Canceled):
		s.config.Log.Error("request failed", "error", err)
		return refuse(http.StatusServiceUnavailable, "the server cannot reach its database; try again shortly")
	}
	return nil
}
