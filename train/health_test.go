package train

import (
	"image"
	"math/rand/v2"
	"testing"

	"frost/train/internal/traintest"
)

func noisePictures(count int) (pictures []*image.NRGBA) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		picture := image.NewNRGBA(image.Rect(0, 0, 24, 24))
		for at := range picture.Pix {
			picture.Pix[at] = uint8(random.IntN(256))
		}
		pictures = append(pictures, picture)
	}
	return pictures
}

func mapped(pictures []*image.NRGBA, change func(at int, value uint8) uint8) (results []*image.NRGBA) {
	for _, picture := range pictures {
		result := image.NewNRGBA(picture.Rect)
		for at, value := range picture.Pix {
			result.Pix[at] = change(at, value)
		}
		results = append(results, result)
	}
	return results
}

func TestDiagnose(t *testing.T) {
	inputs := noisePictures(4)
	for name, c := range map[string]struct {
		change func(at int, value uint8) uint8
		step   int
		want   string
	}{
		"night":         {func(_ int, v uint8) uint8 { return v / 6 }, 5000, HealthOK},
		"a small patch": {func(at int, v uint8) uint8 { return map[bool]uint8{true: 255 - v, false: v}[at < 100] }, 5000, HealthOK},
		"an early copy": {func(_ int, v uint8) uint8 { return v }, 500, HealthOK},
		"a late copy":   {func(_ int, v uint8) uint8 { return v | 1 }, 5000, HealthCopying},
		"a negative":    {func(_ int, v uint8) uint8 { return 200 - v/2 }, 500, HealthInverting},
		"flat":          {func(int, uint8) uint8 { return 90 }, 500, HealthCollapsing},
		"one picture":   {func(at int, v uint8) uint8 { return inputs[0].Pix[at]/2 + v/16 }, 500, HealthCollapsing},
		"a first try":   {func(int, uint8) uint8 { return 90 }, 10, HealthOK},
	} {
		if got := diagnose("a → b", inputs, mapped(inputs, c.change), c.step); got.State != c.want {
			t.Errorf("%s is %+v, want %s", name, got, c.want)
		}
	}
}

func TestHealthIsSaidWhenItChanges(t *testing.T) {
	progress, pictures := &traintest.Progress{}, noisePictures(2)
	dark := mapped(pictures, func(_ int, v uint8) uint8 { return v / 2 })
	l := &loop{health: healthy, trainer: &trainer{
		Options: Options{Progress: progress}, config: tiny(t), previews: [2][]*image.NRGBA{pictures, pictures}, step: 2000,
	}}
	l.checkHealth([2][]*image.NRGBA{dark, pictures})
	l.step = 3000
	l.checkHealth([2][]*image.NRGBA{dark, dark})
	progress.WantSaid(t, "step 2000: night → day is only copying its input", "step 3000: training is no longer copying")
}
