package server

import (
	"image"
	"testing"

	"golang.org/x/sync/semaphore"

	"frost/engine/cpu"
	"frost/masks"
	"frost/model"
	"frost/photo"
	"frost/photo/resize"
	"frost/wasm/maskwire"
)

// BenchmarkDraftFrame is the server's share of one step of a brush.
func BenchmarkDraftFrame(b *testing.B) {
	file := must(encode(resize.RGB(must(photo.Read("../frontend/samples/citrus.jpg")), 1732, 1155, resize.Bicubic), photo.Encoding{Format: photo.JPEG}))
	r := renderer{server: &Server{config: Config{Limits: DefaultLimits()}, workers: semaphore.NewWeighted(1)}}
	translator := model.NewTranslator(tinyModel("tiny", model.A2B), must(cpu.New(cpu.Options{Threads: 1})))
	next := job{target: target{&upload{file}, settings{translator, model.Options{Size: 256}}}}
	must(0, r.load(next.target))
	painting := masks.Painting{Size: image.Pt(384, 256)}
	painting.Line(masks.Brush{Radius: 0.1}, masks.Point{}, masks.Point{X: 1, Y: 1})
	mask := must(masks.Analyze(r.source.working, masks.DefaultParams())).Mask(masks.Fuzzy)
	next.Parts = []part{maskPart(mask), newPart(partEdits, must(maskwire.PNG(painting.Edits)))}
	next.Lock, next.View = "0.5", &window{Right: 1, Bottom: 1, dimensions: dimensions{600, 400}}
	next.Raw = true
	must(r.run(b.Context(), next))
	for b.Loop() {
		must(r.run(b.Context(), next))
	}
}
