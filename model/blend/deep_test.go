package blend

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"frost/photo"
)

func deepNoise(size image.Point) photo.Picture {
	img := image.NewNRGBA64(image.Rectangle{Max: size})
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	return photo.FromDeep(img)
}

func finishDeep(t *testing.T, picture photo.Picture, translate network, settings Settings) *image.NRGBA64 {
	t.Helper()
	result, _, err := pairOf(picture.NRGBA, translate).FinishDeep(picture.Deep, settings)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestANetworkThatChangesNothingKeepsAllSixteenBits(t *testing.T) {
	for _, size := range []image.Point{photoSize, workingSize} {
		picture := deepNoise(size)
		if got := finishDeep(t, picture, (*image.NRGBA).NRGBAAt, Defaults()); !bytes.Equal(got.Pix, picture.Deep.Pix) {
			t.Errorf("%v came back changed", size)
		}
	}
}

func TestSixteenBitsGiveThePictureThatEightDo(t *testing.T) {
	picture, settings := deepNoise(photoSize), Defaults()
	settings.Protect = image.NewGray(picture.Rect)
	settings.Protect.SetGray(7, 5, color.Gray{255})
	for _, settings.Detail = range []float64{0, 1} {
		got := finishDeep(t, picture, dusk, settings)
		want := finish(t, picture.NRGBA, dusk, settings)
		for i, level := range photo.FromDeep(got).Pix {
			if difference := int(level) - int(want.Pix[i]); max(difference, -difference) > 1 {
				t.Fatalf("with detail %v, byte %d is %d, want %d", settings.Detail, i, level, want.Pix[i])
			}
		}
		if got.At(7, 5) != picture.Deep.At(7, 5) {
			t.Errorf("the protected pixel %v became %v", picture.Deep.At(7, 5), got.At(7, 5))
		}
	}
}
