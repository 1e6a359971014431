package server

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"time"

	"github.com/labstack/echo/v4"
)

// shownTypes are the files that a browser may show in place. Any other is a download.
var shownTypes = map[string]string{".jpg": "image/jpeg", ".png": "image/png"}

// paced lets a transfer of any length go on for as long as it keeps moving.
func paced(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		response, control := c.Response(), http.NewResponseController(c.Response().Writer)
		// The server must still find its own body in the original, to see what is left unread.
		request := c.Request().WithContext(c.Request().Context())
		request.Body = pacedBody{request.Body, control}
		c.SetRequest(request)
		response.Writer = pacedWriter{response.Writer, control}
		return next(c)
	}
}

type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b pacedBody) Read(data []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(transferTimeout)) // if the connection is gone, Read says so
	n, err := b.ReadCloser.Read(data)
	_ = b.control.SetReadDeadline(time.Time{}) // or it would end the request during the work that follows
	return n, err
}

type pacedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (w pacedWriter) Write(data []byte) (int, error) {
	_ = w.control.SetWriteDeadline(time.Now().Add(transferTimeout)) // if the connection is gone, Write says so
	return w.ResponseWriter.Write(data)
}

func (w pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// limitBody refuses a request that announces over limit bytes, and makes any other fail once it has sent that many.
func limitBody(c echo.Context, limit int64) error {
	request := c.Request()
	if request.ContentLength > limit {
		return uploadFailure(&http.MaxBytesError{Limit: limit})
	}
	request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, limit)
	return nil
}

// uploadFailure blames the client for any error but the disk's.
func uploadFailure(err error) error {
	if cut, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "the upload is larger than the limit of %d bytes", cut.Limit)
	}
	if _, onDisk := errors.AsType[*os.PathError](err); onDisk || err == nil {
		return err
	}
	return refuse(http.StatusBadRequest, "cannot read the upload: %v", err)
}

// receiveFile streams the body, or the first field of its form, to a new file.
func receiveFile(c echo.Context, file string, limit int64) error {
	if err := limitBody(c, limit); err != nil {
		return err
	}
	form, err := c.Request().MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return uploadFailure(writeNew(file, c.Request().Body))
	} else if err != nil {
		return uploadFailure(err)
	}
	field, err := form.NextPart()
	if err != nil {
		return uploadFailure(err)
	}
	return uploadFailure(writeNew(file, field))
}

func writeNew(name string, content io.Reader) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(struct{ io.Writer }{file}, content) // File.ReadFrom would report the client's errors as its own
	return cmp.Or(err, file.Close())
}

// sendFile answers with a file that lies within dir, under the name saveAs.
func sendFile(c echo.Context, dir, name, saveAs string) error {
	missing := refuse(http.StatusNotFound, "there is no file %q, or not yet", name)
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return missing
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return missing
	}
	if contentType, shown := shownTypes[path.Ext(name)]; shown {
		c.Response().Header().Set(echo.HeaderContentType, contentType)
	} else {
		attach(c, echo.MIMEOctetStream, saveAs)
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "private, no-cache")
	// A run's files change within the second that Last-Modified can tell apart.
	c.Response().Header().Set("ETag", `"`+info.ModTime().UTC().Format(time.RFC3339Nano)+`"`)
	http.ServeContent(c.Response(), c.Request(), "", time.Time{}, file)
	return nil
}

func attach(c echo.Context, contentType, saveAs string) {
	c.Response().Header().Set(echo.HeaderContentType, contentType)
	c.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": saveAs}))
}

// pathParameter decodes what Echo leaves encoded: it routes by the raw path when there is one.
func pathParameter(c echo.Context, name string) string {
	if decoded, err := url.PathUnescape(c.Param(name)); err == nil && c.Request().URL.RawPath != "" {
		return decoded
	}
	return c.Param(name)
}

func created(c echo.Context, route string, value any) error {
	c.Response().Header().Set(echo.HeaderLocation, apiPrefix+route)
	return c.JSON(http.StatusCreated, value)
}
