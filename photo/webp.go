package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"golang.org/x/image/webp"
)

// decodeWebP converts lossy pictures itself, because image.YCbCr would take
// their video range for the full one and wash them out.
func decodeWebP(data []byte) (image.Image, error) {
	if frame := webpChunk(data[12:], "ANMF"); frame != nil {
		return decodeWebPFrame(data, frame)
	}
	return decodeStillWebP(data)
}

func decodeStillWebP(data []byte) (image.Image, error) {
	img, err := webp.Decode(bytes.NewReader(data))
	switch planes := img.(type) {
	case *image.YCbCr:
		return fromYCbCr(planes, videoRange), err
	case *image.NYCbCrA:
		return withAlpha(fromYCbCr(&planes.YCbCr, videoRange), planes), err
	default:
		return img, err
	}
}

// decodeWebPFrame makes a file of an animation's frame, since the library reads only still ones.
func decodeWebPFrame(data, frame []byte) (image.Image, error) {
	const hasAlpha = 0x10
	fields := cursor(frame)
	left, top, size, _ := fields.take(3), fields.take(3), fields.take(6), fields.take(4)
	var header []byte
	if webpChunk(fields, "ALPH") != nil {
		header = riffChunk("VP8X", []byte{hasAlpha, 0, 0, 0}, size)
	}
	still := riffChunk("RIFF", []byte("WEBP"), header, fields)
	if err := checkSize(webp.DecodeConfig, still); err != nil {
		return nil, err
	}
	img, err := decodeStillWebP(still)
	if err != nil {
		return nil, err
	}
	return onCanvas(webp.DecodeConfig, data, img, image.Pt(littleEndian(left), littleEndian(top)).Mul(2))
}

// webpChunk returns the body of the first chunk of a kind, or nil.
func webpChunk(chunks cursor, kind string) []byte {
	for len(chunks) > 0 {
		found, size := string(chunks.take(4)) == kind, littleEndian(chunks.take(4))
		if body := chunks.take(size + size%2); found {
			return body
		}
	}
	return nil
}

func riffChunk(kind string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(binary.LittleEndian.AppendUint32([]byte(kind), uint32(len(body))), body...)
}

func littleEndian(data []byte) (value int) {
	for i, b := range data {
		value |= int(b) << (8 * i)
	}
	return value
}
