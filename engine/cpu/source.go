package cpu

import (
	"slices"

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
	rows                         []int // the stored row of each row
	columns                      []columnRun

	activated bool
	slope     kernel.Constants
	norm      *channelTable

	// pixels, if set, is the source whose blocks are this one's pixels, after pad
	// zeros are put around it.
	pixels *source
	pad    int
}

// columnRun says that count columns from at on are the stored ones from stored on.
type columnRun struct{ at, stored, count int }

func isActivation(v *engine.Value) bool {
	_, normalized := v.Op.(engine.Normalize)
	pointwise, ok := v.Op.(engine.Pointwise)
	return normalized || ok && pointwise.Func == engine.Leaky
}

// isGather reports whether v only rearranges pixels, as reflect padding does.
func isGather(v *engine.Value) bool {
	op, ok := v.Op.(engine.Resample)
	mixes := func(taps []engine.Tap) bool { return len(taps) != 1 || taps[0].Weight != 1 }
	return ok && !slices.ContainsFunc(op.Rows, mixes) && !slices.ContainsFunc(op.Columns, mixes)
}

func (c *compiler) source(v *engine.Value) *source {
	if c.plan.Absorbed(v) && isGather(v) {
		return c.gathered(v)
	}
	s := &source{}
	s.images, s.height, s.width, s.channels = v.Shape.NHWC()
	s.storedHeight, s.storedWidth, s.columns = s.height, s.width, []columnRun{{count: s.width}}
	s.storedChannels = s.channels
	for row := range s.height {
		s.rows = append(s.rows, row)
	}
	if c.plan.Absorbed(v) {
		s.activated = true
		switch op := v.Op.(type) {
		case engine.Normalize:
			s.slope[0], s.norm = op.Slope, new(c.normTable(v.Inputs, nil))
		case engine.Pointwise:
			s.slope[0] = op.A
		}
		v = v.Inputs[0]
	}
	s.stored = c.tensor(v)
	return s
}

// gathered returns the source that computes v, a gather.
func (c *compiler) gathered(v *engine.Value) *source {
	op, s := v.Op.(engine.Resample), c.source(v.Inputs[0])
	s.height, s.width, s.rows, s.columns = len(op.Rows), len(op.Columns), nil, nil
	for _, taps := range op.Rows {
		s.rows = append(s.rows, taps[0].Source)
	}
	for at, taps := range op.Columns {
		if at > 0 && taps[0].Source == op.Columns[at-1][0].Source+1 {
			s.columns[len(s.columns)-1].count++
		} else {
			s.columns = append(s.columns, columnRun{at, taps[0].Source, 1})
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

func (s *source) storedFrom(image, row, column int) []float32 {
	return s.stored.data()[((image*s.storedHeight+row)*s.storedWidth+column)*s.storedChannels+s.firstChannel:]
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
		line, row := dst[i*rowLength:][:rowLength], r.top+i
		if row < 0 || row >= s.height {
			clear(line)
			continue
		}
		clear(line[:inside*s.channels])
		clear(line[outside*s.channels:])
		for _, run := range s.columns {
			if first, end := max(run.at, r.left), min(run.at+run.count, r.left+r.width); first < end {
				s.copyPixels(w, line[(first-r.left)*s.channels:(end-r.left)*s.channels], s.storedFrom(r.image, s.rows[row], run.stored+first-run.at), r.image)
			}
		}
	}
}

func (s *source) copyPixels(w *worker, dst, src []float32, image int) {
	// A kernel's row is one pixel if channels are left out, and else many.
	width, stride := s.channels, s.storedChannels
	if width == stride {
		width = len(dst)
		if s.norm != nil {
			width = s.norm.period
		}
		stride = width
	}
	to, from := strided(dst, width), strided(src, stride)
	switch {
	case s.norm != nil:
		gain, offset := s.norm.row(image, gainEntry)[s.firstChannel:], s.norm.row(image, offsetEntry)[s.firstChannel:]
		w.mapPixels(kernel.Normalize, s.slope, len(dst), width, to, from, flat(gain), flat(offset))
	case s.activated:
		w.mapPixels(kernel.Leaky, s.slope, len(dst), width, to, from)
	default:
		w.Copy(to, from, len(dst)/width, width)
	}
}
