//go:build js && wasm

package main

import (
	"image"
	"syscall/js"

	"frost/masks"
	"frost/wasm/maskwire"
)

// steering is the picture of the Translate view, and the strokes on it.
type steering struct {
	analysis *masks.Analysis
	painting masks.Painting
}

func (s *steering) load(args []js.Value) (_ any, err error) {
	if s.analysis, err = masks.Analyze(pictureFromJS(args[0]), masks.DefaultParams()); err != nil {
		return nil, err
	}
	return s.wipe(nil)
}

func (s *steering) wipe([]js.Value) (any, error) {
	s.painting = masks.Painting{Size: image.Pt(s.analysis.Width, s.analysis.Height)}
	return js.Undefined(), nil
}

func (s *steering) line(args []js.Value) (any, error) {
	tool, err := masks.ParseTool(args[0].String())
	if err != nil {
		return nil, err
	}
	point := func(p js.Value) masks.Point { return masks.Point{X: p.Get("x").Float(), Y: p.Get("y").Float()} }
	s.painting.Line(masks.Brush{Tool: tool, Radius: args[1].Float()}, point(args[2]), point(args[3]))
	return js.Undefined(), nil
}

func (s *steering) pack(args []js.Value) (any, error) {
	mode, err := masks.ParseMode(args[0].String())
	if err != nil {
		return nil, err
	}
	packed, err := maskwire.Pack(maskwire.Raw(s.analysis.Mask(mode)))
	return bytesToJS(packed), err
}

func (s *steering) edited(args []js.Value) (any, error) {
	mode, err := masks.ParseMode(args[0].String())
	if err != nil {
		return nil, err
	}
	return floatsToJS(s.analysis.Mask(mode).Edited(s.painting.Edits).Values), nil
}

func (s *steering) layers([]js.Value) (any, error) {
	result := object{}
	for name, layer := range map[string]*image.Gray{"edits": s.painting.Edits, "protect": s.painting.Protect} {
		if layer == nil {
			continue
		}
		file, err := maskwire.PNG(layer)
		if err != nil {
			return nil, err
		}
		result[name] = object{"levels": bytesToJS(layer.Pix), "file": bytesToJS(file)}
	}
	return result, nil
}
