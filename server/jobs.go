package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"frost/model"
	"frost/server/jobs"
	"frost/server/store"
)

const (
	idempotencyHeader = "Idempotency-Key"
	maxKeyBytes       = 255
	maxJSONBytes      = 64 << 10
)

var jobListParameters = append([]string{"kind", "status", "model"}, pageParameters...)

// jobReply is a job as the API shows it.
type jobReply struct {
	store.Job
	// TrainedModel names its newest model, once it has saved one.
	TrainedModel string `json:"trained_model,omitempty"`
}

func (s *Server) describe(job store.Job) jobReply {
	reply := jobReply{Job: job}
	path, _ := s.config.Jobs.ModelPath(job.ID)
	if _, err := os.Stat(path); err == nil {
		reply.TrainedModel = jobs.Slug(job)
	}
	return reply
}

// readJSON takes an empty body for an empty object, and refuses an unknown member.
func readJSON(c echo.Context, value any) error {
	if err := limitBody(c, maxJSONBytes); err != nil {
		return err
	}
	text, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return uploadFailure(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refuse(http.StatusBadRequest, "the body has a JSON %s at %q, where openapi.json gives another type", wrong.Value, wrong.Field)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return refuse(http.StatusBadRequest, "the body is not the JSON object that this route takes: %s", strings.TrimPrefix(err.Error(), "json: "))
	} else if decoder.More() {
		return refuse(http.StatusBadRequest, "the body goes on after its JSON object; send one")
	}
	return nil
}

func (s *Server) submitJob(c echo.Context) error {
	submission := jobs.Submission{Key: c.Request().Header.Get(idempotencyHeader), MaxQueued: s.config.Limits.QueuedJobs}
	if len(submission.Key) > maxKeyBytes || strings.ContainsFunc(submission.Key, func(r rune) bool { return r > '~' }) {
		return refuse(http.StatusBadRequest, "%s must be at most %d ASCII characters", idempotencyHeader, maxKeyBytes)
	}
	if err := readJSON(c, &submission.Request); err != nil {
		return err
	}
	submission.OpenModel = func(settings map[string]string) (jobs.Input, error) { return s.openInput(submission.Request, settings) }
	job, fresh, err := s.config.Jobs.Submit(c.Request().Context(), submission)
	switch {
	case err != nil:
		return err
	case fresh:
		return created(c, "/jobs/"+job.ID, s.describe(job))
	}
	return c.JSON(http.StatusOK, s.describe(job))
}

// openInput fills in the settings that follow from the job's model.
func (s *Server) openInput(request jobs.Request, settings map[string]string) (jobs.Input, error) {
	entry, err := s.catalog.find(request.Model)
	if err != nil {
		return jobs.Input{}, err
	}
	input := jobs.Input{Family: entry.Family, Save: entry.save}
	if request.Kind == store.Translate || request.Kind == store.Eval {
		return input, s.checkTranslation(entry, settings)
	}
	if width, blocks := entry.model.GeneratorSize(); width > 0 {
		settings["generator_width"] = cmp.Or(settings["generator_width"], strconv.Itoa(width))
		settings["generator_blocks"] = cmp.Or(settings["generator_blocks"], strconv.Itoa(blocks))
	}
	return input, nil
}

// checkTranslation checks a job's settings as POST /translate would.
func (s *Server) checkTranslation(entry catalogEntry, settings map[string]string) error {
	query := url.Values{"model": {entry.Name}}
	for key, value := range settings {
		if slices.Contains(translateParameters, key) && key != "model" {
			query.Set(key, value)
		}
	}
	if _, err := s.parseTranslateQuery(query.Encode()); err != nil {
		return err
	}
	if !slices.Contains(entry.Directions, model.A2B) {
		settings["direction"] = model.B2A.String()
	}
	return nil
}

func (s *Server) findJobs(c echo.Context) ([]store.Job, *string, error) {
	query, err := parseQuery(c.Request().URL.RawQuery, jobListParameters)
	if err != nil {
		return nil, nil, err
	}
	filter := store.JobFilter{Kind: store.Kind(query.Get("kind")), Status: store.Status(query.Get("status")), Model: query.Get("model")}
	_, badName := model.NamedPath("", filter.Model)
	switch {
	case filter.Kind != "" && !slices.Contains(store.Kinds, filter.Kind):
		return nil, nil, refuse(http.StatusBadRequest, "kind is %q; it must be one of %v", filter.Kind, store.Kinds)
	case filter.Status != "" && !slices.Contains(store.Statuses, filter.Status):
		return nil, nil, refuse(http.StatusBadRequest, "status is %q; it must be one of %v", filter.Status, store.Statuses)
	case filter.Model != "" && badName != nil && s.catalog.index(filter.Model) < 0:
		return nil, nil, refuse(http.StatusBadRequest, "model: %v", badName)
	}
	return readPage(query, func(page store.Page) ([]store.Job, error) {
		return s.config.Jobs.Store.Jobs(c.Request().Context(), filter, page)
	})
}

func (s *Server) listJobs(c echo.Context) error {
	found, next, err := s.findJobs(c)
	if err != nil {
		return err
	}
	replies := make([]jobReply, len(found))
	for i, job := range found {
		replies[i] = s.describe(job)
	}
	return c.JSON(http.StatusOK, map[string]any{"jobs": replies, "next": next})
}

// withJob gives a handler the job that the path names.
func (s *Server) withJob(handle func(echo.Context, store.Job) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		job, err := s.config.Jobs.Job(c.Request().Context(), c.Param("id"))
		if err != nil {
			return err
		}
		return handle(c, job)
	}
}

func (s *Server) getJob(c echo.Context, job store.Job) error {
	return c.JSON(http.StatusOK, s.describe(job))
}

func (s *Server) cancelJob(c echo.Context) error {
	job, err := s.config.Jobs.Cancel(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return s.getJob(c, job)
}

func (s *Server) resumeJob(c echo.Context) error {
	var extension jobs.Extension
	if err := readJSON(c, &extension); err != nil {
		return err
	}
	job, err := s.config.Jobs.Resume(c.Request().Context(), c.Param("id"), extension)
	if err != nil {
		return err
	}
	return s.getJob(c, job)
}

func (s *Server) deleteJob(c echo.Context) error {
	if err := s.config.Jobs.Delete(c.Request().Context(), c.Param("id")); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
