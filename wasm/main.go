//go:build js && wasm

// Command wasm is the browser's mask worker. It defines the global frostMasks,
// whose type is declared in frontend/src/masks/go.d.ts.
package main

import (
	"image"
	"runtime/debug"
	"syscall/js"
	"unsafe"
)

// object becomes a JavaScript object.
type object = map[string]any

func main() {
	// Little stays alive between calls, so by default nearly every call would wait for a collection.
	debug.SetGCPercent(300)
	var preview steering
	js.Global().Set("frostMasks", object{
		"load": export(preview.load), "wipe": export(preview.wipe), "line": export(preview.line),
		"pack": export(preview.pack), "edited": export(preview.edited), "layers": export(preview.layers),
		"defaults": export(defaults), "shrink": export(shrink), "explore": export(explore), "npz": export(npz),
	})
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

func pictureFromJS(picture js.Value) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, picture.Get("width").Int(), picture.Get("height").Int()))
	js.CopyBytesToGo(img.Pix, picture.Get("pixels"))
	return img
}

func bytesToJS(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// floatsToJS copies the values' memory, since Go and JavaScript lay them out alike.
func floatsToJS(values []float32) js.Value {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
	return js.Global().Get("Float32Array").New(bytesToJS(memory).Get("buffer"))
}
