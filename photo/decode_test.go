package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func samples(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/samples/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples (%v)", err)
	}
	return paths
}

func wantPixels(t *testing.T, got *image.NRGBA, want image.Image, tolerance int) {
	t.Helper()
	if got.Rect != want.Bounds() {
		t.Fatalf("bounds are %v, want %v", got.Rect, want.Bounds())
	}
	for i, level := range toNRGBA(want).Pix {
		if difference := int(got.Pix[i]) - int(level); max(difference, -difference) > tolerance {
			t.Fatalf("channel %d of pixel %d is %d, want %d", i%4, i/4, got.Pix[i], level)
		}
	}
}

func TestDecodeAgreesWithPillow(t *testing.T) {
	for _, path := range samples(t) {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			if isHEIF(name) {
				needHEIF(t)
			}
			want, err := png.Decode(bytes.NewReader(readFile(t, "testdata/expected/"+name+".png")))
			if err != nil {
				t.Fatal(err)
			}
			got, err := Read(path)
			if err != nil {
				t.Fatal(err)
			}
			tolerance := 0
			if strings.HasSuffix(name, ".jpg") || strings.HasPrefix(name, "jpeg_") || strings.HasSuffix(name, ".webp") || isHEIF(name) {
				tolerance = 3 // transforms round differently
			} else if strings.HasPrefix(name, "profile") {
				tolerance = 1
			}
			wantPixels(t, got, want, tolerance)
		})
	}
}

func TestGIFFrameKeepsItsPlaceOnTheCanvas(t *testing.T) {
	red := color.NRGBA{255, 0, 0, 255}
	frame := image.NewPaletted(image.Rect(2, 1, 3, 2), color.Palette{red})
	var file bytes.Buffer
	animation := &gif.GIF{Image: []*image.Paletted{frame}, Delay: []int{0}, Config: image.Config{Width: 5, Height: 4}}
	if err := gif.EncodeAll(&file, animation); err != nil {
		t.Fatal(err)
	}
	got, err := Decode(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	want := image.NewNRGBA(image.Rect(0, 0, 5, 4))
	want.SetNRGBA(2, 1, red)
	wantPixels(t, got, want, 0)
}

func TestDecodeNamesTheCause(t *testing.T) {
	huge := readFile(t, "testdata/samples/plain.bmp")
	binary.LittleEndian.PutUint32(huge[18:], 20_000)
	binary.LittleEndian.PutUint32(huge[22:], 20_000)
	thin := readFile(t, "testdata/samples/plain.bmp")
	binary.LittleEndian.PutUint32(thin[18:], maxSide+1)
	thumbnail := readFile(t, "testdata/samples/orientation6.tiff")
	copy(findTag(thumbnail, orientationTag).entry, "\xfe\x00\x04\x00\x01\x00\x00\x00\x01\x00\x00\x00")
	jpeg := readFile(t, "testdata/samples/grey.jpg")
	for _, c := range []struct {
		data    []byte
		is      error
		message string
	}{
		{nil, ErrFormat, "empty"},
		{[]byte("<html>Not found</html>"), ErrFormat, "save it as"},
		{[]byte("\x00\x00\x00\x18ftypheic"), nil, "HEIC is damaged"},
		{[]byte("\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isommp41"), ErrFormat, "it is a video"},
		{[]byte("\x00\x00\x00\x14ftypqt  \x00\x00\x00\x00qt  "), ErrFormat, "it is a video"},
		{[]byte("\x1a\x45\xdf\xa3webm"), ErrFormat, "it is a video"},
		{[]byte("RIFF\x00\x00\x00\x00AVI LIST"), ErrFormat, "it is a video"},
		{[]byte("\x00\x00\x00\x18ftypcrx "), ErrFormat, "raw file"},
		{thumbnail, ErrFormat, "raw file"},
		{[]byte("II+\x00\x08\x00\x00\x00"), ErrFormat, "BigTIFF"},
		{[]byte("BMW photos are in the other folder"), ErrFormat, "save it as"},
		{thin, ErrTooLarge, "a side over"},
		{huge, ErrTooLarge, "20000x20000"},
		{jpeg[:len(jpeg)-40], nil, "JPEG is damaged, cut short"},
	} {
		_, err := Decode(c.data)
		if err == nil || !strings.Contains(err.Error(), c.message) || (c.is != nil && !errors.Is(err, c.is)) {
			t.Errorf("got the error %v, want %v with %q", err, c.is, c.message)
		}
	}
}

func TestReadNamesTheFile(t *testing.T) {
	if _, err := Read("decode_test.go"); err == nil || !strings.Contains(err.Error(), "decode_test.go") {
		t.Errorf("got the error %v, want one that names the file", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, path := range samples(f) {
		if !isHEIF(path) { // their decoders are not ours, and take long to start
			f.Add(readFile(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		img, err := Decode(data)
		if err == nil && (img.Rect.Empty() || img.Rect.Min != image.Point{}) {
			t.Errorf("decoded to the bounds %v", img.Rect)
		}
	})
}
