package main

import (
	"bytes"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/photo"
)

func TestTranslateKeepsSixteenBits(t *testing.T) {
	rig, deep := newTranslateRig(t), image.NewNRGBA64(image.Rect(0, 0, 7, 5))
	_, _ = rand.NewChaCha8([32]byte{}).Read(deep.Pix)
	var file bytes.Buffer
	enginetest.Must(t, photo.FromDeep(deep).Encode(&file, photo.Encoding{}))
	enginetest.Must(t, os.WriteFile("深い写真", file.Bytes(), 0o666))
	for output, format := range map[string]string{"a.png": "png", "a.tif": "tiff"} {
		rig.run("深い写真 -o " + output)
		rig.wantImage(output, format, 7, 5)
		got, err := photo.DecodePicture(rig.bytesOf(output))
		enginetest.Must(t, err)
		if got.Deep == nil || got.Deep.NRGBA64At(3, 2).A != deep.NRGBA64At(3, 2).A || got.Deep.NRGBA64At(3, 2) == deep.NRGBA64At(3, 2) {
			t.Errorf("%s is not a 16-bit translation with the input's alpha", output)
		}
	}
}

func TestNoTagReachesAnOutput(t *testing.T) {
	const place = "<exif:GPSLatitude>48,51.4N</exif:GPSLatitude>"
	turned, err := os.ReadFile("../../photo/testdata/samples/orientation6.jpg")
	enginetest.Must(t, err)
	rig := newTranslateRig(t)
	tagged := slices.Insert(turned, 2, append([]byte{0xff, 0xe1, 0, byte(2 + len(place))}, place...)...)
	enginetest.Must(t, os.WriteFile("in.jpg", tagged, 0o666))
	for _, format := range []string{"png", "jpeg", "tiff"} {
		rig.run("in.jpg -o out." + format)
		rig.wantImage("out."+format, format, 13, 21)
		if file := bytes.ToLower(rig.bytesOf("out." + format)); bytes.Contains(file, []byte("exif")) {
			t.Errorf("the %s has the input's tags", format)
		}
	}
}

func TestAVideoIsNamedAsOne(t *testing.T) {
	rig := newTranslateRig(t)
	enginetest.Must(t, os.WriteFile("clip.mp4", []byte("\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isommp41"), 0o666))
	if _, _, err := rig.runWith(t.Context(), "clip.mp4"); err == nil || !strings.Contains(err.Error(), "clip.mp4") || !strings.Contains(err.Error(), "it is a video") {
		t.Errorf("got the error %v", err)
	}
}
