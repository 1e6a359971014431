package server

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"net/http"
	"reflect"
	"testing"

	"frost/photo/resize"
)

func FuzzMessage(f *testing.F) {
	f.Add(`{"id":1,"type":"prepare","size":"64","parts":[{"name":"image","bytes":3}]}`, []byte("abc"), int8(0))
	f.Add(`{"id":2,"type":"render","lock":"0.5","view":{"left":0.25,"top":0,"right":0.5,"bottom":1,"width":9,"height":7},`+
		`"parts":[{"name":"mask","bytes":1},{"name":"edits","bytes":2}]}`, []byte("abc"), int8(0))
	f.Add(`{"type":"cancel"}`, []byte{}, int8(-18))
	f.Fuzz(func(t *testing.T, header string, body []byte, lengthError int8) {
		data := append(binary.BigEndian.AppendUint32(nil, uint32(len(header)+int(lengthError))), header...)
		var request previewRequest
		if err := decodeMessage(append(data, body...), &request, &request.envelope); err != nil {
			if refusal, ok := errors.AsType[*problem](err); !ok || refusal.Status != http.StatusBadRequest {
				t.Errorf("the refusal is %v, not a 400", err)
			}
			return
		}
		if view := request.View; view != nil && view.check() == nil && view.Width*view.Height < 1<<12 {
			resize.Part(testPhoto(), view.box(), image.Pt(view.Width, view.Height), resize.Bicubic)
		}
		var sent bytes.Buffer
		var again previewRequest
		if encodeMessage(&sent, request, request.Parts) != nil || int(binary.BigEndian.Uint32(sent.Bytes())) > maxHeaderBytes {
			return
		}
		if err := decodeMessage(sent.Bytes(), &again, &again.envelope); err != nil || !reflect.DeepEqual(again.files(), request.files()) {
			t.Errorf("sent again, %+v reads as %+v (%v)", request, again, err)
		}
	})
}
