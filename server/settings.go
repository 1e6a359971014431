package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"frost/model"
)

// settingsText is a translation's settings as a client spells them. Each may be left out.
type settingsText struct {
	Model     string `json:"model"`
	Direction string `json:"direction"`
	Size      string `json:"size"`
	Prompt    string `json:"prompt"`
	Seed      string `json:"seed"`
}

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
