// Package frontend embeds the web app that `make web` builds.
package frontend

import (
	"embed"
	"io/fs"
)

//go:embed dist
var dist embed.FS

// Placeholder is the page to show when the web app was not built.
//
//go:embed dist/placeholder.html
var Placeholder []byte

// App returns the files of the web app: none in a build without it.
func App() (fs.FS, error) {
	return fs.Sub(dist, "dist/app")
}
