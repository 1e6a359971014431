package server

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"frost/engine/reference"
	"frost/model"
	"frost/model/blend"
	"frost/photo"
)

func TestTranslateKeepsSixteenBits(t *testing.T) {
	server, deep := start(t), image.NewNRGBA64(image.Rect(0, 0, 60, 40))
	_, _ = rand.NewChaCha8([32]byte{}).Read(deep.Pix)
	want, _, err := model.NewTranslator(server.config.Models[0], reference.New()).Steer(t.Context(), photo.FromDeep(deep), model.Options{}, blend.Defaults())
	var file bytes.Buffer
	if err != nil || photo.FromDeep(deep).Encode(&file, photo.Encoding{}) != nil {
		t.Fatal("cannot prepare the picture", err)
	}
	for _, format := range []string{"png", "tiff"} {
		reply := server.call(t, "POST /api/v1/translate?format="+format, nil, bytes.NewReader(file.Bytes()))
		got := must(photo.DecodePicture(reply.body))
		if reply.header.Get("Content-Type") != "image/"+format || got.Deep == nil || !bytes.Equal(got.Deep.Pix, want.Deep.Pix) {
			t.Errorf("the %s reply is not the 16-bit translation", format)
		}
	}
}
