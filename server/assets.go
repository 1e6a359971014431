package server

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/labstack/echo/v4"

	"frost/frontend"
)

// textTypes are the assets worth compressing. The types are spelled out
// because the system's table, which package mime reads, is often wrong on Windows.
var textTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
}

// asset is one file of the web app.
type asset struct {
	name, route, caching string
	plain                []byte
	gzipped              func() ([]byte, error)
}

func loadAssets(app fs.FS) ([]*asset, error) {
	page, err := fs.ReadFile(app, "index.html")
	if errors.Is(err, fs.ErrNotExist) {
		page, err = frontend.Placeholder, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the web app: %w", err)
	}
	assets := []*asset{newAsset("index.html", "/", "no-cache", page)}
	names, _ := fs.Glob(app, "assets/*") // only a bad pattern fails
	for _, name := range names {
		data, err := fs.ReadFile(app, name)
		if err != nil {
			return nil, fmt.Errorf("read the web app: %w", err)
		}
		// These files have a hash of their content in their names.
		assets = append(assets, newAsset(name, "/"+name, "max-age=31536000, immutable", data))
	}
	return assets, nil
}

func newAsset(name, route, caching string, data []byte) *asset {
	return &asset{name: name, route: route, caching: caching, plain: data, gzipped: sync.OnceValues(func() ([]byte, error) {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, err := writer.Write(data)
		err = errors.Join(err, writer.Close())
		return packed.Bytes(), err
	})}
}

func (a *asset) serve(c echo.Context) (err error) {
	header, body := c.Response().Header(), a.plain
	header.Set(echo.HeaderCacheControl, a.caching)
	if contentType, ok := textTypes[path.Ext(a.name)]; ok {
		header.Set(echo.HeaderContentType, contentType)
		header.Set(echo.HeaderVary, echo.HeaderAcceptEncoding)
		if strings.Contains(c.Request().Header.Get(echo.HeaderAcceptEncoding), "gzip") {
			if body, err = a.gzipped(); err != nil {
				return err
			}
			header.Set(echo.HeaderContentEncoding, "gzip")
		}
	}
	http.ServeContent(c.Response(), c.Request(), a.name, time.Time{}, bytes.NewReader(body))
	return nil
}
