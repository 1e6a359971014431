package server

import (
	"bytes"
	"context"
	"errors"
	"image"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"frost/model/blend"
	"frost/photo"
)

const driftHeader = "Frost-Drift"

func (s *Server) translate(c echo.Context) error {
	query, err := s.parseTranslateQuery(c.Request().URL.RawQuery)
	if err != nil {
		return err
	}
	files, err := readUpload(c, s.config.Limits)
	if err != nil {
		return err
	}
	var (
		ctx   = c.Request().Context()
		file  []byte
		drift float64
	)
	err = s.work(ctx, func() (err error) {
		file, drift, err = s.translateFile(ctx, files, query)
		return err
	})
	if err != nil {
		return err
	}
	// A client that stops reading must not hold its place for ever.
	if err := http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(transferTimeout)); err != nil {
		return err
	}
	c.Response().Header().Set(driftHeader, strconv.FormatFloat(drift, 'f', -1, 64))
	c.Response().Header().Set(echo.HeaderContentLength, strconv.Itoa(len(file)))
	return c.Blob(http.StatusOK, "image/"+string(query.encoding.Format), file)
}

func (s *Server) translateFile(ctx context.Context, files map[string][]byte, query translateQuery) (file []byte, drift float64, err error) {
	original, err := decodePhoto(files[partImage], query.settings, s.config.Limits.TiledPixels)
	if err != nil {
		return nil, 0, err
	}
	steering, err := withLayers(query.blend, files)
	if err != nil {
		return nil, 0, err
	}
	result, drift, err := query.translator.Steer(ctx, original, query.options, steering)
	if err != nil {
		return nil, 0, refuseMisfit(err)
	}
	var encoded bytes.Buffer
	err = result.Encode(&encoded, query.encoding)
	return encoded.Bytes(), drift, err
}

// decodePhoto returns an uploaded picture whose working size has at most limit pixels.
func decodePhoto(data []byte, settings settings, limit int) (photo.Picture, error) {
	original, err := photo.DecodePicture(data)
	if err != nil {
		return photo.Picture{}, refusePicture(err)
	}
	if size := settings.translator.WorkingSize(original.Rect.Size(), settings.options); size.X*size.Y > limit {
		return photo.Picture{}, refuse(http.StatusUnprocessableEntity,
			"the working size %dx%d is over %d pixels; ask for a smaller size or crop the picture", size.X, size.Y, limit)
	}
	return original, nil
}

func refusePicture(err error) error {
	switch {
	case errors.Is(err, photo.ErrFormat):
		return refuse(http.StatusUnsupportedMediaType, "%v", err)
	case errors.Is(err, photo.ErrTooLarge):
		return refuse(http.StatusRequestEntityTooLarge, "%v", err)
	}
	return refuse(http.StatusUnprocessableEntity, "%v", err)
}

// refuseMisfit tells a client of a layer in the wrong shape, and passes other errors on.
func refuseMisfit(err error) error {
	if errors.Is(err, blend.ErrLayer) {
		return refusePicture(err)
	}
	return err
}

func encode(img *image.NRGBA, encoding photo.Encoding) ([]byte, error) {
	var file bytes.Buffer
	err := photo.Encode(&file, img, encoding)
	return file.Bytes(), err
}
