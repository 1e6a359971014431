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

	"frost/masks"
	"frost/model"
	"frost/photo"
)

const driftHeader = "Frost-Drift"

func (s *Server) translate(c echo.Context) error {
	query, err := s.parseTranslateQuery(c.Request().URL.RawQuery)
	if err != nil {
		return err
	}
	data, err := readUpload(c, s.config.Limits)
	if err != nil {
		return err
	}
	var (
		ctx   = c.Request().Context()
		file  []byte
		drift float64
	)
	err = s.work(ctx, func() (err error) {
		file, drift, err = s.translateFile(ctx, data, query)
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

func (s *Server) translateFile(ctx context.Context, data []byte, query translateQuery) (file []byte, drift float64, err error) {
	original, working, err := s.decode(data, query.settings)
	if err != nil {
		return nil, 0, err
	}
	translated, err := query.translator.ForwardWith(ctx, working, query.options)
	if err != nil {
		return nil, 0, err
	}
	analysis, err := masks.Analyze(working, masks.DefaultParams())
	if err != nil {
		return nil, 0, err
	}
	if _, drift, err = masks.Drift(working, translated, analysis.Mask(query.maskMode)); err != nil {
		return nil, 0, err
	}
	file, err = encode(model.Restore(translated, original), query.encoding)
	return file, drift, err
}

// decode returns an uploaded picture at its own size and at the working size.
func (s *Server) decode(data []byte, settings settings) (original, working *image.NRGBA, err error) {
	original, err = photo.Decode(data)
	switch {
	case errors.Is(err, photo.ErrFormat):
		return nil, nil, refuse(http.StatusUnsupportedMediaType, "%v", err)
	case errors.Is(err, photo.ErrTooLarge):
		return nil, nil, refuse(http.StatusRequestEntityTooLarge, "%v", err)
	case err != nil:
		return nil, nil, refuse(http.StatusUnprocessableEntity, "%v", err)
	}
	size := settings.translator.WorkingSize(original.Rect.Size(), settings.options)
	if limit := s.config.Limits.WorkingPixels; size.X*size.Y > limit {
		return nil, nil, refuse(http.StatusUnprocessableEntity,
			"the working size %dx%d is over %d pixels; ask for a smaller size or crop the picture", size.X, size.Y, limit)
	}
	return original, settings.translator.Working(original, settings.options), nil
}

func encode(img *image.NRGBA, encoding photo.Encoding) ([]byte, error) {
	var file bytes.Buffer
	err := photo.Encode(&file, img, encoding)
	return file.Bytes(), err
}
