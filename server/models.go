package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/labstack/echo/v4"

	"frost/engine"
	"frost/internal/atomicfile"
	"frost/model"
	"frost/model/library"
	"frost/model/turbo"
	"frost/server/jobs"
	"frost/server/store"
)

const (
	// openedModels is how many of the data folder's models stay in memory.
	openedModels = 4
	// listedJobs is how many of the newest training jobs have their models listed.
	listedJobs = 200
)

// catalog is the models on offer: those that the server started with, the
// data folder's named ones, and each training job's newest. Requests pick one
// by name only, so they can never reach another file.
type catalog struct {
	fixed   []catalogEntry // the first is the default
	library library.Library
	jobs    *jobs.Service
	backend engine.Backend

	mutex  sync.Mutex // guards opened, and lets one file load at a time
	opened *simplelru.LRU[string, catalogEntry]
}

type catalogEntry struct {
	model.Info
	model      *model.Model
	translator *model.Translator
	// path and file are those of a model in the data folder.
	path string
	file fs.FileInfo
}

// listedModel is a model as the API shows it.
type listedModel struct {
	model.Info
	// Source is "server", "library" or "job".
	Source string `json:"source"`
	Job    string `json:"job,omitempty"`
}

func newCatalog(config Config) (*catalog, error) {
	if len(config.Models) == 0 {
		return nil, errors.New("there is no model to serve; give one with -m")
	}
	c := &catalog{library: library.At(config.Jobs.ModelsDir()), jobs: config.Jobs, backend: config.Backend}
	// NewLRU fails only for a size below 1. Close waits for a translation under way.
	c.opened, _ = simplelru.NewLRU(openedModels, func(_ string, entry catalogEntry) { go entry.translator.Close() })
	for _, m := range config.Models {
		info := m.Info
		// Two runs of one configuration have the same name, and comparing them is a reason to serve both.
		for n := 2; c.index(info.Name) >= 0; n++ {
			info.Name = fmt.Sprintf("%s-%d", m.Info.Name, n)
		}
		c.fixed = append(c.fixed, catalogEntry{Info: info, model: m, translator: model.NewTranslator(m, c.backend)})
	}
	return c, nil
}

func (c *catalog) index(name string) int {
	return slices.IndexFunc(c.fixed, func(entry catalogEntry) bool { return entry.Name == name })
}

// find returns the model of a name, or the default for none.
func (c *catalog) find(name string) (catalogEntry, error) {
	if i := c.index(cmp.Or(name, c.fixed[0].Name)); i >= 0 {
		return c.fixed[i], nil
	}
	path, file, err := c.locate(name)
	if err != nil {
		return catalogEntry{}, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if entry, ok := c.opened.Get(name); ok && os.SameFile(entry.file, file) && entry.file.ModTime().Equal(file.ModTime()) {
		entry.path = path
		return entry, nil
	}
	m, err := model.Open(path)
	if err != nil {
		return catalogEntry{}, err
	}
	m.Info.Name = name
	entry := catalogEntry{m.Info, m, model.NewTranslator(m, c.backend), path, file}
	c.opened.Remove(name)
	if m.Info.Family == turbo.Family {
		c.closeTurboModels()
	}
	c.opened.Add(name, entry)
	return entry, nil
}

// closeTurboModels makes room for another: each takes gigabytes once it has run.
func (c *catalog) closeTurboModels() {
	for _, name := range c.opened.Keys() {
		if entry, _ := c.opened.Peek(name); entry.Family == turbo.Family {
			c.opened.Remove(name)
		}
	}
}

// locate finds the file of a model in the data folder.
func (c *catalog) locate(name string) (string, fs.FileInfo, error) {
	if named, err := model.NamedPath(c.library.Dir, name); err == nil {
		trained, _ := c.jobs.ModelPath(name)
		for _, path := range []string{named, trained} {
			if file, err := os.Stat(path); err == nil {
				return path, file, nil
			}
		}
	}
	var names []string
	for _, entry := range c.fixed {
		names = append(names, entry.Name)
	}
	return "", nil, refuse(http.StatusNotFound, "there is no model %q; this server has %s, and any others that /models lists", name, strings.Join(names, ", "))
}

// save copies the model to a file of its own.
func (e catalogEntry) save(path string) error {
	if e.path != "" {
		return atomicfile.Copy(path, e.path)
	}
	return e.model.Save(path)
}

// listModels passes over what cannot be read, since translating needs neither the database nor the other models.
func (s *Server) listModels(c echo.Context) error {
	var models []listedModel
	for _, entry := range s.catalog.fixed {
		models = append(models, listedModel{Info: entry.Info, Source: "server"})
	}
	named, namedErr := s.catalog.library.List()
	for _, entry := range named {
		if s.catalog.index(entry.Name) < 0 {
			models = append(models, listedModel{Info: entry.Info, Source: "library"})
		}
	}
	trained, trainedErr := s.config.Jobs.Store.Jobs(c.Request().Context(), store.JobFilter{Kind: store.Train}, store.Page{Limit: listedJobs})
	for _, job := range trained {
		path, _ := s.config.Jobs.ModelPath(job.ID)
		if info, err := model.ReadInfo(path); err == nil {
			info.Name = jobs.Slug(job)
			models = append(models, listedModel{info, "job", job.ID})
		}
	}
	if err := errors.Join(namedErr, trainedErr); err != nil {
		s.config.Log.Warn("some models are not listed", "error", err)
	}
	return c.JSON(http.StatusOK, map[string][]listedModel{"models": models})
}
