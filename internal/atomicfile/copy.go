package atomicfile

import (
	"io"
	"os"
)

// Copy is Write with the content of the file at source.
func Copy(path, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

// WriteBytes is Write with content that is in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
