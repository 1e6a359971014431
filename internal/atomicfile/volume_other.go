//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

// Only Linux can sync one file system and wait for it.
type volume struct{}

func volumeOf(*os.File) (where volume, syncable bool) { return where, false }

func syncVolume(string) error { return errors.ErrUnsupported }
