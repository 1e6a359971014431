package main

import (
	"cmp"
	"image"
	"path/filepath"
	"slices"

	"frost/photo"
	"frost/photo/resize"
)

// A contact sheet holds at most sheetPairs pairs, sheetColumns to a row, with
// no picture's longer side over sheetCell pixels.
const (
	sheetPairs   = 24
	sheetColumns = 6
	sheetCell    = 256
)

type sheetPair struct{ input, output *image.NRGBA }

// contactSheet collects thumbnails of pictures spread evenly over a run.
type contactSheet struct {
	path  string
	total int
	pairs []sheetPair
}

// newContactSheet returns a sheet for total pictures. Without a path it keeps none.
func newContactSheet(path string, total int) *contactSheet {
	sheet := &contactSheet{path: path, total: total}
	if path != "" {
		sheet.pairs = make([]sheetPair, min(total, sheetPairs))
	}
	return sheet
}

// slot gives picture i a place if it is the first to fall there, so concurrent
// calls never share one.
func (s *contactSheet) slot(i int) *sheetPair {
	if scaled := i * len(s.pairs); scaled%s.total < len(s.pairs) {
		return &s.pairs[scaled/s.total]
	}
	return nil
}

func (s *contactSheet) offer(i int, input, output *image.NRGBA) {
	if slot := s.slot(i); slot != nil {
		*slot = sheetPair{sheetThumbnail(input), sheetThumbnail(output)}
	}
}

// offerFiles is offer for a result that is already on disk.
func (s *contactSheet) offerFiles(i int, picture plannedPicture) error {
	if s.slot(i) == nil {
		return nil
	}
	input, inputErr := photo.Read(picture.Input)
	output, outputErr := photo.Read(picture.Output)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return err
	}
	s.offer(i, input, output)
	return nil
}

func sheetThumbnail(img *image.NRGBA) *image.NRGBA {
	size := img.Rect.Size()
	longer := max(size.X, size.Y, sheetCell)
	return resize.Image(img, max(1, size.X*sheetCell/longer), max(1, size.Y*sheetCell/longer), resize.Lanczos)
}

// write saves the sheet and returns its path, or "" if there is nothing to show.
func (s *contactSheet) write(quality int) (string, error) {
	kept := slices.DeleteFunc(s.pairs, func(pair sheetPair) bool { return pair.input == nil })
	if len(kept) == 0 {
		return "", nil
	}
	var rows [][]*image.NRGBA
	for pairs := range slices.Chunk(kept, sheetColumns) {
		var inputs, outputs []*image.NRGBA
		for _, pair := range pairs {
			inputs, outputs = append(inputs, pair.input), append(outputs, pair.output)
		}
		rows = append(rows, inputs, outputs)
	}
	format, err := photo.ParseFormat(filepath.Ext(s.path))
	if err != nil {
		return "", err
	}
	return s.path, photo.Write(s.path, photo.Sheet(rows), photo.Encoding{Format: format, Quality: quality})
}
