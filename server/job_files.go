package server

import (
	"archive/zip"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"frost/model"
	"frost/server/jobs"
	"frost/server/store"
)

// curvePoints is about one for every two pixels of a chart.
const curvePoints = 400

func (s *Server) jobModel(c echo.Context, job store.Job) error {
	return sendFile(c, s.config.Jobs.Folder(job.ID), model.FileName, jobs.Slug(job)+modelExtension)
}

func (s *Server) jobFile(c echo.Context, job store.Job) error {
	name := pathParameter(c, "*")
	if strings.Contains("/"+name, "/.") {
		return refuse(http.StatusNotFound, "there is no file %q", name)
	}
	return sendFile(c, s.config.Jobs.Folder(job.ID), name, path.Base(name))
}

func (s *Server) jobCurves(c echo.Context, job store.Job) error {
	curves, err := jobs.ReadCurves(s.config.Jobs.Folder(job.ID), job.Step, curvePoints)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, curves)
}

// jobResults streams a zip. Should that fail halfway, the connection is cut, so
// that no client takes a part for the whole.
func (s *Server) jobResults(c echo.Context, job store.Job) error {
	root, err := os.OpenRoot(s.config.Jobs.Folder(job.ID))
	if err != nil {
		return err
	}
	defer root.Close()
	attach(c, "application/zip", jobs.Slug(job)+".zip")
	archive := zip.NewWriter(c.Response())
	if err = jobs.Results(root.FS(), func(name string) error { return addToZip(archive, root.FS(), name) }); err == nil {
		err = archive.Close()
	}
	if err != nil {
		s.config.Log.Warn("a download was cut short", "job", job.ID, "error", err)
		panic(http.ErrAbortHandler)
	}
	return nil
}

// addToZip does not compress: nearly all the bytes are pictures and weights.
func addToZip(archive *zip.Writer, folder fs.FS, name string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: info.ModTime()})
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return err
}
