package server

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"mime/multipart"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"frost/engine"
	"frost/masks"
	"frost/model"
	"frost/photo"
)

func TestTranslateGivesTheModelsPixels(t *testing.T) {
	server := start(t)
	for _, c := range []struct {
		query    string
		model    int
		options  model.Options
		mode     masks.Mode
		encoding photo.Encoding
	}{
		{query: "", mode: masks.Fuzzy},
		{query: "model=tiny&direction=b2a&mask-mode=binary", options: model.Options{Direction: model.B2A}, mode: masks.Binary},
		{query: "model=back&size=24", model: 1, options: model.Options{Direction: model.B2A, Size: 24}, mode: masks.Fuzzy},
		{query: "size=native&mask-mode=fuzzy_rough", options: model.Options{Size: model.SizeNative}, mode: masks.FuzzyRough},
		{query: "format=jpeg&quality=40", mode: masks.Fuzzy, encoding: photo.Encoding{Format: photo.JPEG, Quality: 40}},
	} {
		t.Run(c.query, func(t *testing.T) {
			want := expect(t, server.config.Models[c.model], c.options)
			reply := server.translatePhoto(t, c.query)
			if !bytes.Equal(reply.body, must(encode(want.result, c.encoding))) {
				t.Fatalf("status %d: the file is not the model's own translation", reply.status)
			}
			if _, format, _ := image.DecodeConfig(bytes.NewReader(reply.body)); reply.header.Get("Content-Type") != "image/"+format {
				t.Errorf("a %s is sent as %s", format, reply.header.Get("Content-Type"))
			}
			if _, drift := want.drift(t, c.mode); must(strconv.ParseFloat(reply.header.Get(driftHeader), 64)) != drift {
				t.Errorf("drift is %s, want %v", reply.header.Get(driftHeader), drift)
			}
		})
	}
}

func TestTranslateRefusesBadQueries(t *testing.T) {
	server := start(t)
	path := filepath.Join(t.TempDir(), "real.safetensors")
	if err := server.config.Models[0].Save(path); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		query  string
		status int
		text   string
	}{
		{"mask_mode=fuzzy", 400, `"mask_mode" is unknown`},
		{"size=8&size=16", 400, "repeated"},
		{"size=%zz", 400, "malformed"},
		{"model=zebra", 404, "this server has tiny, back"},
		{"model=" + path, 404, "no model"},
		{"model=back&direction=a2b", 400, "one-way"},
		{"direction=up", 400, "a2b or b2a"},
		{"size=-3", 400, "auto, native"},
		{"size=4096", 422, "working size 6144x4096"},
		{"format=pdf", 400, "pdf"},
		{"format=jpeg&quality=0", 400, "1 to 100"},
		{"format=jpeg&quality=101", 400, "1 to 100"},
		{"lock=half", 400, "number from 0 to 1"},
		{"detail=-1", 400, "from 0 to 1"},
		{"prompt=night", 400, "takes no prompt"},
		{"mask-mode=soft", 400, "soft"},
	} {
		t.Run(c.query, func(t *testing.T) { server.translatePhoto(t, c.query).want(t, c.status, c.text) })
	}
}

func form(data []byte, fields ...string) (headers, io.Reader) {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	for _, field := range fields {
		must(must(writer.CreateFormFile(field, "photo.png")).Write(data))
	}
	must(0, writer.Close())
	return headers{"Content-Type": writer.FormDataContentType()}, &body
}

func TestTranslateUploads(t *testing.T) {
	file := pngOf(testPhoto())
	server := start(t, func(c *Config) { c.Limits.UploadBytes = int64(len(file)) })
	post := func(header headers, body io.Reader) response {
		return server.call(t, "POST /api/v1/translate", header, body)
	}
	want := string(server.translatePhoto(t, "").body)
	huge := strings.Repeat("x", len(file)+2*formBytes)
	for name, c := range map[string]struct {
		reply  response
		status int
		text   string
	}{
		"form":                 {post(form(file, "image")), 200, want},
		"curl's default type":  {post(headers{"Content-Type": "application/x-www-form-urlencoded"}, bytes.NewReader(file)), 200, want},
		"other field":          {post(form(file, "file")), 400, `"file" is not expected`},
		"two images":           {post(form(file, "image", "image")), 400, "send one field"},
		"empty form":           {post(form(nil)), 400, "no image"},
		"no body":              {post(nil, nil), 400, "no image"},
		"text":                 {post(nil, strings.NewReader("hello")), 415, "not a picture"},
		"cut short":            {post(nil, bytes.NewReader(file[:len(file)/2])), 422, "damaged"},
		"too many pixels":      {post(nil, strings.NewReader("GIF89a\xff\xff\xff\xff\x00\x00\x00")), 413, "65535x65535"},
		"one byte over":        {post(nil, strings.NewReader(string(file)+"x")), 413, "larger than"},
		"over, stated length":  {post(nil, strings.NewReader(huge)), 413, "larger than"},
		"over, unknown length": {post(nil, io.MultiReader(strings.NewReader(huge))), 413, "larger than"},
		"over, in a form":      {post(form([]byte(string(file)+"x"), "image")), 413, "larger than"},
	} {
		t.Run(name, func(t *testing.T) { c.reply.want(t, c.status, c.text) })
	}
}

func TestTranslateRefusesWhenFull(t *testing.T) {
	gate := newGate()
	server := start(t, gate.install, func(c *Config) { c.Limits.Requests = 1 })
	first := make(chan response)
	go func() { first <- server.translatePhoto(t, "") }()
	<-gate.reached
	server.translatePhoto(t, "").want(t, 503, "try again")
	close(gate.open)
	(<-first).want(t, 200, "PNG")
}

func TestFailuresOfTheNetwork(t *testing.T) {
	for name, c := range map[string]struct {
		hook   func(context.Context) error
		status int
		text   string
	}{
		"error":  {func(context.Context) error { return errors.New("private") }, 500, "its log has the cause"},
		"panic":  {func(context.Context) error { panic("private") }, 500, "its log has the cause"},
		"memory": {func(context.Context) error { return engine.ErrMemory }, 422, "smaller size"},
	} {
		t.Run(name, func(t *testing.T) { start(t, onRun(c.hook)).translatePhoto(t, "").want(t, c.status, c.text) })
	}
}
