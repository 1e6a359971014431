package photo

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func isHEIF(path string) bool { return slices.Contains([]string{".heic", ".avif"}, filepath.Ext(path)) }

func needHEIF(t *testing.T) {
	t.Helper()
	if heicModule == nil {
		t.Skip("HEIC and AVIF need -tags nodynamic")
	}
}

func TestABuildWithoutHEIFSaysHowToGetIt(t *testing.T) {
	if _, err := newSandboxed(new([]byte)).open(nil, image.Point{}); !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), "with make") {
		t.Errorf("got the error %v", err)
	}
}

func TestDamagedHEIFIsRefused(t *testing.T) {
	needHEIF(t)
	for _, name := range []string{"orientation1.heic", "orientation1.avif"} {
		whole := readFile(t, "testdata/samples/"+name)
		blanked := bytes.Clone(whole)
		clear(findBox(boxes(blanked), "mdat").body)
		for _, data := range [][]byte{whole[:len(whole)-9], whole[:100], blanked} {
			if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), "is damaged") || strings.Contains(err.Error(), "\n") {
				t.Errorf("%d bytes of %s give the error %v", len(data), name, err)
			}
		}
	}
}

func TestHugeHEIFIsRefusedByItsHeader(t *testing.T) {
	data := readFile(t, "testdata/samples/orientation1.avif")
	copy(findBox(parseHEIF(data).properties, "ispe").body[4:], bigEndian(4, 16_000, 9_000))
	if _, err := Decode(data); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got the error %v", err)
	}
}

func TestADecoderGetsOnlyTheMemoryThatItsPictureNeeds(t *testing.T) {
	needHEIF(t)
	instance, err := libheif.open([]byte("file"), image.Pt(100, 100))
	if err != nil {
		t.Fatal(err)
	}
	defer instance.close()
	if small, huge := instance.allocate(1<<20), instance.allocate(200<<20); small == 0 || huge != 0 {
		t.Errorf("1 MiB is at %d and 200 MiB at %d", small, huge)
	}
}

func TestHEICIsRecognisedUnderTheGeneralBrand(t *testing.T) {
	needHEIF(t)
	data := readFile(t, "testdata/samples/dot.heic")
	copy(data[8:], "mif1")
	if _, err := Decode(data); err != nil {
		t.Error(err)
	}
}

func TestHEICInDisplayP3IsConverted(t *testing.T) {
	needHEIF(t)
	stored, storedErr := Read("testdata/srgb.heic")
	got, err := Read("testdata/display_p3.heic")
	if err := errors.Join(storedErr, err); err != nil {
		t.Fatal(err)
	}
	wantPixels(t, got, metadata{codes: codePoints{12, 13}}.toSRGB(stored), 0)
}

func TestCodePoints(t *testing.T) {
	for _, c := range []struct {
		codes        codePoints
		stored, want [3]float64
	}{
		{codePoints{2, 2}, [3]float64{0.2, 0.4, 0.6}, [3]float64{0.2, 0.4, 0.6}},
		// sRGB's red and green, as CSS Color 4 converts them.
		{codePoints{12, 13}, [3]float64{0.91749, 0.20029, 0.13856}, [3]float64{1, 0, 0}},
		{codePoints{12, 13}, [3]float64{0.4584, 0.98526, 0.29829}, [3]float64{0, 1, 0}},
		// BT.2408 puts an 18% grey card at 38% in both HDR curves, and at 26 of white's 203 nits.
		{codePoints{9, 16}, [3]float64{0.38, 0.38, 0.38}, [3]float64{0.393, 0.393, 0.393}},
		{codePoints{9, 18}, [3]float64{0.38, 0.38, 0.38}, [3]float64{0.393, 0.393, 0.393}},
	} {
		img := image.NewNRGBA64(image.Rect(0, 0, 1, 1))
		img.SetNRGBA64(0, 0, color.NRGBA64{uint16(c.stored[0] * 65535), uint16(c.stored[1] * 65535), uint16(c.stored[2] * 65535), 65535})
		got := metadata{codes: c.codes}.show(img).Deep.NRGBA64At(0, 0)
		for i, level := range []uint16{got.R, got.G, got.B} {
			if math.Abs(float64(level)/65535-c.want[i]) > 0.004 {
				t.Errorf("%v in %v gives %v, want %v", c.stored, c.codes, got, c.want)
			}
		}
	}
}
