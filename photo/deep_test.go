package photo

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hhrutter/tiff"
)

func deepNoise(opaque bool) *image.NRGBA64 {
	img := image.NewNRGBA64(image.Rect(0, 0, 21, 13))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	for i := 6; opaque && i < len(img.Pix); i += 8 {
		img.Pix[i], img.Pix[i+1] = 255, 255
	}
	return img
}

// pngWith puts a chunk after the pixels of img's file.
func pngWith(t *testing.T, img image.Image, kind string, body []byte) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	chunk := slices.Concat(bigEndian(4, len(body)), []byte(kind), body)
	return slices.Insert(file.Bytes(), file.Len()-12, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))...)
}

// chunkOf returns a chunk's body from a sample.
func chunkOf(t *testing.T, sample, kind string) []byte {
	data := readFile(t, "testdata/samples/"+sample)
	at := bytes.Index(data, []byte(kind))
	return data[at+4:][:binary.BigEndian.Uint32(data[at-4:])]
}

func mustDecode(t *testing.T, data []byte) Picture {
	t.Helper()
	picture, err := DecodePicture(data)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestSixteenBitsSurviveWritingAndReading(t *testing.T) {
	for _, opaque := range []bool{true, false} {
		for _, format := range []Format{PNG, TIFF} {
			var file bytes.Buffer
			if err := FromDeep(deepNoise(opaque)).Encode(&file, Encoding{Format: format}); err != nil {
				t.Fatal(err)
			}
			if got := mustDecode(t, file.Bytes()).Deep; got == nil || !bytes.Equal(got.Pix, deepNoise(opaque).Pix) {
				t.Errorf("a %s (opaque: %v) came back changed", format, opaque)
			}
		}
	}
}

func TestSixteenBitGreyIsScaledAndNotClipped(t *testing.T) {
	grey := image.NewGray16(image.Rect(0, 0, 5, 1))
	for x, level := range []uint16{0, 255, 4095, 0xff00, 0xffff} {
		grey.SetGray16(x, 0, color.Gray16{level})
	}
	var file bytes.Buffer
	if err := tiff.Encode(&file, grey, nil); err != nil {
		t.Fatal(err)
	}
	got := mustDecode(t, file.Bytes())
	for x, want := range []uint8{0, 1, 16, 254, 255} {
		if got.NRGBAAt(x, 0) != (color.NRGBA{want, want, want, 255}) || got.Deep.NRGBA64At(x, 0).G != grey.Gray16At(x, 0).Y {
			t.Errorf("%v became %v and %v", grey.At(x, 0), got.At(x, 0), got.Deep.At(x, 0))
		}
	}
}

func TestEveryOrientationKeepsSixteenBits(t *testing.T) {
	exif := chunkOf(t, "orientation6.png", "eXIf")
	value := findTag(exif, orientationTag)
	for orientation := range uint16(8) {
		value.order.PutUint16(value.entry[8:], 1+orientation)
		stored := deepNoise(false)
		got := mustDecode(t, pngWith(t, stored, "eXIf", exif))
		wantPixels(t, got.NRGBA, mustDecode(t, pngWith(t, FromDeep(stored).NRGBA, "eXIf", exif)).NRGBA, 0)
		if turned := got.Rect.Dx() == 13; turned != (orientation >= 4) || !slices.Equal(slices.Sorted(slices.Values(got.Deep.Pix)), slices.Sorted(slices.Values(stored.Pix))) {
			t.Errorf("orientation %d gives %v, or other levels", 1+orientation, got.Rect)
		}
	}
}

// The sample's profile is sRGB with red and green exchanged.
func TestAProfileKeepsSixteenBits(t *testing.T) {
	stored := deepNoise(false)
	got := mustDecode(t, pngWith(t, stored, "iCCP", chunkOf(t, "profile.png", "iCCP"))).Deep
	var total int
	for i := range 21 * 13 {
		from, to := stored.NRGBA64At(i%21, i/21), got.NRGBA64At(i%21, i/21)
		for _, difference := range []int{int(to.R) - int(from.G), int(to.G) - int(from.R), int(to.B) - int(from.B), int(to.A) - int(from.A)} {
			total += max(difference, -difference)
		}
	}
	if mean := total / (3 * 21 * 13); mean > 16 { // going through 8 bits would give 64
		t.Errorf("levels are off by %d of 65535 on average", mean)
	}
}

func TestASixteenBitMaskOfSmallNumbersIsNotBlack(t *testing.T) {
	for stored, want := range map[uint16]uint8{1: 1, 255: 255, 0x8080: 128, 0xffff: 255} {
		mask := image.NewGray16(image.Rect(0, 0, 2, 1))
		mask.SetGray16(1, 0, color.Gray16{stored})
		got, err := DecodeMask(pngWith(t, mask, "tEXt", nil))
		if err != nil || !bytes.Equal(got.Pix, []uint8{0, 0, 0, 255, want, want, want, 255}) {
			t.Errorf("%d gives %v, %v; want %d", stored, got, err, want)
		}
	}
}
