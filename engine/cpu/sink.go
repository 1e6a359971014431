package cpu

import "frost/engine"

// sink is where a convolution's results go.
type sink struct {
	tensor
	height, width, channels int
	// stored, if set, is the image whose blocks this sink's pixels are.
	stored *sink
}

func (c *compiler) sink(v *engine.Value) sink {
	return sink{tensor: c.tensor(v), height: v.Shape[1], width: v.Shape[2], channels: v.Shape[3]}
}

func (s *sink) from(image, row, column int) []float32 {
	return s.data()[((image*s.height+row)*s.width+column)*s.channels:]
}

// write stores some channels of a region, held without gaps in src, less what is
// outside the image. Blocks are written with all their channels.
func (s *sink) write(w *worker, src []float32, r region, channels span) {
	if s.stored != nil {
		s.writeBlocks(w, src, r)
		return
	}
	for row := range min(r.height, s.height-r.top) {
		w.Copy(strided(s.from(r.image, r.top+row, r.left)[channels.first:], s.channels),
			strided(src[row*r.width*channels.count:], channels.count), min(r.width, s.width-r.left), channels.count)
	}
}
