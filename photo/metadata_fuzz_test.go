package photo

import (
	"bytes"
	"image"
	"testing"
)

// These call the parsers directly, because Decode would recover from their panics.

func seed(f *testing.F, formats ...string) {
	for _, path := range samples(f) {
		data := readFile(f, path)
		for _, format := range formats {
			if codec, _ := recognize(data); codec.name == format {
				f.Add(data)
			}
		}
	}
}

func wantUsableSteps(t *testing.T, meta metadata) {
	var img image.Image = noise(7, 5, true)
	for _, step := range meta.steps {
		img = step(img)
	}
	if size := toNRGBA(img).Rect.Size(); size.X*size.Y < 1 || size.X*size.Y > 7*5 {
		t.Errorf("a picture of 7x5 is shown at %v", size)
	}
}

func FuzzTIFFTags(f *testing.F) {
	seed(f, "TIFF")
	f.Fuzz(func(t *testing.T, data []byte) { wantUsableSteps(t, tiffMetadata(data)) })
}

func FuzzPNGChunks(f *testing.F) {
	seed(f, "PNG")
	f.Fuzz(func(t *testing.T, data []byte) { wantUsableSteps(t, pngMetadata(data)) })
}

func FuzzWebPChunks(f *testing.F) {
	seed(f, "WebP")
	f.Fuzz(func(t *testing.T, data []byte) {
		chunks := cursor(data)
		chunks.take(12)
		if frame := webpChunk(chunks, "ANMF"); !bytes.Contains(data, frame) {
			t.Errorf("the frame %x is not in the file", frame)
		}
	})
}

func FuzzHEIFBoxes(f *testing.F) {
	seed(f, "HEIC", "AVIF")
	f.Fuzz(func(t *testing.T, data []byte) {
		wantUsableSteps(t, heifMetadata(data))
		before := bytes.Clone(data)
		if wrapped := asRGBA(data); len(wrapped) <= len(data) || !bytes.Equal(data, before) {
			t.Error("wrapping lost or changed the file's bytes")
		}
	})
}

func TestAProfileCannotAskForMemory(t *testing.T) {
	profile := findTag(readFile(t, "testdata/samples/profile.tiff"), profileTag).bytes()
	if parseProfile(profile) == nil {
		t.Fatal("the sample's profile was not read")
	}
	for name, offset := range map[string]int{"count of tags": 128, "size of a tag": 140} {
		damaged := bytes.Clone(profile)
		damaged[offset] = 0xf0
		if parseProfile(damaged) != nil {
			t.Errorf("a huge %s was accepted", name)
		}
	}
}
