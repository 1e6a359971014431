package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"frost/engine"
	"frost/model"
)

// catalog is the models on offer, the default first. Requests pick one by
// name only, so they can never reach a file.
type catalog []catalogEntry

type catalogEntry struct {
	model.Info
	model      *model.Model
	translator *model.Translator
}

func newCatalog(models []*model.Model, backend engine.Backend) (catalog, error) {
	if len(models) == 0 {
		return nil, errors.New("there is no model to serve; give one with -m")
	}
	var entries catalog
	for _, m := range models {
		info := m.Info
		// Two runs of one configuration have the same name, and comparing them is a reason to serve both.
		for n := 2; entries.index(info.Name) >= 0; n++ {
			info.Name = fmt.Sprintf("%s-%d", m.Info.Name, n)
		}
		entries = append(entries, catalogEntry{info, m, model.NewTranslator(m, backend)})
	}
	return entries, nil
}

func (c catalog) index(name string) int {
	return slices.IndexFunc(c, func(entry catalogEntry) bool { return entry.Name == name })
}

func (c catalog) names() string {
	names := make([]string, len(c))
	for i, entry := range c {
		names[i] = entry.Name
	}
	return strings.Join(names, ", ")
}

// find returns the model of a name, or the default for none.
func (c catalog) find(name string) (catalogEntry, error) {
	i := c.index(cmp.Or(name, c[0].Name))
	if i < 0 {
		return catalogEntry{}, refuse(http.StatusNotFound, "there is no model %q; this server has %s", name, c.names())
	}
	return c[i], nil
}

func (s *Server) listModels(c echo.Context) error {
	return c.JSON(http.StatusOK, map[string]catalog{"models": s.catalog})
}
