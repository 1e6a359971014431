// Package diskcache keeps what is slow to compute on disk, a compressed file
// each, shared by all runs. It is only a shortcut: the caller makes an entry
// again if it is missing or fails its checksum.
package diskcache

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"

	"frost/internal/atomicfile"
)

// Key is a hash of everything that an entry depends on.
type Key = [sha256.Size]byte

// Cache is a folder of entries of one kind. It is safe for concurrent use.
type Cache struct {
	dir     string
	suffix  string
	limit   int64
	used    atomic.Int64 // bytes that this user's entries take, or would
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

// Open returns the cache of one kind of entry, such as "picture", capped at
// limit bytes. If dir is "", it lies in the user's cache folder.
func Open(dir, kind string, limit int64) (*Cache, error) {
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no place for the %s cache: %w", kind, err)
		}
		dir = filepath.Join(base, "frost", kind+"s")
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil)
	return &Cache{dir: dir, suffix: "." + kind + ".zst", limit: limit, encoder: encoder, decoder: decoder}, err
}

func (c *Cache) path(key Key) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x%s", key, c.suffix))
}

// Claim reports whether an entry exists, and if so counts it as this user's
// and marks it as the last to be trimmed.
func (c *Cache) Claim(key Key) bool {
	info, err := os.Stat(c.path(key))
	if err != nil {
		return false
	}
	c.used.Add(info.Size())
	return os.Chtimes(c.path(key), time.Time{}, time.Now()) == nil
}

// Get reads an entry.
func (c *Cache) Get(key Key) ([]byte, error) {
	packed, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil, err
	}
	if len(packed) == 0 { // a power cut can leave this, which has no checksum to fail
		return nil, io.ErrUnexpectedEOF
	}
	return c.decoder.DecodeAll(packed, nil)
}

// Put stores an entry, unless this user has filled the cache by itself.
func (c *Cache) Put(key Key, data []byte) error {
	if c.Overflowed() {
		return nil
	}
	packed := c.encoder.EncodeAll(data, nil)
	if c.used.Add(int64(len(packed))) > c.limit {
		return nil
	}
	return atomicfile.WriteUnsynced(c.path(key), func(w io.Writer) error {
		_, err := w.Write(packed)
		return err
	})
}

// Overflowed reports whether this user's entries alone exceed the limit.
func (c *Cache) Overflowed() bool { return c.used.Load() > c.limit }

// Trim removes the entries unused for longest, until the rest fit the limit.
func (c *Cache) Trim() error {
	listing, err := os.ReadDir(c.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, file := range listing {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), c.suffix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	var total int64
	for _, entry := range entries {
		if total += entry.Size(); total <= c.limit {
			continue
		}
		// Another run may be trimming too.
		if err := os.Remove(filepath.Join(c.dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
