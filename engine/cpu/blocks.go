package cpu

import "frost/engine"

// A 7×7 convolution to or from three channels fills no vector and suits no
// Winograd scheme. Taking each 3×3 block of pixels as one pixel with nine times
// the channels makes it a 3×3 convolution that does both.

const blockSide = 3

func suitsBlocks(window engine.Window, weight, result engine.Shape) bool {
	const side, fewestPixels = 2*blockSide + 1, 48 * 48
	return window.Stride == 1 && weight[1] == side && weight[2] == side &&
		min(weight[0], weight[3]) <= 3 && max(weight[0], weight[3]) >= 8 && result[:3].Len() >= fewestPixels
}

// blockChannels is the length of a block, padded with zeros to whole vectors.
func blockChannels(channels int) int { return roundUp(blockSide*blockSide*channels, lineFloats) }

// blocked views the source, with pad zeros around it, as blocks.
func (s *source) blocked(pad int) *source {
	return &source{
		images: s.images, height: ceilDiv(s.height+2*pad, blockSide), width: ceilDiv(s.width+2*pad, blockSide),
		channels: blockChannels(s.channels), pixels: s, pad: pad,
	}
}

// readBlocks stages each row of blocks in dst, after the region.
func (s *source) readBlocks(w *worker, dst []float32, r region) {
	length, rowLength := blockSide*s.pixels.channels, r.width*s.channels
	staged := dst[r.height*rowLength:]
	if s.channels > blockSide*length {
		clear(dst[:r.height*rowLength])
	}
	for row := range r.height {
		s.pixels.read(w, staged, region{r.image, (r.top+row)*blockSide - s.pad, r.left*blockSide - s.pad, blockSide, r.width * blockSide})
		for i := range blockSide {
			w.Copy(strided(dst[row*rowLength+i*length:], s.channels), strided(staged[i*r.width*length:], length), r.width, length)
		}
	}
}

func (s *sink) writeBlocks(w *worker, src []float32, r region) {
	image, length := s.stored, blockSide*s.stored.channels
	width := min(r.width*blockSide, image.width-r.left*blockSide)
	whole := width / blockSide
	for row := range min(r.height*blockSide, image.height-r.top*blockSide) {
		from := src[row/blockSide*r.width*s.channels+row%blockSide*length:]
		to := image.from(r.image, r.top*blockSide+row, r.left*blockSide)[:width*image.channels]
		w.Copy(strided(to, length), strided(from, s.channels), whole, length)
		copy(to[whole*length:], from[whole*s.channels:])
	}
}

// eachBlockTap visits the nine places of each kernel position and output channel
// in the blocks' weights. The input channels follow from there.
func eachBlockTap(out, in int, visit func(o, row, column, place int)) {
	const side = 2*blockSide + 1
	depth := blockChannels(in)
	for result := range blockSide * blockSide {
		for o := range out {
			for tap := range side * side {
				y, x := tap/side+result/blockSide, tap%side+result%blockSide
				block := ((result*out+o)*blockSide+y/blockSide)*blockSide + x/blockSide
				visit(o, tap/side, tap%side, block*depth+(y%blockSide*blockSide+x%blockSide)*in)
			}
		}
	}
}

// inBlocks restates a convolution as an ordinary, unpadded one over blocks.
func (c *compiler) inBlocks(conv *convolution) *convolution {
	side, in, out, pad := conv.weights.shape[1], conv.src.channels, conv.dst.channels, conv.Pad
	if conv.transposed {
		pad = side - 1 - pad
	}
	shape := engine.Shape{blockChannels(out), blockSide, blockSide, blockChannels(in)}
	spread := c.packed(conv, blockLayout, shape.Len(), 1, func(_ *worker, _ int, dst []float32) {
		clear(dst)
		weights := conv.weights.data()
		eachBlockTap(out, in, func(o, row, column, place int) {
			first, step := ((o*side+row)*side+column)*in, 1
			if conv.transposed {
				first, step = (side*side-1-row*side-column)*out+o, side*side*out
			}
			for i := range in {
				dst[place+i] = weights[first+i*step]
			}
		})
	})
	return &convolution{
		Window: engine.Window{Stride: 1}, src: conv.src.blocked(pad),
		dst:     sink{height: ceilDiv(conv.dst.height, blockSide), width: ceilDiv(conv.dst.width, blockSide), channels: shape[0], stored: &conv.dst},
		weights: weights{spread, shape, conv.weights.variable, blockOrigin{true, conv.transposed}},
	}
}

// blockOrigin says whether weights were spread over blocks, and from which direction.
type blockOrigin struct{ spread, transposed bool }
