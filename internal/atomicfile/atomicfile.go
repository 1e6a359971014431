// Package atomicfile writes files so that a crash never leaves half of one.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const bufferSize = 64 << 10

// Write replaces the file at path with what write produces, making its parent
// folders. The writer is buffered. After any error the old file is untouched.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	// A rename would put a plain file in place of a device such as /dev/null.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it exists and is not a regular file; choose another name")
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// os.CreateTemp would make the file private instead of following the umask.
	temporary := filepath.Join(dir, ".frost-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return withoutName(err, temporary)
	}
	defer func() { _ = os.Remove(temporary) }() // already gone after the rename
	if err := fill(file, write); err != nil {
		return withoutName(err, temporary)
	}
	return os.Rename(temporary, path)
}

// fill writes, syncs and closes file.
func fill(file *os.File, write func(io.Writer) error) (err error) {
	defer func() {
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}()
	buffered := bufio.NewWriterSize(file, bufferSize)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}

// withoutName keeps the temporary name, which means nothing to a user, out of err.
func withoutName(err error, temporary string) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == temporary {
		return pathErr.Err
	}
	return err
}
