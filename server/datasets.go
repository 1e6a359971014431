package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/labstack/echo/v4"

	"frost/internal/archive"
	"frost/server/datasets"
	"frost/server/store"
)

var datasetUploadParameters = []string{"name", "domain_a", "domain_b"}

// folderFields are the form fields that each bring one picture, and the folders for them.
var folderFields = map[string]string{"a": "trainA", "b": "trainB"}

func (s *Server) uploadDataset(c echo.Context) error {
	query, err := parseQuery(c.Request().URL.RawQuery, datasetUploadParameters)
	if err != nil {
		return err
	}
	names := datasets.Names{Name: query.Get("name"), DomainA: query.Get("domain_a"), DomainB: query.Get("domain_b")}
	if err := names.Check(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return s.withStage(func(stage string) error {
		// One decoder leaves the other cores to previews.
		intake := intake{datasets.Source{Dir: filepath.Join(stage, "files"), Names: names, Place: os.Rename, Decoders: 1}, stage, s.config.Limits}
		if err := intake.receive(c); err != nil {
			return err
		}
		dataset, err := s.config.Jobs.AddDataset(c.Request().Context(), intake.Source)
		if err != nil {
			return err
		}
		return created(c, "/datasets/"+dataset.ID, dataset)
	})
}

// intake streams an upload's files into its Source's folder.
type intake struct {
	datasets.Source
	stage  string
	limits Limits
}

func (in *intake) receive(c echo.Context) error {
	if err := errors.Join(limitBody(c, in.limits.DatasetBytes), os.Mkdir(in.Dir, 0o777)); err != nil {
		return err
	}
	ctx := c.Request().Context()
	form, err := c.Request().MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return in.receiveZip(ctx, c.Request().Body)
	} else if err != nil {
		return uploadFailure(err)
	}
	return in.receiveForm(ctx, form)
}

func (in *intake) receiveZip(ctx context.Context, body io.Reader) (err error) {
	file := filepath.Join(in.stage, "upload.zip")
	defer os.Remove(file)
	if err := writeNew(file, body); err != nil {
		return uploadFailure(err)
	}
	in.Skipped, err = archive.Extract(ctx, file, in.Dir, archive.Limits{Bytes: in.limits.DatasetBytes, Files: in.limits.DatasetFiles})
	return err
}

// receiveForm takes the fields a and b, or else one zip under any other name.
func (in *intake) receiveForm(ctx context.Context, form *multipart.Reader) error {
	for count := 0; ; count++ {
		field, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return nil
		} else if err != nil {
			return uploadFailure(err)
		}
		switch folder, isPicture := folderFields[field.FormName()]; {
		case count == in.limits.DatasetFiles:
			return refuse(http.StatusRequestEntityTooLarge, "the upload has more than the limit of %d files", count)
		case isPicture:
			err = in.receivePicture(field, folder, count)
		case count == 0 && field.FileName() != "":
			return in.receiveZip(ctx, field)
		default:
			err = refuse(http.StatusBadRequest, "form field %q is not expected; send pictures as the fields a and b, and names in the query", field.FormName())
		}
		if err != nil {
			return err
		}
	}
}

// receivePicture numbers a name that is taken, as happens when folders are flattened.
func (in *intake) receivePicture(field *multipart.Part, folder string, number int) error {
	const longestName = 200 // bytes, which leaves room for the number
	name := strings.ReplaceAll(field.FileName(), `\`, "_")
	if _, err := filepath.Localize(name); err != nil || name == "." || len(name) > longestName || strings.ContainsAny(name, "\r\n") {
		in.Skipped = append(in.Skipped, archive.Skipped{Name: datasets.Tidy(name), Reason: "its name cannot be used for a file"})
		return nil
	}
	dir := filepath.Join(in.Dir, folder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	err := writeNew(filepath.Join(dir, name), field)
	if extension := filepath.Ext(name); errors.Is(err, fs.ErrExist) {
		err = writeNew(filepath.Join(dir, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), number, extension)), field)
	}
	return uploadFailure(err)
}

func (s *Server) listDatasets(c echo.Context) error {
	query, err := parseQuery(c.Request().URL.RawQuery, pageParameters)
	if err != nil {
		return err
	}
	found, next, err := readPage(query, func(page store.Page) ([]store.Dataset, error) {
		return s.config.Jobs.Store.Datasets(c.Request().Context(), page)
	})
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]any{"datasets": found, "next": next})
}

func (s *Server) getDataset(c echo.Context) error {
	dataset, err := s.config.Jobs.Dataset(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, dataset)
}

func (s *Server) deleteDataset(c echo.Context) error {
	if err := s.config.Jobs.DeleteDataset(c.Request().Context(), c.Param("id")); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
