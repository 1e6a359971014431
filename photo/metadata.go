package photo

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/autometa"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// metadata is what a file says about showing its pixels. As in a browser, any
// part of it that cannot be read counts as absent.
type metadata struct {
	exif    []byte
	profile *icc.Profile
}

func noMetadata([]byte) metadata { return metadata{} }

// tiffMetadata rests on EXIF being a TIFF file's own directory of tags.
func tiffMetadata(data []byte) metadata { return metadata{exif: data} }

func embeddedMetadata(data []byte) metadata {
	found, _, err := autometa.Load(bytes.NewReader(data))
	if err != nil || found == nil {
		return metadata{}
	}
	meta := metadata{exif: bytes.TrimPrefix(found.ExifData(), []byte("Exif\x00\x00"))}
	if profile, err := found.ICCProfile(); err == nil {
		meta.profile = profile
	}
	return meta
}

// corrections undoes each EXIF orientation but the first, which is upright.
var corrections = map[uint16]func(image.Image) image.Image{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
	6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

func upright(img *image.NRGBA, exif []byte) *image.NRGBA {
	if correct := corrections[orientation(exif)]; correct != nil {
		return toNRGBA(correct(img))
	}
	return img
}

// orientation finds its tag in the first directory, or returns 0. An EXIF library
// would parse every tag, and give up at the malformed ones that cameras write.
func orientation(exif []byte) uint16 {
	const headerSize, entrySize, valueOffset, orientationTag = 8, 12, 8, 0x0112
	if len(exif) < headerSize {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := uint64(order.Uint32(exif[4:]))
	if directory+2 > uint64(len(exif)) {
		return 0
	}
	entries := exif[directory+2:]
	for i := range min(int(order.Uint16(exif[directory:])), len(entries)/entrySize) {
		if entry := entries[i*entrySize:]; order.Uint16(entry) == orientationTag {
			return order.Uint16(entry[valueOffset:])
		}
	}
	return 0
}
