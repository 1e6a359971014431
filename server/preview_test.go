package server

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"frost/masks"
	"frost/model"
	"frost/photo"
	"frost/wasm/maskwire"
)

// page is a client of the preview socket.
type page struct {
	t    *testing.T
	conn *websocket.Conn
}

func (r running) dial(t *testing.T) page {
	t.Helper()
	conn, _, err := new(websocket.Dialer).Dial("ws://"+r.host+"/api/v1/preview?token="+r.config.Access.Token(), nil) //nolint:bodyclose // the connection owns it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	must(0, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	return page{t, conn}
}

func message(id uint32, kind string, settings settingsText, parts ...part) []byte {
	var data bytes.Buffer
	must(0, encodeMessage(&data, previewRequest{envelope: envelope{id, kind, parts}, settingsText: settings}, parts))
	return data.Bytes()
}

func (p page) send(data []byte) { must(0, p.conn.WriteMessage(websocket.BinaryMessage, data)) }

func (p page) receive(id uint32, kind string) (reply previewReply) {
	p.t.Helper()
	for reply = p.next(); reply.Type == typeProgress && kind != typeProgress; {
		reply = p.next()
	}
	if reply.ID != id || reply.Type != kind {
		p.t.Fatalf("got %s %d (%v), want %s %d", reply.Type, reply.ID, reply.Problem, kind, id)
	}
	return reply
}

