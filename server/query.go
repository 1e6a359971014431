package server

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"frost/masks"
	"frost/model/blend"
	"frost/photo"
)

var translateParameters = []string{"model", "direction", "size", "prompt", "seed", "lock", "detail", "format", "quality", "mask-mode"}

// translateQuery is what POST /translate is asked for.
type translateQuery struct {
	settings
	encoding photo.Encoding
	blend    blend.Settings
}

func (s *Server) parseTranslateQuery(raw string) (query translateQuery, err error) {
	values, err := parseQuery(raw, translateParameters)
	if err != nil {
		return query, err
	}
	text := settingsText{
		Model: values.Get("model"), Direction: values.Get("direction"), Size: values.Get("size"),
		Prompt: values.Get("prompt"), Seed: values.Get("seed"), Lock: values.Get("lock"), Detail: values.Get("detail"),
	}
	if query.settings, err = s.resolve(text); err != nil {
		return query, err
	}
	if query.blend, err = text.blendSettings(); err != nil {
		return query, err
	}
	var encodingErr, modeErr error
	query.encoding, encodingErr = parseEncoding(values.Get("format"), values.Get("quality"))
	query.blend.MaskMode, modeErr = masks.ParseMode(cmp.Or(values.Get("mask-mode"), query.blend.MaskMode.String()))
	if err := cmp.Or(encodingErr, modeErr); err != nil {
		return query, refuse(http.StatusBadRequest, "%v", err)
	}
	return query, nil
}

// parseQuery refuses what it would otherwise ignore, so that a typo cannot pass for a setting.
func parseQuery(raw string, known []string) (url.Values, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the query is malformed: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return nil, refuse(http.StatusBadRequest, "parameter %q is unknown; the parameters are %s", name, strings.Join(known, ", "))
		}
		if len(values[name]) > 1 {
			return nil, refuse(http.StatusBadRequest, "parameter %q is repeated; give it once", name)
		}
	}
	return values, nil
}

func parseEncoding(format, quality string) (encoding photo.Encoding, err error) {
	if encoding.Format, err = photo.ParseFormat(cmp.Or(format, string(photo.PNG))); err != nil || quality == "" {
		return encoding, err
	}
	if encoding.Quality, err = strconv.Atoi(quality); err != nil || encoding.Quality == 0 {
		return encoding, fmt.Errorf("quality is %q; it must be a number from 1 to 100", quality)
	}
	return encoding, encoding.Validate()
}
