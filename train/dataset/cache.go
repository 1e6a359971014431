package dataset

import (
	"cmp"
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

const cacheSuffix = ".picture.zst"

// cache keeps prepared pictures on disk, a file each, shared by all runs. It is
// only a shortcut: an entry that is missing or fails its checksum is made again.
type cache struct {
	dir     string
	limit   int64
	used    atomic.Int64 // bytes that this data set's entries take, or would
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func openCache(dir string, limit int64) (*cache, error) {
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no place for the picture cache: %w; set cache_dir", err)
		}
		dir = filepath.Join(base, "frost", "pictures")
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil)
	return &cache{dir: dir, limit: limit, encoder: encoder, decoder: decoder}, err
}

func (c *cache) path(key digest) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x%s", key, cacheSuffix))
}

// claim reports whether an entry exists, and if so counts it as this data
// set's and marks it as the last to be trimmed.
func (c *cache) claim(key digest) bool {
	info, err := os.Stat(c.path(key))
	if err != nil {
		return false
	}
	c.used.Add(info.Size())
	return os.Chtimes(c.path(key), time.Time{}, time.Now()) == nil
}

func (c *cache) get(key digest) ([]byte, error) {
	packed, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil, err
	}
	return c.decoder.DecodeAll(packed, nil)
}

// put stores an entry, unless this data set has filled the cache by itself.
func (c *cache) put(key digest, data []byte) error {
	if c.overflowed() {
		return nil
	}
	packed := c.encoder.EncodeAll(data, nil)
	if c.used.Add(int64(len(packed))) > c.limit {
		return nil
	}
	err := atomicfile.Write(c.path(key), func(w io.Writer) error {
		_, err := w.Write(packed)
		return err
	})
	if err != nil {
		return fmt.Errorf("picture cache: %w; set cache_dir to a folder with room", err)
	}
	return nil
}

func (c *cache) overflowed() bool { return c.used.Load() > c.limit }

// trim removes the entries unused for longest, until the rest fit the limit.
func (c *cache) trim() error {
	listing, err := os.ReadDir(c.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, file := range listing {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), cacheSuffix) {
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