func (p page) next() (reply previewReply) {
	p.t.Helper()
	_, data, err := p.conn.ReadMessage()
	if err == nil {
		err = decodeMessage(data, &reply, &reply.envelope)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return reply
}

// whenRead makes a later receive call onRead once the server has read all that was sent.
func (p page) whenRead(onRead func()) {
	p.conn.SetPongHandler(func(string) error { onRead(); return nil })
	must(0, p.conn.WriteMessage(websocket.PingMessage, nil))
}

func imagePart() part { return newPart(partImage, pngOf(testPhoto())) }

func maskPart(mask *masks.Mask) part {
	return newPart(partMask, must(maskwire.Pack(maskwire.Raw(mask))))
}

func partOf(reply previewReply, name string) []byte { return reply.files()[name] }

func (e expectation) checkFrame(t *testing.T, frame previewReply, mode masks.Mode) {
	t.Helper()
	heat, drift := e.drift(t, mode)
	if *frame.Drift != drift || frame.Heat != (dimensions{heat.Width, heat.Height}) || !bytes.Equal(partOf(frame, partHeat), maskwire.Raw(heat)) {
		t.Errorf("%s: drift is %v on %v, want %v and its heat map", mode, *frame.Drift, frame.Heat, drift)
	}
	if !bytes.Equal(partOf(frame, partPicture), must(encodeForDisplay(e.result))) {
		t.Errorf("%s: the picture is not the model's own translation", mode)
	}
}

func TestPreviewKeepsTheTranslationWhileMasksChange(t *testing.T) {
	var runs atomic.Int32
	server := start(t, onRun(func(context.Context) error { runs.Add(1); return nil }), func(c *Config) {
		c.Access = must(NewAccess(loopback, "localhost", "secret", nil))
	})
	want := expect(t, server.config.Models[0], model.Options{})
	page := server.dial(t)
	page.send(message(1, typePrepare, settingsText{}, imagePart()))
	source := page.receive(1, typeSource)
	if source.Photo != (dimensions{60, 40}) || source.Working != (dimensions{48, 32}) || !bytes.Equal(partOf(source, partPixels), want.working.Pix) {
		t.Fatalf("got a %v photo at %v, or other pixels than the network's", source.Photo, source.Working)
	}
	for _, mode := range masks.Modes() {
		page.send(message(2, typeRender, settingsText{}, maskPart(want.mask(mode))))
		want.checkFrame(t, page.receive(2, typeFrame), mode)
	}
	if runs.Load() != 1 {
		t.Errorf("three masks ran the network %d times", runs.Load())
	}
	page.send(message(3, typeRender, settingsText{Direction: "b2a"}, maskPart(want.mask(masks.Fuzzy))))
	expect(t, server.config.Models[0], model.Options{Direction: model.B2A}).checkFrame(t, page.receive(3, typeFrame), masks.Fuzzy)
}

func TestPreviewFollowsANewImage(t *testing.T) {
	page := start(t).dial(t)
	page.send(message(1, typePrepare, settingsText{}, imagePart()))
	page.receive(1, typeSource)
	page.send(message(2, typePrepare, settingsText{}, newPart(partImage, pngOf(image.NewNRGBA(image.Rect(0, 0, 3200, 8))))))
	source := page.receive(2, typeSource)
	picture := must(photo.Decode(partOf(source, partPicture)))
	if source.Photo != (dimensions{3200, 8}) || dimensionsOf(picture) != source.Photo || picture.Opaque() {
		t.Errorf("a clear %v photo is shown at %v, opaque: %v", source.Photo, dimensionsOf(picture), picture.Opaque())
	}
}

func TestNewSettingsCancelTheRunningRequest(t *testing.T) {
	gate := newGate()
	server := start(t, gate.install)
	want := expect(t, server.config.Models[0], model.Options{Direction: model.B2A})
	page := server.dial(t)
	page.send(message(1, typeRender, settingsText{}, imagePart(), maskPart(want.mask(masks.Fuzzy))))
	<-gate.reached
	page.send(message(2, typeRender, settingsText{Direction: "b2a"}, maskPart(want.mask(masks.Fuzzy))))
	<-gate.reached // which the second can only do once the first is cancelled
	close(gate.open)
	want.checkFrame(t, page.receive(2, typeFrame), masks.Fuzzy)
}

func TestNewMasksReplaceEachOtherAndLetTheNetworkFinish(t *testing.T) {
	gate := newGate()
	server := start(t, gate.install)
	want := expect(t, server.config.Models[0], model.Options{})
	page := server.dial(t)
	page.send(message(1, typeRender, settingsText{}, imagePart(), maskPart(want.mask(masks.Fuzzy))))
	<-gate.reached
	page.send(message(2, typeRender, settingsText{}, maskPart(want.mask(masks.FuzzyRough))))
	page.send(message(3, typeRender, settingsText{}, maskPart(want.mask(masks.Binary))))
	page.whenRead(func() { close(gate.open) })
	page.receive(1, typeFrame)
	want.checkFrame(t, page.receive(3, typeFrame), masks.Binary)
	if len(gate.reached) > 0 {
		t.Error("the network ran again")
	}
}

func TestPreviewRefusalsLeaveTheSocketUsable(t *testing.T) {
	server := start(t, func(c *Config) { c.Limits.UploadBytes = int64(imagePart().Bytes) })
	raw := func(header, body string) []byte {
		return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(header))), []byte(header+body))
	}
	none, smallMask := settingsText{}, maskPart(&masks.Mask{Values: make([]float32, 4)})
	wholeMask := maskPart(&masks.Mask{Values: make([]float32, 48*32)})
	for name, c := range map[string]struct {
		data   []byte
		id     uint32
		status int
		text   string
	}{
		"empty":           {nil, 0, 400, "header's length"},
		"plain text":      {[]byte("hello there"), 0, 400, "header's length"},
		"not JSON":        {raw("{", ""), 0, 400, "not valid"},
		"unknown setting": {raw(`{"id":7,"colour":1}`, ""), 7, 400, "colour"},
		"short part":      {raw(`{"id":7,"parts":[{"name":"image","bytes":9}]}`, "x"), 7, 400, "9 bytes"},
		"negative part":   {raw(`{"id":7,"parts":[{"name":"image","bytes":-1}]}`, ""), 7, 400, "-1 bytes"},
		"unlisted bytes":  {raw(`{"id":7}`, "x"), 7, 400, "does not list"},
		"unknown type":    {message(7, "paint", none, imagePart()), 7, 400, "paint"},
		"unknown part":    {message(7, typePrepare, none, newPart("brush", nil)), 7, 400, "brush"},
		"no image":        {message(7, typePrepare, none), 7, 400, "no image yet"},
		"not an image":    {message(7, typePrepare, none, newPart(partImage, []byte("hello"))), 7, 415, "not a picture"},
		"large image":     {message(7, typePrepare, none, newPart(partImage, append(imagePart().data, 0))), 7, 413, "larger than"},
		"unknown model":   {message(7, typePrepare, settingsText{Model: "zebra"}, imagePart()), 7, 404, "zebra"},
		"no mask":         {message(7, typeRender, none, imagePart()), 7, 400, "needs the part mask"},
		"view outside":    {raw(`{"id":7,"type":"prepare","view":{"right":2,"bottom":1},"parts":[{"name":"image","bytes":1}]}`, "x"), 7, 400, "from 0 to 1"},
		"huge view":       {raw(`{"id":7,"type":"prepare","view":{"right":1,"bottom":1,"width":5000,"height":5000},"parts":[{"name":"image","bytes":1}]}`, "x"), 7, 400, "5000x5000"},
		"huge layer":      {message(7, typeRender, none, imagePart(), wholeMask, newPart(partEdits, []byte("GIF89a\xff\x0f\xff\x0f\x00\x00\x00"))), 7, 413, "4095x4095"},
		"bad lock":        {message(7, typeRender, settingsText{Lock: "2"}, imagePart(), wholeMask), 7, 400, "lock is 2"},
		"wrong mask":      {message(7, typeRender, none, imagePart(), smallMask), 7, 400, "48x32"},
	} {
		t.Run(name, func(t *testing.T) {
			page := server.dial(t)
			page.send(c.data)
			if got := page.receive(c.id, typeError).Problem; got.Status != c.status || !strings.Contains(got.Detail, c.text) {
				t.Errorf("got %d %q, want %d with %q", got.Status, got.Detail, c.status, c.text)
			}
			page.send(message(8, typePrepare, none, imagePart()))
			page.receive(8, typeSource)
		})
	}
}

func TestPreviewLimits(t *testing.T) {
	server := start(t, func(c *Config) { c.Limits.Previews, c.Limits.UploadBytes, c.Limits.WorkingPixels = 1, 10, 10 })
	page := server.dial(t)
	server.call(t, "GET /api/v1/preview", nil, nil).want(t, 503, "previews open")
	page.send(make([]byte, 2*maxHeaderBytes))
	if _, _, err := page.conn.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseMessageTooBig) {
		t.Errorf("an oversized message ended with %v", err)
	}
}
