package server

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"
)

// Limits bound the memory and the work that clients can ask for.
type Limits struct {
	UploadBytes   int64 `json:"upload_bytes"`   // of one image file
	WorkingPixels int   `json:"working_pixels"` // that a network sees in a preview
	TiledPixels   int   `json:"tiled_pixels"`   // and in a translation
	Workers       int64 `json:"workers"`        // pictures decoded or translated at once
	Requests      int64 `json:"requests"`       // translations uploading, waiting or running
	Previews      int64 `json:"previews"`       // open websockets

	DatasetBytes int64 `json:"dataset_bytes"` // of one data set, as sent and as unpacked
	DatasetFiles int   `json:"dataset_files"`
	ModelBytes   int64 `json:"model_bytes"`
	Uploads      int64 `json:"uploads"` // of data sets and models, at once
	QueuedJobs   int   `json:"queued_jobs"`
	Streams      int64 `json:"streams"` // of events, open
	Calls        int64 `json:"calls"`   // to the other routes of the data folder, at once
}

// DefaultLimits take a 100-megapixel JPEG, preview 1920x1080 at its native size, and translate 16 megapixels so.
func DefaultLimits() Limits {
	return Limits{
		UploadBytes: 128 << 20, WorkingPixels: 1 << 21, TiledPixels: 1 << 24, Workers: 2, Requests: 16, Previews: 16,
		DatasetBytes: 20e9, DatasetFiles: 200_000, ModelBytes: 2 << 30, Uploads: 2, QueuedJobs: 1000, Streams: 64, Calls: 128,
	}
}

func (l Limits) uploadTooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "the upload is larger than %d bytes; save it as a JPEG or make it smaller", l.UploadBytes)
}

// admit refuses a request at once when all the places are taken.
func admit(places *semaphore.Weighted, what string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if !places.TryAcquire(1) {
				return refuse(http.StatusServiceUnavailable, "the server has too many %s; try again shortly", what)
			}
			defer places.Release(1)
			return next(c)
		}
	}
}

// work runs task once a worker is free.
func (s *Server) work(ctx context.Context, task func() error) error {
	if err := s.workers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.workers.Release(1)
	return task()
}
