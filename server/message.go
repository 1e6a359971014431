package server

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"net/http"
)

// A preview message is a big-endian uint32, a JSON header of that many bytes,
// and then the binary parts that the header lists, in its order.
const (
	prefixBytes    = 4
	maxHeaderBytes = 4096
)

// The types of message.
const (
	typePrepare  = "prepare" // answered by typeSource
	typeRender   = "render"  // answered by typeFrame
	typeCancel   = "cancel"  // not answered
	typeProgress = "progress"
	typeSource   = "source"
	typeFrame    = "frame"
	typeError    = "error"
)

// The names of parts.
const (
	partImage    = "image"
	partMask     = "mask"
	partEdits    = "edits"
	partProtect  = "protect"
	partOriginal = "original"
	partPixels   = "pixels"
	partPicture  = "picture"
	partHeat     = "heat"
)

type part struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
	data  []byte
}

func newPart(name string, data []byte) part {
	return part{Name: name, Bytes: len(data), data: data}
}

// envelope is what every header has.
type envelope struct {
	ID    uint32 `json:"id"`
	Type  string `json:"type"`
	Parts []part `json:"parts,omitempty"`
}

// files returns the parts by name.
func (e envelope) files() map[string][]byte {
	files := make(map[string][]byte, len(e.Parts))
	for _, part := range e.Parts {
		files[part.Name] = part.data
	}
	return files
}

type previewRequest struct {
	envelope
	settingsText
	// View is what the frame shows; without one it shows the whole photo.
	View *window `json:"view,omitempty"`
	// Original asks for the photo in the same view too.
	Original bool `json:"original,omitempty"`
	// Raw asks for pictures as RGBA, which on the same machine is quicker than any file.
	Raw bool `json:"raw,omitempty"`
}

type dimensions struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

type previewReply struct {
	envelope
	Photo      dimensions `json:"photo,omitzero"`
	Working    dimensions `json:"working,omitzero"`
	Heat       dimensions `json:"heat,omitzero"`
	Drift      *float64   `json:"drift,omitempty"`
	PlainDrift *float64   `json:"plain_drift,omitempty"`
	Done       float64    `json:"done,omitempty"`
	Problem    *problem   `json:"problem,omitempty"`
}

// decodeMessage fills header, of which envelope is a part. The parts alias data.
func decodeMessage(data []byte, header any, envelope *envelope) error {
	if len(data) < prefixBytes || int64(binary.BigEndian.Uint32(data)) > int64(min(maxHeaderBytes, len(data)-prefixBytes)) {
		return refuse(http.StatusBadRequest, "a message must start with its header's length, at most %d, as a big-endian uint32", maxHeaderBytes)
	}
	end := prefixBytes + int(binary.BigEndian.Uint32(data))
	decoder := json.NewDecoder(bytes.NewReader(data[prefixBytes:end]))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(header); err != nil {
		return refuse(http.StatusBadRequest, "the message's header is not valid: %v", err)
	}
	return envelope.attach(data[end:])
}

func (e *envelope) attach(body []byte) error {
	for i, part := range e.Parts {
		if part.Bytes < 0 || part.Bytes > len(body) {
			return refuse(http.StatusBadRequest, "part %q should have %d bytes, but the message has %d left", part.Name, part.Bytes, len(body))
		}
		e.Parts[i].data, body = body[:part.Bytes], body[part.Bytes:]
	}
	if len(body) > 0 {
		return refuse(http.StatusBadRequest, "the message has %d bytes that its header does not list", len(body))
	}
	return nil
}

func encodeMessage(w io.Writer, header any, parts []part) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	message := net.Buffers{binary.BigEndian.AppendUint32(nil, uint32(len(text))), text}
	for _, part := range parts {
		message = append(message, part.data)
	}
	_, err = message.WriteTo(w)
	return err
}
