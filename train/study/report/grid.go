package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	"path/filepath"
	"slices"

	"frost/masks"
	"frost/photo"
	"frost/photo/resize"
	"frost/train/study/results"
)

const (
	// A cell is as wide as FROST's: 2.4 inches at 150 dpi.
	cellWidth, tallestCell = 360, 540
	pageQuality            = 85
)

// grid shows the selected inputs of one direction beside each method's translations.
type grid struct {
	Title   string
	Columns []string
	Rows    []gridRow
}

type gridRow struct {
	Label string
	Cells []thumbnail
}

// thumbnail is a picture no larger than a cell. It is empty if the picture cannot be had.
type thumbnail struct{ pixels *image.NRGBA }

func selection(d *results.Dataset, side int) results.Selection {
	return results.Select(filepath.Base(d.TestDirs[side]), d.Outcome(results.Directions[side]).Files)
}

func newGrid(d *results.Dataset, side int) *grid {
	g := &grid{Title: heading(d, side), Columns: []string{"input"}}
	for _, m := range d.Methods {
		g.Columns = append(g.Columns, m.Name)
	}
	g.Columns = append(g.Columns, "real target", "fuzzy-rough mask")
	targets, _ := photo.List(d.TestDirs[1-side]) // what cannot be read is shown as missing
	chosen := selection(d, side)
	for i, file := range chosen.Files {
		input, _ := photo.Read(filepath.Join(d.TestDirs[side], file))
		row := gridRow{chosen.Stems[i], []thumbnail{shrink(input)}}
		for _, m := range d.Methods {
			row.Cells = append(row.Cells, translationOf(file, m.Outcome(results.Directions[side])))
		}
		var target thumbnail
		if len(targets) > 0 {
			target = readThumbnail(filepath.Join(d.TestDirs[1-side], targets[chosen.Indices[i]%len(targets)]))
		}
		row.Cells = append(row.Cells, target, maskOf(input, d.MaskParams))
		g.Rows = append(g.Rows, row)
	}
	return g
}

func translationOf(file string, outcome *results.Outcome) thumbnail {
	if outcome != nil {
		if i := slices.Index(outcome.Files, file); i >= 0 {
			return readThumbnail(outcome.Samples[i])
		}
	}
	return thumbnail{}
}

func readThumbnail(path string) thumbnail {
	img, _ := photo.Read(path)
	return shrink(img)
}

func maskOf(input *image.NRGBA, params masks.Params) thumbnail {
	if input != nil {
		if analysis, err := masks.AnalyzeFROST(input, params); err == nil {
			return thumbnail{analysis.Mask(masks.FuzzyRough).Magma()}
		}
	}
	return thumbnail{}
}

func shrink(img *image.NRGBA) thumbnail {
	if img != nil && (img.Rect.Dx() > cellWidth || img.Rect.Dy() > tallestCell) {
		img = fit(img, cellWidth, tallestCell)
	}
	return thumbnail{img}
}

// fit scales a picture to touch the sides of a box.
func fit(img *image.NRGBA, width, height int) *image.NRGBA {
	size := img.Rect.Size()
	if size.X*height > size.Y*width {
		return resize.RGB(img, width, max(size.Y*width/size.X, 1), resize.Lanczos)
	}
	return resize.RGB(img, max(size.X*height/size.Y, 1), height, resize.Lanczos)
}

// URL holds the picture itself, or is empty.
func (t thumbnail) URL() (template.URL, error) {
	if t.pixels == nil {
		return "", nil
	}
	var encoded bytes.Buffer
	err := photo.Encode(&encoded, t.pixels, photo.Encoding{Format: photo.JPEG, Quality: pageQuality})
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}

// Height is that of the input at a cell's width.
func (r gridRow) Height() int {
	if input := r.Cells[0].pixels; input != nil {
		return min(max(cellWidth*input.Rect.Dy()/input.Rect.Dx(), cellWidth/4), tallestCell)
	}
	return cellWidth
}
