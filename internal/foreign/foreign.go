// Package foreign recognises files of other tools that people take for a model
// or a data set, so that a refusal can say what they are.
package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// headBytes reaches past the name and the shape of a first tensor.
const headBytes = 512

// Explain returns what a file that starts with data is and what to give instead, or nil if that is unknown.
func Explain(data []byte) error {
	head := data[:min(len(data), headBytes)]
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	switch {
	case bytes.Index(head, []byte(`{"header_size":`)) == 8 && has(`"index_fields":`):
		return errors.New("is a MindRecord data set, which frost does not read; train on the pictures themselves, as frost data pull gets them")
	// A protobuf list of tensors, each of which names its type in field 2.
	case bytes.HasPrefix(head, []byte("\x0a")) && (has("\x12\x07Float32") || has("\x12\x07Float16")):
		return errors.New("is a MindSpore checkpoint, which frost does not read; give a PyTorch generator, or train one with frost train")
	// A protobuf message of a small version number, then the producer's name.
	case len(head) > 3 && head[0] == 0x08 && head[1] < 32 && head[2] == 0x12:
		return errors.New("is an ONNX model, which frost writes but does not read; give the file that it was exported from")
	}
	return nil
}

// ExplainFile is Explain for a path, which it puts in front. It is nil for a file that cannot be read.
func ExplainFile(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil // reading would use up a pipe
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headBytes))
	if err := Explain(head); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
