package server

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"
)

// formBytes is the room that a form's boundaries and headers get beside the files.
const formBytes = 16 << 10

var formFields = []string{partImage, partEdits, partProtect}

// readUpload returns the files of a form, or else the body as the image. Nothing goes to disk.
func readUpload(c echo.Context, limits Limits) (map[string][]byte, error) {
	request := c.Request()
	if request.ContentLength > limits.UploadBytes+formBytes {
		return nil, limits.uploadTooLarge()
	}
	request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, limits.UploadBytes+formBytes)
	files := map[string][]byte{}
	err := readFiles(request, files)
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut || int64(len(files[partImage])) > limits.UploadBytes {
		return nil, limits.uploadTooLarge()
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "cannot read the upload: %v", err)
	}
	if len(files[partImage]) == 0 {
		return nil, refuse(http.StatusBadRequest, "there is no image; send it as the body or as the form field %s", partImage)
	}
	return files, nil
}

func readFiles(request *http.Request, files map[string][]byte) error {
	form, err := request.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		files[partImage], err = io.ReadAll(request.Body)
		return err
	}
	for err == nil {
		var field *multipart.Part
		if field, err = form.NextPart(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = readField(field, files)
		}
	}
	return err
}

func readField(field *multipart.Part, files map[string][]byte) (err error) {
	name := field.FormName()
	if _, repeated := files[name]; repeated || !slices.Contains(formFields, name) {
		return fmt.Errorf("form field %q is not expected; send one field named %s, perhaps %s and %s, and settings in the query", name, partImage, partEdits, partProtect)
	}
	files[name], err = io.ReadAll(field)
	return err
}
