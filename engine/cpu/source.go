package cpu

import (
	"frost/engine"
	"frost/engine/cpu/kernel"
)

// source reads a batch of images as a value's consumer sees it: the stored
// pixels, through any activation and any gathering that the plan has absorbed,
// with zeros all around.
type source struct {
	images, height, width, channels int

	stored                       tensor
	storedHeight, storedWidth    int
	storedChannels, firstChannel int
	rows                         []int // the stored row of each row, or noTap
	columns                      []tapRun

	activated  bool
	activation kernel.Func
	slope      kernel.Constants
	norm       *channelTable

	// pixels, if set, is the source whose blocks are this one's pixels.
	pixels *source
	grid   blockGrid
}

func (c *compiler) source(v *engine.Value) *source {
	if c.plan.Absorbed(v) && isGather(v) {
		return c.gathered(c.resampling(v))
	}
	s := &source{}
	s.images, s.height, s.width, s.channels = v.Shape.NHWC()
	s.storedHeight, s.storedWidth, s.storedChannels = s.height, s.width, s.channels
	s.columns = []tapRun{{step: 1, sourceStep: 1, count: s.width, weight: 1}}
	for row := range s.height {
		s.rows = append(s.rows, row)
	}
	if s.activated = c.plan.Absorbed(v); s.activated {
		switch op := v.Op.(type) {
		case engine.Normalize:
			s.activation, s.slope[0], s.norm = kernelsOf(op).normalize, op.Slope, new(c.normTable(op, v.Inputs, nil))
		case engine.Pointwise:
			s.activation, s.slope[0] = kernel.Leaky, op.A
		}
		v = v.Inputs[0]
	}
	s.stored = c.tensor(v)
	return s
}

// gathered returns the source that computes a gather of x.
func (c *compiler) gathered(op engine.Resample, x *engine.Value) *source {
	s := c.source(x)
	s.height, s.width, s.rows, s.columns = len(op.Rows), len(op.Columns), nil, tapRuns(op.Columns)
	for _, taps := range op.Rows {
		s.rows = append(s.rows, noTap)
		if len(taps) > 0 {
			s.rows[len(s.rows)-1] = taps[0].Source
		}
	}
	return s
}

// narrowed returns the source of some of the channels.
func (s *source) narrowed(channels span) *source {
	part := *s
	part.firstChannel, part.channels = channels.first, channels.count
	return &part
}

// region is a rectangle of one image, which may reach outside it.
type region struct{ image, top, left, height, width int }

func (r region) area() int { return r.height * r.width }

// within returns the part of the region that is inside an image.
func (r region) within(height, width int) region {
	top, left := max(r.top, 0), max(r.left, 0)
	return region{r.image, top, left, max(0, min(r.top+r.height, height)-top), max(0, min(r.left+r.width, width)-left)}
}

func (s *source) storedFrom(image, row, column int) []float32 {
	return s.stored.data()[((image*s.storedHeight+row)*s.storedWidth+column)*s.storedChannels+s.firstChannel:]
}

// stretch returns the stored pixels from a region's corner on, if it is a rectangle of them.
func (s *source) stretch(r region) []float32 {
	if s.activated || s.pixels != nil {
		return nil
	}
	top := s.storedRow(r.top)
	for i := range r.height {
		if top == noTap || s.storedRow(r.top+i) != top+i {
			return nil
		}
	}
	for _, run := range s.columns {
		if run = run.within(r.left, r.left+r.width); run.count == r.width && run.sourceStep == 1 {
			return s.storedFrom(r.image, top, run.source)
		}
	}
	return nil
}

// read copies a region to dst, without gaps between its rows.
func (s *source) read(w *worker, dst []float32, r region) {
	if s.pixels != nil {
		s.readBlocks(w, dst, r)
		return
	}
	rowLength := r.width * s.channels
	inside := min(max(0, -r.left), r.width)
	outside := max(min(r.width, s.width-r.left), inside)
	for i := range r.height {
		if line := dst[i*rowLength:][:rowLength]; s.storedRow(r.top+i) == noTap {
			clear(line)
		} else if outside-inside < r.width {
			clear(line[:inside*s.channels])
			clear(line[outside*s.channels:])
		}
	}
	for _, run := range s.columns {
		if run = run.within(r.left, r.left+r.width); run.count > 0 {
			s.readRun(w, strided(dst[(run.at-r.left)*s.channels:], rowLength), r, &run)
		}
	}
}

func (s *source) storedRow(row int) int {
	if row < 0 || row >= s.height {
		return noTap
	}
	return s.rows[row]
}

// readRun copies a run of columns in each of a region's rows. Rows that follow each
// other take one call, if the run is a single column or needs nothing by channel.
func (s *source) readRun(w *worker, dst kernel.Strided, r region, run *tapRun) {
	whole := run.count == 1 || s.norm == nil && run.step == 1 && run.sourceStep == 1 && s.channels == s.storedChannels
	for i, rows := 0, 1; i < r.height; i, rows = i+rows, 1 {
		row, to := s.storedRow(r.top+i), dst.Data[i*dst.Stride:]
		switch {
		case row == noTap:
		case run.source == noTap:
			clear(to[:s.channels])
		case whole:
			for i+rows < r.height && s.storedRow(r.top+i+rows) == row+rows {
				rows++
			}
			s.copyRows(w, strided(to, dst.Stride), strided(s.storedFrom(r.image, row, run.source), s.storedWidth*s.storedChannels), rows, run.count*s.channels, r.image)
		default:
			s.copyRows(w, strided(to, run.step*s.channels), strided(s.storedFrom(r.image, row, run.source), run.sourceStep*s.storedChannels), run.count, s.channels, r.image)
		}
	}
}

func (s *source) copyRows(w *worker, to, from kernel.Strided, rows, width, image int) {
	// A kernel's row is many of these if they follow each other on both sides.
	length := rows * width
	if to.Stride == width && from.Stride == width {
		width = length
		if s.norm != nil {
			width = s.norm.period
		}
		to.Stride, from.Stride = width, width
	}
	switch {
	case s.norm != nil:
		gain, offset := s.norm.row(image, gainEntry)[s.firstChannel:], s.norm.row(image, offsetEntry)[s.firstChannel:]
		w.mapPixels(s.activation, s.slope, length, width, to, from, flat(gain), flat(offset))
	case s.activated:
		w.mapPixels(s.activation, s.slope, length, width, to, from)
	default:
		w.Copy(to, from, length/width, width)
	}
}
