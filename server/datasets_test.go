package server

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/server/datasets"
	"frost/server/store"
)

type files = map[string][]byte

func zipOf(content files) *bytes.Buffer {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		must(must(writer.Create(name)).Write(content[name]))
	}
	must(0, writer.Close())
	return &packed
}

// numberedPicture differs from that of any other number.
func numberedPicture(number int) []byte {
	img := testPhoto()
	img.Pix[0] = byte(number)
	return pngOf(img)
}

func twoFolders() files {
	content := files{}
	for i := range 6 {
		content[fmt.Sprintf("day/%d.png", i)], content[fmt.Sprintf("night/%d.PNG", i)] = numberedPicture(i), numberedPicture(100+i)
	}
	return content
}

func (r running) addDataset(t *testing.T) string {
	t.Helper()
	reply := r.call(t, "POST /api/v1/datasets", nil, zipOf(twoFolders()))
	reply.want(t, 201, `"name":"day2night"`)
	return decodeJSON[struct{ ID string }](t, reply).ID
}

func (r running) dataDir() string { return r.config.Jobs.Dir() }

func (r running) wantNoUploadsLeft(t *testing.T) {
	t.Helper()
	if left := must(os.ReadDir(filepath.Join(r.dataDir(), "incoming"))); len(left) > 0 {
		t.Errorf("%d uploads are left on disk", len(left))
	}
}

func TestUploadZip(t *testing.T) {
	server := start(t)
	content := files{"__MACOSX/set/._1.png": {1}, "set/.DS_Store": {1}, "set/day/notes.txt": {1}, "set/night/cut.png": numberedPicture(9)[:90]}
	for name, data := range twoFolders() {
		content["set/"+name] = data
	}
	reply := server.call(t, "POST /api/v1/datasets?name=Streets&domain_a=Night", nil, zipOf(content))
	reply.want(t, 201, `"a":{"name":"Night","train":4,"test":2,"held_out":true},"b":{"name":"day","train":4,"test":2,"held_out":true}`)
	reply.want(t, 201, `{"name":"set/day/notes.txt","reason":"it is not a picture"},{"name":"set/night/cut.png","reason":"`)
	reply.want(t, 201, `"skipped_count":2`)
	place := reply.header.Get("Location")
	server.call(t, "GET "+place, nil, nil).want(t, 200, string(reply.body))
	server.call(t, "GET /api/v1/datasets", nil, nil).want(t, 200, `"name":"Streets"`)
	server.call(t, "DELETE "+place, nil, nil).want(t, 204, "")
	server.call(t, "GET "+place, nil, nil).want(t, 404, "no data set")
	if left := must(os.ReadDir(filepath.Join(server.dataDir(), "datasets"))); len(left) > 0 {
		t.Error("its pictures are left")
	}
	server.wantNoUploadsLeft(t)
}

// formOf takes a field's name, its file's name and its content in turn.
func formOf(fields ...string) (headers, *bytes.Buffer) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for field := range slices.Chunk(fields, 3) {
		must(io.WriteString(must(form.CreateFormFile(field[0], field[1])), field[2]))
	}
	must(0, form.Close())
	return headers{"Content-Type": form.FormDataContentType()}, &body
}

func TestUploadForm(t *testing.T) {
	server := start(t)
	picture := func(n int) string { return string(numberedPicture(n)) }
	header, body := formOf("a", "x.png", picture(1), "a", "x.png", picture(2), "b", "../../../out.png", picture(3), "b", "..", picture(4), "b", strings.Repeat("n", 300)+".png", picture(5))
	reply := server.call(t, "POST /api/v1/datasets?domain_a=cats&domain_b=dogs", header, body)
	reply.want(t, 201, `"name":"cats2dogs"`)
	got := decodeJSON[struct {
		ID string
		datasets.Report
	}](t, reply)
	if got.A.Train+got.A.Test != 2 || got.SkippedCount != 2 {
		t.Errorf("the report is %+v", got)
	}
	must(os.Stat(filepath.Join(server.dataDir(), "datasets", got.ID, "trainB", "out.png")))

	header, body = formOf("file", "set.zip", zipOf(twoFolders()).String())
	server.call(t, "POST /api/v1/datasets", header, body).want(t, 201, "day2night")
	header, body = formOf("a", "x.png", picture(1), "c", "x.png", picture(1))
	server.call(t, "POST /api/v1/datasets", header, body).want(t, 400, `field "c"`)
	header, body = formOf("a", "x.png", picture(1), "b", "x.png", picture(2), "b", "y.png", picture(3))
	server.call(t, "POST /api/v1/datasets", header, io.LimitReader(body, int64(body.Len())-20)).want(t, 400, "cannot read")
	server.wantNoUploadsLeft(t)
}

func TestRefusedUploadsLeaveNothing(t *testing.T) {
	server := start(t, func(c *Config) { c.Limits.DatasetBytes, c.Limits.DatasetFiles = 100_000, 20 })
	with := func(name string, data []byte) io.Reader {
		content := twoFolders()
		content[name] = data
		return zipOf(content)
	}
	many := files{}
	for i := range 21 {
		many[fmt.Sprint("a/", i)] = nil
	}
	outside := filepath.Join(server.dataDir(), "outside.png")
	for name, c := range map[string]struct {
		query  string
		body   io.Reader
		status int
		text   string
	}{
		"climbing":      {"", with("../../../outside.png", nil), 422, "outside its folder"},
		"backslashes":   {"", with(`..\..\..\outside.png`, nil), 422, "outside its folder"},
		"absolute":      {"", with(outside, nil), 422, "outside its folder"},
		"bomb":          {"", with("day/zeros.png", make([]byte, 1<<20)), 413, "unpacks to more"},
		"many":          {"", zipOf(many), 413, "21 entries"},
		"announced":     {"", bytes.NewReader(make([]byte, 100_001)), 413, "100000 bytes"},
		"streamed":      {"", io.MultiReader(bytes.NewReader(make([]byte, 100_001))), 413, "100000 bytes"},
		"not a zip":     {"", strings.NewReader("Rar!"), 422, "zip"},
		"empty":         {"", nil, 422, "zip"},
		"three folders": {"", with("dusk/1.png", numberedPicture(1)), 422, `3 folders of pictures, among them ["day" "dusk" "night"]`},
		"two lines":     {"name=" + url.QueryEscape("a\nb"), zipOf(twoFolders()), 400, "one line"},
		"a path":        {"path=/tmp", zipOf(twoFolders()), 400, `"path" is unknown`},
	} {
		t.Run(name, func(t *testing.T) {
			server.call(t, "POST /api/v1/datasets?"+c.query, nil, c.body).want(t, c.status, c.text)
		})
	}
	if _, err := os.Stat(outside); err == nil || len(must(server.config.Jobs.Store.Datasets(t.Context(), store.Page{Limit: 1}))) > 0 {
		t.Error("a refused upload was kept")
	}
	server.wantNoUploadsLeft(t)
}
