package server

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/model"
	"frost/model/turbo/seeded"
	"frost/model/weights"
)

func TestModelsGoUpAndDown(t *testing.T) {
	server := start(t)
	file := server.call(t, "GET /api/v1/models/tiny", nil, nil)
	file.want(t, 200, "frost_model_version")
	server.call(t, "POST /api/v1/models?name=caf%C3%A9", nil, bytes.NewReader(file.body)).want(t, 201, `"name":"café","family":"cyclegan","domain_a":"day"`)
	server.call(t, "GET /api/v1/models", nil, nil).want(t, 200, `"name":"café"`)
	server.call(t, "GET /api/v1/models/caf%c3%a9", nil, nil).want(t, 200, string(file.body))
	server.translatePhoto(t, "model=caf%C3%A9").want(t, 200, string(server.translatePhoto(t, "model=tiny").body))

	header, body := formOf("file", "x.safetensors", string(file.body))
	server.call(t, "POST /api/v1/models?name=form&domain_a=noon", header, body).want(t, 201, `"domain_a":"noon"`)
	server.call(t, "DELETE /api/v1/models/form", nil, nil).want(t, 204, "")
	server.call(t, "DELETE /api/v1/models/form", nil, nil).want(t, 404, "no model")
	server.call(t, "DELETE /api/v1/models/tiny", nil, nil).want(t, 409, "cannot be deleted")
	server.call(t, "GET /api/v1/models/..%2Ffrost.db", nil, nil).want(t, 404, "no model")
	for name, status := range map[string]int{"caf%C3%A9": 409, "tiny": 409, "": 400, "../up": 400} {
		server.call(t, "POST /api/v1/models?name="+name, nil, bytes.NewReader(file.body)).want(t, status, "name")
	}
	server.wantNoUploadsLeft(t)
}

func TestUploadedModelsAreNotTrusted(t *testing.T) {
	server := start(t, func(c *Config) { c.Limits.ModelBytes = 8 << 20 })
	sound := server.call(t, "GET /api/v1/models/tiny", nil, nil).body
	claiming := func(key, value string) io.Reader {
		file, path := must(weights.Decode(bytes.Clone(sound))), filepath.Join(t.TempDir(), model.FileName)
		file.Metadata[key] = value
		must(0, file.Save(path))
		return bytes.NewReader(must(os.ReadFile(path)))
	}
	for name, c := range map[string]struct {
		body   io.Reader
		status int
		text   string
	}{
		"text":      {strings.NewReader("hello, world"), 422, "the upload: is not a safetensors"},
		"empty":     {nil, 422, "the upload"},
		"cut":       {bytes.NewReader(sound[:len(sound)-8]), 422, "damaged"},
		"huge":      {claiming("shape", `{"resnet":{"width":4096,"blocks":1024,"norm":"instance"}}`), 422, "the upload"},
		"own base":  {bytes.NewReader(must(os.ReadFile(filepath.Join(seeded.Folder(t), model.FileName)))), 422, "names a base"},
		"too large": {io.MultiReader(bytes.NewReader(make([]byte, 8<<20+1))), 413, "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			reply := server.call(t, "POST /api/v1/models?name=x", nil, c.body)
			if reply.want(t, c.status, c.text); bytes.Contains(reply.body, []byte(server.dataDir())) {
				t.Errorf("the reply gives a path away: %s", reply.body)
			}
		})
	}
	server.wantNoUploadsLeft(t)
}
