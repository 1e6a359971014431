package cpu

// blocked views the source as blocks.
func (s *source) blocked(grid blockGrid) *source {
	if grid.side == 1 {
		return s
	}
	return &source{images: s.images, height: grid.extent(s.height), width: grid.extent(s.width), channels: grid.channels(s.channels), pixels: s, grid: grid}
}

func (s sink) blocked(grid blockGrid) sink {
	if grid.side == 1 {
		return s
	}
	return sink{height: grid.extent(s.height), width: grid.extent(s.width), channels: grid.channels(s.channels), stored: &s, grid: grid}
}

// pixels returns the pixels of a region of blocks.
func (g blockGrid) pixels(r region) region {
	return region{r.image, r.top*g.side - g.pad, r.left*g.side - g.pad, r.height * g.side, r.width * g.side}
}

// readBlocks stages the pixels in dst, after the region.
func (s *source) readBlocks(w *worker, dst []float32, r region) {
	side, rowLength := s.grid.side, r.width*s.channels
	length, staged := side*s.pixels.channels, dst[r.height*rowLength:]
	if s.firstChannel+s.channels > side*length {
		clear(dst[:r.height*rowLength])
	}
	s.pixels.read(w, staged, s.grid.pixels(r))
	for row := range r.height * side {
		start := row % side * length
		if first, end := max(start, s.firstChannel), min(start+length, s.firstChannel+s.channels); first < end {
			w.Copy(strided(dst[row/side*rowLength+first-s.firstChannel:], s.channels), strided(staged[row*r.width*length+first-start:], length), r.width, end-first)
		}
	}
}

// room is what reading a region takes of its destination, for each pixel.
func (s *source) room() int {
	if s.pixels == nil {
		return s.channels
	}
	return s.channels + s.grid.channels(s.pixels.channels)
}

func (s *sink) writeBlocks(w *worker, src []float32, r region) {
	image, side, pixels := s.stored, s.grid.side, s.grid.pixels(r)
	inside, length := pixels.within(image.height, image.width), side*image.channels
	for row := inside.top; row < inside.top+inside.height; row++ {
		from := src[(row-pixels.top)/side*r.width*s.channels+(row-pixels.top)%side*length:]
		to := image.from(r.image, row, inside.left)[:inside.width*image.channels]
		// The image's edges may cut the first block and the last.
		if cut := (inside.left - pixels.left) * image.channels; cut > 0 {
			to, from = to[copy(to, from[cut:length]):], from[s.channels:]
		}
		whole := len(to) / length
		w.Copy(strided(to, length), strided(from, s.channels), whole, length)
		copy(to[whole*length:], from[whole*s.channels:])
	}
}
