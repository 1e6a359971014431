//go:build nodynamic

package photo

import (
	_ "unsafe" // for go:linkname

	// Without the build tag, these packages would load the system's libraries into every command.
	_ "github.com/gen2brain/avif"
	_ "github.com/gen2brain/heic"
)

// Only the packages' WebAssembly is used. Their Go functions free a picture
// before they return it, which spoils its first pixels, misjudge the rows of a
// narrow HEIC, and return a blank frame for a damaged AVIF.

//go:linkname heicModule github.com/gen2brain/heic.heifWasm
var heicModule []byte

//go:linkname avifModule github.com/gen2brain/avif.decodeWasm
var avifModule []byte
