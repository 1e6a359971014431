package photo

import (
	"fmt"
	"io"
	"os"
)

// maxFileBytes is twice what the largest picture takes, uncompressed and in 16 bits.
const maxFileBytes = 2 << 30

// ReadFile returns a picture file's bytes. It turns down a video, or any other
// file that is plainly none, without reading it. Its errors name the file.
func ReadFile(path string) ([]byte, error) {
	if start, size := startOf(path); size > 0 {
		if _, err := recognize(start); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		if size > maxFileBytes {
			return nil, fmt.Errorf("read %s: %w: the file is over %d GiB; shrink it first", path, ErrTooLarge, maxFileBytes>>30)
		}
	}
	return os.ReadFile(path)
}

// startOf returns a file's signature and size, or nothing if it cannot be read.
func startOf(path string) (start []byte, size int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0 // reading would use up a pipe
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	defer file.Close()
	start, _ = io.ReadAll(io.LimitReader(file, signatureBytes))
	return start, info.Size()
}
