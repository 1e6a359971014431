//go:build js && wasm

// Command wasm is the browser's mask worker. It defines the global frostMasks,
// whose type is declared in frontend/src/masks/go.d.ts.
package main

import (
	"image"
	"syscall/js"

	"frost/masks"
	"frost/wasm/maskwire"
)

func main() {
	js.Global().Set("frostMasks", map[string]any{"compute": export(compute)})
	select {}
}

// export hands a failure to JavaScript as an Error value, since Go cannot throw.
func export(call func(args []js.Value) (any, error)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		result, err := call(args)
		if err != nil {
			return js.Global().Get("Error").New(err.Error())
		}
		return result
	})
}

// compute takes RGBA pixels, their width and height, and a mode's name.
func compute(args []js.Value) (any, error) {
	img := image.NewNRGBA(image.Rect(0, 0, args[1].Int(), args[2].Int()))
	js.CopyBytesToGo(img.Pix, args[0])
	mode, err := masks.ParseMode(args[3].String())
	if err != nil {
		return nil, err
	}
	analysis, err := masks.Analyze(img, masks.DefaultParams())
	if err != nil {
		return nil, err
	}
	raw := maskwire.Raw(analysis.Mask(mode))
	packed, err := maskwire.Pack(raw)
	if err != nil {
		return nil, err
	}
	return map[string]any{"values": bytesToJS(raw), "packed": bytesToJS(packed)}, nil
}

func bytesToJS(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
