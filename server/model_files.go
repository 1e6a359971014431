package server

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/labstack/echo/v4"

	"frost/model"
	"frost/model/library"
	"frost/server/datasets"
)

const modelExtension = ".safetensors"

var modelUploadParameters = []string{"name", "domain_a", "domain_b", "prompt_a", "prompt_b"}

// uploadModel never stores the client's bytes: it loads them strictly, and saves what it understood.
func (s *Server) uploadModel(c echo.Context) error {
	query, err := parseQuery(c.Request().URL.RawQuery, modelUploadParameters)
	if err != nil {
		return err
	}
	name := query.Get("name")
	if err := s.catalog.checkVacant(name); err != nil {
		return err
	}
	return s.withStage(func(stage string) error {
		file := filepath.Join(stage, "the upload")
		if err := receiveFile(c, file, s.config.Limits.ModelBytes); err != nil {
			return err
		}
		m, err := openUpload(file, query)
		if err != nil {
			return err
		}
		if err := s.catalog.library.Add(name, m, false); err != nil {
			return cmp.Or(s.catalog.checkVacant(name), err) // another upload may have been quicker
		}
		m.Info.Name = name
		s.config.Log.Info("model uploaded", "model", name, "family", m.Info.Family)
		return created(c, "/models/"+url.PathEscape(name), listedModel{Info: m.Info, Source: "library"})
	})
}

func (c *catalog) checkVacant(name string) error {
	_, err := c.library.Vacancy(name, false)
	_, _, absent := c.locate(name)
	switch {
	case errors.Is(err, library.ErrTaken) || absent == nil || c.index(name) >= 0:
		return refuse(http.StatusConflict, "there is already a model named %s; choose another name", name)
	case err != nil:
		return refuse(http.StatusBadRequest, "name: %v", err)
	}
	return nil
}

func openUpload(file string, query url.Values) (*model.Model, error) {
	m, err := model.Open(file)
	if err != nil {
		return nil, refuse(http.StatusUnprocessableEntity, "%s", strings.ReplaceAll(err.Error(), file, filepath.Base(file)))
	}
	if m.Info.Base != "" {
		return nil, refuse(http.StatusUnprocessableEntity,
			"the model names a base of its own, which an upload may not; add it on the server with frost models import")
	}
	m.Info.DomainA = datasets.Tidy(cmp.Or(query.Get("domain_a"), m.Info.DomainA))
	m.Info.DomainB = datasets.Tidy(cmp.Or(query.Get("domain_b"), m.Info.DomainB))
	if m.Info.Prompted { // a direction's prompt describes the domain that it makes
		m.Info.Prompts = map[model.Direction]string{
			model.A2B: cmp.Or(query.Get("prompt_b"), m.Info.Prompts[model.A2B]),
			model.B2A: cmp.Or(query.Get("prompt_a"), m.Info.Prompts[model.B2A]),
		}
	}
	return m, nil
}

func (s *Server) downloadModel(c echo.Context) error {
	name := pathParameter(c, "name")
	if i := s.catalog.index(name); i >= 0 {
		return s.withStage(func(stage string) error {
			file := filepath.Join(stage, model.FileName)
			if err := s.catalog.fixed[i].save(file); err != nil {
				return err
			}
			return sendFile(c, stage, model.FileName, name+modelExtension)
		})
	}
	path, _, err := s.catalog.locate(name)
	if err != nil {
		return err
	}
	return sendFile(c, filepath.Dir(path), filepath.Base(path), name+modelExtension)
}

func (s *Server) deleteModel(c echo.Context) error {
	name := pathParameter(c, "name")
	if s.catalog.index(name) >= 0 {
		return refuse(http.StatusConflict, "the server was started with %s, so it cannot be deleted", name)
	}
	if _, _, err := s.catalog.locate(name); err != nil {
		return err
	}
	if err := s.catalog.library.Remove(name); errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusConflict, "%s belongs to a job; delete the job", name)
	} else if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// withStage lends use a folder on the data folder's disk.
func (s *Server) withStage(use func(stage string) error) error {
	stage, err := s.config.Jobs.Stage()
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	return use(stage)
}
