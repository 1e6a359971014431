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

func hasCommonSubsampling(img *image.YCbCr) bool {
	ratio := img.SubsampleRatio
	return ratio == image.YCbCrSubsampleRatio420 || ratio == image.YCbCrSubsampleRatio422 || ratio == image.YCbCrSubsampleRatio444
}

// fromYCbCr converts a 4:2:0, 4:2:2 or 4:4:4 picture. It interpolates the chroma,
// as libjpeg and libwebp do; repeating it would leave steps along coloured edges.
func fromYCbCr(src *image.YCbCr, colors colorRange) *image.NRGBA {
	width, height := src.Rect.Dx(), src.Rect.Dy()
	dst := image.NewNRGBA(image.Rect(0, 0, width, height))
	cb, cr := chromaRows(src, src.Cb), chromaRows(src, src.Cr)
	for y := range height {
		convertRow(dst.Pix[y*dst.Stride:][:4*width], src.Y[y*src.YStride:][:width], cb(y)[:width], cr(y)[:width], &colors)
	}
	return dst
}

// chromaRows returns a source of plane's rows at full size. Each lasts until the next.
func chromaRows(src *image.YCbCr, plane []uint8) func(y int) []uint8 {
	if src.SubsampleRatio == image.YCbCrSubsampleRatio444 {
		return func(y int) []uint8 { return plane[y*src.CStride:] }
	}
	width := (src.Rect.Dx() + 1) / 2
	out := make([]uint8, 2*width)
	return func(y int) []uint8 {
		near, far := y, y
		if src.SubsampleRatio == image.YCbCrSubsampleRatio420 {
			near, far = y/2, min(max(y/2+y%2*2-1, 0), (src.Rect.Dy()-1)/2)
		}
		upsample(out, plane[near*src.CStride:][:width], plane[far*src.CStride:][:width])
		return out
	}
}

// upsample doubles a row, weighting the nearer sample 3 to 1 on both axes.
func upsample(out, near, far []uint8) {
	last := len(near) - 1
	out[0], out[2*last+1] = uint8((4*blend(near, far, 0)+8)>>4), uint8((4*blend(near, far, last)+7)>>4)
	interpolate(out[1:2*last+1], near, far)
}

func blend(near, far []uint8, x int) uint32 { return 3*uint32(near[x]) + uint32(far[x]) }

// interpolateGo writes the two values between each sample and the next.
func interpolateGo(out, near, far []uint8) {
	left := blend(near, far, 0)
	for x := range len(out) / 2 {
		right := blend(near, far, x+1)
		out[2*x], out[2*x+1] = uint8((3*left+right+7)>>4), uint8((3*right+left+8)>>4)
		left = right
	}
}

func convertRowGo(out, luma, cb, cr []uint8, c *colorRange) {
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
