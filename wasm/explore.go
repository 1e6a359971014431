//go:build js && wasm

package main

import (
	"bytes"
	"reflect"
	"syscall/js"

	"frost/masks"
	"frost/masks/maskfile/archive"
	"frost/photo/resize"
)

// eachParam visits the settings under their JSON names. encoding/json would add much to the module.
func eachParam(params *masks.Params, visit func(name string, value reflect.Value)) {
	for field, value := range reflect.ValueOf(params).Elem().Fields() {
		visit(field.Tag.Get("json"), value)
	}
}

func defaults([]js.Value) (any, error) {
	result := object{}
	eachParam(new(masks.DefaultParams()), func(name string, value reflect.Value) { result[name] = value.Interface() })
	return result, nil
}

func paramsFromJS(settings js.Value) (params masks.Params) {
	eachParam(&params, func(name string, value reflect.Value) {
		value.Set(reflect.ValueOf(settings.Get(name).Float()).Convert(value.Type()))
	})
	return params
}

func shrink(args []js.Value) (any, error) {
	width, height := args[1].Int(), args[2].Int()
	small := resize.RGB(pictureFromJS(args[0]), width, height, resize.Lanczos)
	return object{"pixels": bytesToJS(small.Pix), "width": width, "height": height}, nil
}

func explore(args []js.Value) (any, error) {
	analyze := masks.Analyze
	if onFROSTsGrid := args[2].Bool(); onFROSTsGrid {
		analyze = masks.AnalyzeFROST
	}
	analysis, err := analyze(pictureFromJS(args[0]), paramsFromJS(args[1]))
	if err != nil {
		return nil, err
	}
	m, maps := analysis.Maps(), object{}
	for name, values := range map[string]*masks.Mask{
		"luminance": m.Luminance, "gradient": m.Gradient, "pooled": m.PooledGradient, "persistence": m.Persistence,
		"membership": m.Membership, "lower": m.Lower, "upper": m.Upper, "boundary": m.Boundary,
	} {
		maps[name] = floatsToJS(values.Values)
	}
	for _, mode := range masks.Modes() {
		maps[mode.String()] = floatsToJS(analysis.Mask(mode).Values)
	}
	return object{"maps": maps, "fine": scaleToJS(analysis.Fine), "coarse": scaleToJS(analysis.Coarse)}, nil
}

func scaleToJS(s *masks.Scale) object {
	perPatch := func(value func(patch int) float64) js.Value {
		values := make([]float32, len(s.Labels))
		for patch := range values {
			values[patch] = float32(value(patch))
		}
		return floatsToJS(values)
	}
	balls, values := []any{}, object{}
	for _, ball := range s.Balls {
		balls = append(balls, object{"size": ball.Size, "lower": ball.Lower, "upper": ball.Upper, "mean": ball.Mean})
	}
	for _, mode := range masks.Modes() {
		values[mode.String()] = perPatch(func(patch int) float64 { return s.Value(mode, patch) })
	}
	return object{
		"side": s.PatchSize, "columns": s.Columns, "rows": s.Rows, "median": s.MedianMean, "balls": balls, "values": values,
		"labels":      perPatch(func(patch int) float64 { return float64(s.Labels[patch]) }),
		"memberships": perPatch(func(patch int) float64 { return s.Memberships[patch] }),
	}
}

// npz returns the .npz file of a mode's mask, or of the balls' statistics for "stats".
func npz(args []js.Value) (any, error) {
	analysis, err := masks.AnalyzeFROST(pictureFromJS(args[0]), paramsFromJS(args[1]))
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if args[2].String() == "stats" {
		err = archive.WriteStatistics(&file, analysis)
	} else if mode, modeErr := masks.ParseMode(args[2].String()); modeErr != nil {
		err = modeErr
	} else {
		err = archive.WriteMask(&file, analysis.Mosaic(mode))
	}
	return bytesToJS(file.Bytes()), err
}
