package photo

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"sync"
)

// signatureBytes reaches past the brands that an ISO media file lists.
const signatureBytes = 64

// signature tests the hexadecimal of a file's first bytes.
type signature func(start string) bool

// startsWith compiles its pattern on first use, which most commands never come to.
func startsWith(pattern string) signature {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")") })
	return func(start string) bool { return compiled().MatchString(start) }
}

// isoBrand is an ISO media file's "ftyp", up to any one of its brands.
const isoBrand = `.{8}66747970(.{8})*`

var (
	tiffFile = startsWith(`49492a00|4d4d002a`)
	bigTIFF  = startsWith(`49492b00|4d4d002b`)
	// Canon's raw files start like a video or a TIFF.
	canonRaw = startsWith(isoBrand + `63727820|49492a00.{8}435202`)
	// MP4 and QuickTime, old QuickTime, Matroska and WebM, AVI, MPEG, Flash and Windows Media.
	video = startsWith(isoBrand + `|.{8}(6d6f6f76|6d646174|77696465)|1a45dfa3|52494646.{8}41564920|000001b[a3]|464c5601|3026b275`)
)

var errCameraRaw = fmt.Errorf("%w: it is a camera's raw file; develop it and export a JPEG or TIFF", ErrFormat)

func recognize(data []byte) (*codec, error) {
	start := hex.EncodeToString(data[:min(len(data), signatureBytes)])
	const thumbnail = 1 // which DNG, NEF and ARW start with
	if canonRaw(start) || tiffFile(start) && findTag(data, subfileTag).number()&thumbnail != 0 {
		return nil, errCameraRaw
	}
	for _, c := range codecs {
		if c.signature(start) {
			return c, nil
		}
	}
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("%w: it is empty; copy it again", ErrFormat)
	case bigTIFF(start):
		return nil, fmt.Errorf("%w: it is a BigTIFF; save it as an ordinary TIFF or as PNG", ErrFormat)
	case video(start):
		return nil, fmt.Errorf("%w: it is a video; save its frames as pictures first, as with ffmpeg -i VIDEO frames/%%05d.png", ErrFormat)
	default:
		return nil, fmt.Errorf("%w; save it as JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC or AVIF", ErrFormat)
	}
}
