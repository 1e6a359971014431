package photo

import (
	"bytes"
	"image"
	"slices"
)

var libavif = newSandboxed(&avifModule)

// decodeAVIF gives 16 bits for a file of 10 or 12.
func decodeAVIF(data []byte) (image.Image, error) {
	const headerOnly, whole, firstFrame, durationBytes = 1, 0, 0, 8
	size := parseHEIF(data).size()
	instance, err := libavif.open(data, size)
	if err != nil {
		return nil, err
	}
	defer instance.close()
	at := instance.allocate(16 + durationBytes)
	width, height, depth, frames, duration := at, at+4, at+8, at+12, at+16
	instance.decode(headerOnly, firstFrame, width, height, depth, frames, 0, 0)
	deep := instance.number(depth) > 8
	if size != image.Pt(instance.number(width), instance.number(height)) { // the limits were checked on the first
		return nil, errStream
	}
	stride := size.X * wideIf(deep, 4)
	out := instance.allocate(stride * size.Y)
	clear(instance.bytes(duration, durationBytes))
	instance.decode(whole, firstFrame, width, height, depth, frames, duration, out)
	// For a damaged stream it reports success, but sets no duration.
	if slices.Max(append([]byte{0}, instance.bytes(duration, durationBytes)...)) == 0 {
		return nil, errStream
	}
	pix := bytes.Clone(instance.bytes(out, stride*size.Y))
	if !deep {
		return &image.RGBA{Pix: pix, Stride: stride, Rect: image.Rectangle{Max: size}}, instance.err
	}
	for i := 0; i < len(pix); i += 2 {
		pix[i], pix[i+1] = pix[i+1], pix[i]
	}
	return &image.RGBA64{Pix: pix, Stride: stride, Rect: image.Rectangle{Max: size}}, instance.err
}
