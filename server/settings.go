package server

import (
	"cmp"
	"fmt"
	"image"
	"net/http"
	"strconv"

	"frost/model"
	"frost/model/blend"
	"frost/photo"
)

// settingsText is a translation's settings as a client spells them. Each may be left out.
type settingsText struct {
	Model     string `json:"model"`
	Direction string `json:"direction"`
	Size      string `json:"size"`
	Prompt    string `json:"prompt"`
	Seed      string `json:"seed"`
	Lock      string `json:"lock"`
	Detail    string `json:"detail"`
}

// settings choose a network's pass.
type settings struct {
	translator *model.Translator
	options    model.Options
}

func (s *Server) resolve(text settingsText) (settings, error) {
	entry, err := s.catalog.find(text.Model)
	if err != nil {
		return settings{}, err
	}
	direction, directionErr := model.ParseDirection(cmp.Or(text.Direction, entry.Directions[0].String()))
	size, sizeErr := model.ParseSize(cmp.Or(text.Size, "auto"))
	seed, seedErr := parseSeed(cmp.Or(text.Seed, "0"))
	options := model.Options{Direction: direction, Size: size, Prompt: text.Prompt, Seed: seed}
	if err := cmp.Or(directionErr, sizeErr, seedErr, entry.model.Check(options)); err != nil {
		return settings{}, refuse(http.StatusBadRequest, "%v", err)
	}
	return settings{entry.translator, options}, nil
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("seed is %q; it must be a whole number from 0 up", text)
	}
	return seed, nil
}

// blendSettings are the defaults, but for what text has.
func (text settingsText) blendSettings() (blend.Settings, error) {
	settings := blend.Defaults()
	if err := cmp.Or(parseShare("lock", text.Lock, &settings.Lock), parseShare("detail", text.Detail, &settings.Detail), settings.Validate()); err != nil {
		return settings, refuse(http.StatusBadRequest, "%v", err)
	}
	return settings, nil
}

func parseShare(name, text string, share *float64) (err error) {
	if text == "" {
		return nil
	}
	if *share, err = strconv.ParseFloat(text, 64); err != nil {
		return fmt.Errorf("%s is %q; it must be a number from 0 to 1", name, text)
	}
	return nil
}

// withLayers adds the edits and the protection that a request brought as files.
func withLayers(settings blend.Settings, files map[string][]byte) (blend.Settings, error) {
	var editsErr, protectErr error
	settings.Edits, editsErr = decodeLayer(partEdits, files, blend.ToEdits)
	settings.Protect, protectErr = decodeLayer(partProtect, files, blend.ToProtect)
	return settings, cmp.Or(editsErr, protectErr)
}

func decodeLayer(name string, files map[string][]byte, convert func(*image.NRGBA) (*image.Gray, error)) (layer *image.Gray, err error) {
	file, sent := files[name]
	if !sent {
		return nil, nil //nolint:nilnil // most requests have no layer
	}
	img, err := photo.DecodeMask(file)
	if err == nil {
		layer, err = convert(img)
	}
	if err != nil {
		return nil, refusePicture(fmt.Errorf("%s: %w", name, err))
	}
	return layer, nil
}
