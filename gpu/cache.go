//go:build gpu

package gpu

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"frost/internal/atomicfile"
)

// cacheEntries is how many files the cache keeps, the most recently written.
const cacheEntries = 64

func cachePath(folder, key string) string {
	return filepath.Join(folder, fmt.Sprintf("%.12x.entry", sha256.Sum256([]byte(key))))
}

// recall returns what remember stored under key, unless it is damaged.
func recall(folder, key string) ([]byte, bool) {
	entry, err := os.ReadFile(cachePath(folder, key))
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	data := entry[sha256.Size:]
	sum := sha256.Sum256(data)
	return data, bytes.Equal(sum[:], entry[:sha256.Size])
}

// remember stores data under key. A folder that cannot be written only costs time.
func remember(folder, key string, data []byte) {
	_ = atomicfile.Write(cachePath(folder, key), func(w io.Writer) error {
		sum := sha256.Sum256(data)
		_, err := w.Write(append(sum[:], data...))
		return err
	})
	written := func(path string) time.Time {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.entry"))
	slices.SortFunc(paths, func(a, b string) int { return written(b).Compare(written(a)) })
	for _, path := range paths[min(len(paths), cacheEntries):] {
		_ = os.Remove(path)
	}
}

// cached returns what compute gave for key, calling it if need be.
func cached(folder, key string, compute func() ([]byte, error)) ([]byte, error) {
	if data, ok := recall(folder, key); ok {
		return data, nil
	}
	data, err := compute()
	if err == nil {
		remember(folder, key, data)
	}
	return data, err
}
