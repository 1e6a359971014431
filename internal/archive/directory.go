package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// The list of entries may take this much for each file allowed, and this much besides.
const directoryBytesPerFile, spareDirectoryBytes = 512, 1 << 20

// readDirectory stops at a list of entries that is far past the limit. The zip
// reader would hold all of it in memory before it could be counted.
func readDirectory(file *os.File, limits Limits) (*zip.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// To a section, a damaged offset is the end of the file and no fault of the disk.
	source := &rationed{ReaderAt: io.NewSectionReader(file, 0, info.Size()), left: int64(limits.Files)*directoryBytesPerFile + spareDirectoryBytes}
	reader, err := zip.NewReader(source, info.Size())
	source.lifted = true
	switch _, onDisk := errors.AsType[*fs.PathError](err); {
	case onDisk:
		return nil, err
	case source.left < 0:
		return nil, fmt.Errorf("%w: its list of entries is too long; the limit is %d entries", ErrTooLarge, limits.Files)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, fmt.Errorf("%w: it is of another format, or cut short", ErrInvalid)
	}
	return reader, nil
}

// rationed gives only so many bytes, until that is lifted.
type rationed struct {
	io.ReaderAt
	left   int64
	lifted bool
}

func (r *rationed) ReadAt(data []byte, offset int64) (int, error) {
	if !r.lifted {
		if r.left -= int64(len(data)); r.left < 0 {
			return 0, ErrTooLarge
		}
	}
	return r.ReaderAt.ReadAt(data, offset)
}
