package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

var errDamaged = errors.New("the download is damaged, and was deleted")

// checksum is the beginning of a file's hex digest. An empty one admits any content.
type checksum struct {
	hex string
	// gitBlob selects git's SHA-1 of an object in place of SHA-256.
	gitBlob bool
}

// checksumOfETag reads the hub's tags: SHA-256 for large files, and git's own hash for small ones.
func checksumOfETag(etag string) checksum {
	digest, err := hex.DecodeString(etag)
	if err != nil || len(digest) != sha1.Size && len(digest) != sha256.Size {
		return checksum{}
	}
	return checksum{hex.EncodeToString(digest), len(digest) == sha1.Size}
}

func (c checksum) verify(path string, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if size >= 0 && info.Size() != size {
		return fmt.Errorf("%w: it is not the %d bytes that were announced", errDamaged, size)
	}
	digest := sha256.New()
	if c.gitBlob {
		digest = sha1.New()
		_, _ = fmt.Fprintf(digest, "blob %d\x00", info.Size())
	}
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); !strings.HasPrefix(got, c.hex) {
		return fmt.Errorf("%w: its checksum begins %.12s, not %.12s", errDamaged, got, c.hex)
	}
	return nil
}
