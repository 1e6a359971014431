package photo

import (
	"encoding/binary"
	"image"
)

// colorRange turns Y'CbCr into RGB. Its factors have 16 fractional bits.
type colorRange struct {
	black, luma                     int32
	redCr, greenCb, greenCr, blueCb int32
}

var (
	fullRange  = colorRange{0, 65536, 91881, 22554, 46802, 116130}   // JPEG
	videoRange = colorRange{16, 76309, 104597, 25675, 53279, 132201} // WebP
)

func hasHalfWidthChroma(img *image.YCbCr) bool {
	return img.SubsampleRatio == image.YCbCrSubsampleRatio420 || img.SubsampleRatio == image.YCbCrSubsampleRatio422
}

// fromYCbCr converts a 4:2:0 or 4:2:2 picture. It interpolates the chroma, as
// libjpeg and libwebp do; repeating it would leave steps along coloured edges.
func fromYCbCr(src *image.YCbCr, colors colorRange) *image.NRGBA {
	width, height := src.Rect.Dx(), src.Rect.Dy()
	dst := image.NewNRGBA(image.Rect(0, 0, width, height))
	chromaWidth := (width + 1) / 2
	cb, cr := make([]uint8, 2*chromaWidth), make([]uint8, 2*chromaWidth)
	for y := range height {
		near, far := y, y
		if src.SubsampleRatio == image.YCbCrSubsampleRatio420 {
			near, far = y/2, min(max(y/2+y%2*2-1, 0), (height-1)/2)
		}
		upsample(cb, src.Cb[near*src.CStride:][:chromaWidth], src.Cb[far*src.CStride:])
		upsample(cr, src.Cr[near*src.CStride:][:chromaWidth], src.Cr[far*src.CStride:])
		colors.convertRow(dst.Pix[y*dst.Stride:], src.Y[y*src.YStride:][:width], cb, cr)
	}
	return dst
}

// upsample doubles a row, weighting the nearer sample 3 to 1 on both axes.
func upsample(out, near, far []uint8) {
	current := 3*uint32(near[0]) + uint32(far[0])
	previous := current
	for x := range near {
		next := current
		if x+1 < len(near) {
			next = 3*uint32(near[x+1]) + uint32(far[x+1])
		}
		out[2*x], out[2*x+1] = uint8((3*current+previous+8)>>4), uint8((3*current+next+7)>>4)
		previous, current = current, next
	}
}

func (c *colorRange) convertRow(out, luma, cb, cr []uint8) {
	cb, cr = cb[:len(luma)], cr[:len(luma)]
	for x := range luma {
		y, u, v := (int32(luma[x])-c.black)*c.luma+1<<15, int32(cb[x])-128, int32(cr[x])-128
		r, g, b := level(y+c.redCr*v), level(y-c.greenCb*u-c.greenCr*v), level(y+c.blueCb*u)
		binary.LittleEndian.PutUint32(out[4*x:], r|g<<8|b<<16|0xff<<24)
	}
}

func level(fixed int32) uint32 { return uint32(min(max(fixed>>16, 0), 255)) }

func withAlpha(img *image.NRGBA, src *image.NYCbCrA) *image.NRGBA {
	for y := range img.Rect.Dy() {
		for x, alpha := range src.A[y*src.AStride:][:img.Rect.Dx()] {
			img.Pix[y*img.Stride+4*x+3] = alpha
		}
	}
	return img
}
