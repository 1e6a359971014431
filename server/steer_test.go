package server

import (
	"bytes"
	"context"
	"image"
	"mime/multipart"
	"strconv"
	"testing"

	"frost/engine"
	"frost/masks"
	"frost/model"
	"frost/model/blend"
	"frost/photo/resize"
	"frost/wasm/maskwire"
)

func (r running) postForm(t *testing.T, query string, parts ...part) response {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	for _, part := range parts {
		must(must(writer.CreateFormFile(part.Name, "file.png")).Write(part.data))
	}
	must(0, writer.Close())
	return r.call(t, "POST /api/v1/translate?"+query, headers{"Content-Type": writer.FormDataContentType()}, &body)
}

func TestStrokesGiveOneResultByEveryRoute(t *testing.T) {
	server, painting := start(t), masks.Painting{Size: image.Pt(48, 32)}
	painting.Line(masks.Brush{Tool: masks.FreeTool, Radius: 0.2}, masks.Point{}, masks.Point{Y: 1})
	painting.Line(masks.Brush{Tool: masks.ProtectTool, Radius: 0.2}, masks.Point{X: 1}, masks.Point{X: 1, Y: 1})
	settings := blend.Settings{Lock: 0.8, Detail: 0.5, MaskMode: masks.Binary, Edits: painting.Edits, Protect: painting.Protect}
	plain := expect(t, server.config.Models[0], model.Options{})
	want, drift, err := blend.NewPair(image.Pt(60, 40), plain.working, plain.translated).Finish(testPhoto(), settings)
	if err != nil || bytes.Equal(want.Pix, plain.result.Pix) {
		t.Fatalf("the settings change nothing (%v)", err)
	}
	parts := []part{imagePart(), newPart(partEdits, must(maskwire.PNG(painting.Edits))), newPart(partProtect, must(maskwire.PNG(painting.Protect)))}

	reply := server.postForm(t, "lock=0.8&detail=0.5&mask-mode=binary", parts...)
	if !bytes.Equal(reply.body, pngOf(want)) || must(strconv.ParseFloat(reply.header.Get(driftHeader), 64)) != drift {
		t.Errorf("the form gave status %d, another picture or another drift", reply.status)
	}
	page := server.dial(t)
	page.send(message(1, typeRender, settingsText{Lock: "0.8", Detail: "0.5"}, append(parts, maskPart(plain.mask(masks.Binary)))...))
	if frame := page.receive(1, typeFrame); !bytes.Equal(partOf(frame, partPicture), must(encodeForDisplay(want))) || *frame.Drift != drift || *frame.PlainDrift <= drift {
		t.Errorf("the socket gave another picture, or the drifts %v and %v for %v", *frame.Drift, *frame.PlainDrift, drift)
	}

	server.postForm(t, "", imagePart(), newPart(partEdits, []byte("hello"))).want(t, 415, "edits: not a picture")
	server.postForm(t, "", imagePart(), newPart(partProtect, pngOf(image.NewNRGBA(image.Rect(0, 0, 40, 60))))).want(t, 422, "same proportions")
}

func TestAFrameShowsTheViewAskedFor(t *testing.T) {
	server := start(t)
	parts := []part{imagePart(), maskPart(expect(t, server.config.Models[0], model.Options{}).mask(masks.Fuzzy))}
	view := &window{Left: 0.5, Top: 0.25, Right: 1, Bottom: 0.75, dimensions: dimensions{30, 20}}
	var request bytes.Buffer
	must(0, encodeMessage(&request, previewRequest{envelope: envelope{1, typeRender, parts}, View: view, Original: true, Raw: true}, parts))
	page := server.dial(t)
	page.send(request.Bytes())
	frame := page.receive(1, typeFrame)
	want := resize.RGB(testPhoto().SubImage(image.Rect(30, 10, 60, 30)).(*image.NRGBA), 30, 20, resize.Bicubic).Pix
	if got := len(partOf(frame, partPicture)); got != len(want) || !bytes.Equal(partOf(frame, partOriginal), want) {
		t.Errorf("the picture has %d bytes, or the original is another part", got)
	}
}

func TestASlowPassReportsProgressUntilItIsCancelled(t *testing.T) {
	cancelled := make(chan struct{})
	server := start(t, onRun(func(ctx context.Context) error {
		engine.ProgressOf(ctx)(0.25)
		<-ctx.Done()
		close(cancelled)
		return ctx.Err()
	}))
	page := server.dial(t)
	page.send(message(1, typeRender, settingsText{}, imagePart(), maskPart(expect(t, server.config.Models[0], model.Options{}).mask(masks.Fuzzy))))
	for page.receive(1, typeProgress).Done != 0.25 {
		t.Log("the pass has not begun")
	}
	page.send(message(2, typeCancel, settingsText{}))
	<-cancelled
	page.send(message(3, typePrepare, settingsText{}))
	page.receive(3, typeSource)
}
