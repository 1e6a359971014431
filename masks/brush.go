package masks

import (
	"fmt"
	"image"
	"math"
	"slices"

	"frost/internal/cellgrid"
	"frost/photo/resize"
)

// Unedited is the grey level at which a picture of edits leaves a mask as it is.
const Unedited = 128

// Edited returns the mask raised towards 1 where edits is light, and lowered
// towards 0 where it is dark. Edits may have any size, or be nil.
func (m *Mask) Edited(edits *image.Gray) *Mask {
	if edits == nil {
		return m
	}
	edited, sampler := newMask(m.Width, m.Height), cellgrid.OfGray(edits).Sample(resize.Whole, image.Pt(m.Width, m.Height))
	for y := range m.Height {
		row := edited.row(y)
		sampler.Fill(row, y)
		for x, value := range m.row(y) {
			if level := row[x]; level > Unedited {
				row[x] = 1 - (1-value)*(255-level)/(255-Unedited)
			} else {
				row[x] = value * level / Unedited
			}
		}
	}
	return edited
}

// Tool is what a brush does.
type Tool int

// The tools.
const (
	LockTool    Tool = iota // raises the mask
	FreeTool                // lowers it, and takes protection away
	ProtectTool             // keeps the original pixels
)

// ParseTool reads "lock", "free" or "protect".
func ParseTool(name string) (Tool, error) {
	index := slices.Index([]string{"lock", "free", "protect"}, name)
	if index < 0 {
		return 0, fmt.Errorf("unknown brush %q; use lock, free or protect", name)
	}
	return Tool(index), nil
}

// Point is a place in a picture, in fractions of its width and height.
type Point struct{ X, Y float64 }

// Brush is a tool with a radius, as a fraction of the picture's short side.
type Brush struct {
	Tool   Tool
	Radius float64
}

// Painting holds strokes as two pictures, each nil until a stroke needs it.
type Painting struct {
	Size           image.Point
	Edits, Protect *image.Gray
}

// The width of a brush's rim: in pixels, and for edits also in radii.
const hardRim, softRim = 1.5, 0.6

// Line paints from one point to another. Painting it twice changes nothing, so
// a stroke can be painted piece by piece as it grows.
func (p *Painting) Line(brush Brush, from, to Point) {
	radius := max(brush.Radius*float64(min(p.Size.X, p.Size.Y)), hardRim)
	line := capsule{p.inPixels(from), p.inPixels(to), radius}
	if brush.Tool == ProtectTool {
		p.Protect = p.orBlank(p.Protect, 0)
		line.paint(p.Protect, hardRim, lighten)
		return
	}
	p.Edits = p.orBlank(p.Edits, Unedited)
	if brush.Tool == LockTool {
		line.paint(p.Edits, max(softRim*radius, hardRim), lighten)
		return
	}
	line.paint(p.Edits, max(softRim*radius, hardRim), darken)
	if p.Protect != nil {
		line.paint(p.Protect, hardRim, darken)
	}
}

func lighten(level, cover uint8) uint8 { return max(level, cover) }
func darken(level, cover uint8) uint8  { return min(level, 255-cover) }

func (p *Painting) inPixels(point Point) Point {
	return Point{point.X * float64(p.Size.X), point.Y * float64(p.Size.Y)}
}

func (p *Painting) orBlank(layer *image.Gray, level uint8) *image.Gray {
	if layer == nil {
		layer = image.NewGray(image.Rectangle{Max: p.Size})
		fill(layer.Pix, level)
	}
	return layer
}

// capsule is all that lies within radius of a line, in pixels.
type capsule struct {
	from, to Point
	radius   float64
}

func (c capsule) paint(layer *image.Gray, rim float64, mix func(level, cover uint8) uint8) {
	bounds := image.Rect(int(c.from.X), int(c.from.Y), int(c.to.X), int(c.to.Y)).Inset(-int(c.radius+rim/2) - 2).Intersect(layer.Rect)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			cover := clip(0.5 + (c.radius-c.distance(float64(x)+0.5, float64(y)+0.5))/rim)
			at := layer.PixOffset(x, y)
			layer.Pix[at] = mix(layer.Pix[at], uint8(255*cover+0.5))
		}
	}
}

func (c capsule) distance(x, y float64) float64 {
	dx, dy, px, py := c.to.X-c.from.X, c.to.Y-c.from.Y, x-c.from.X, y-c.from.Y
	along := clip((px*dx + py*dy) / (dx*dx + dy*dy + epsilon))
	px, py = px-along*dx, py-along*dy
	return math.Sqrt(px*px + py*py)
}
