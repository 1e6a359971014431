package server

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
)

const (
	imageField = "image"
	// formBytes is the room that a form's boundaries and headers get beside the file.
	formBytes = 16 << 10
)

// readUpload returns the request's body, or its form's image. Nothing goes to disk.
func readUpload(c echo.Context, limits Limits) ([]byte, error) {
	request := c.Request()
	if request.ContentLength > limits.UploadBytes+formBytes {
		return nil, limits.uploadTooLarge()
	}
	request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, limits.UploadBytes+formBytes)
	data, err := readImage(request)
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut || int64(len(data)) > limits.UploadBytes {
		return nil, limits.uploadTooLarge()
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "cannot read the upload: %v", err)
	}
	if len(data) == 0 {
		return nil, refuse(http.StatusBadRequest, "there is no image; send it as the body or as the form field %s", imageField)
	}
	return data, nil
}

func readImage(request *http.Request) (data []byte, err error) {
	form, err := request.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return io.ReadAll(request.Body)
	}
	if err != nil {
		return nil, err
	}
	for {
		field, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
		if field.FormName() != imageField || data != nil {
			return nil, fmt.Errorf("form field %q is not expected; send one field named %s, and settings in the query", field.FormName(), imageField)
		}
		if data, err = io.ReadAll(field); err != nil {
			return nil, err
		}
	}
}
