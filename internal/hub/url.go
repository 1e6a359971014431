package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
)

func (s Source) planURL(ctx context.Context) (plan, error) {
	if len(s.Files) != 1 {
		return plan{}, fmt.Errorf("a URL is one file, and it needs %s", s.fileNames())
	}
	// Not every server answers HEAD, and a signed link may be good for GET alone.
	response, err := peek(ctx, http.MethodGet, s.Location, nil)
	if err != nil {
		return plan{}, err
	}
	if strings.HasPrefix(response.header.Get("Content-Type"), "text/html") {
		return plan{}, errors.New("the server sent a web page in place of the file")
	}
	// The partial file is named after the version, so that two versions are never joined.
	version := cmp.Or(response.header.Get("Etag"), response.header.Get("Last-Modified"))
	digest := sha256.Sum256(fmt.Append(nil, version, response.size))
	path := filepath.Join(s.downloadDir(), s.Files[0][0])
	d := download{
		name: s.Files[0][0], url: s.Location, size: response.size, check: checksum{hex: s.SHA256},
		path: path, partial: fmt.Sprintf("%s.%x.incomplete", path, digest[:4]), lock: path + ".lock",
		resumable: version != "" || s.SHA256 != "",
	}
	if !strings.HasPrefix(version, "W/") {
		d.version = version
	}
	return plan{s, []download{d}, func() error { return nil }}, nil
}
