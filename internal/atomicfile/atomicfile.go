// Package atomicfile writes files so that a crash never leaves half of one.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const bufferSize = 64 << 10

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, bufferSize) }}

// Write replaces the file at path with what write produces, making its parent
// folders. The writer is buffered. After any error the old file is untouched.
func Write(path string, write func(io.Writer) error) error {
	return newDraft(path).replace(write, (*os.File).Sync)
}

// WriteUnsynced is Write for a cache that checks what it reads. It does not wait
// for the disk, so a power cut may leave the file empty or damaged.
func WriteUnsynced(path string, write func(io.Writer) error) error {
	return newDraft(path).replace(write, func(*os.File) error { return nil })
}

func (d draft) replace(write func(io.Writer) error, sync func(*os.File) error) error {
	if err := d.write(write, sync); err != nil {
		return err
	}
	return d.publish()
}

// draft is a file that is written under a temporary name.
type draft struct{ path, temporary string }

// newDraft does without os.CreateTemp, which makes files private instead of following the umask.
func newDraft(path string) draft {
	return draft{path, filepath.Join(filepath.Dir(path), ".frost-"+rand.Text()+".tmp")}
}

func (d draft) write(write func(io.Writer) error, sync func(*os.File) error) error {
	file, err := d.create()
	if err != nil {
		return d.discard(err)
	}
	if err := cmp.Or(fill(file, write, sync), file.Close()); err != nil {
		return d.discard(err)
	}
	return nil
}

func (d draft) create() (*os.File, error) {
	// A rename would put a plain file in place of a device such as /dev/null.
	if info, err := os.Stat(d.path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it exists and is not a regular file; choose another name")
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(d.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func fill(file *os.File, write func(io.Writer) error, sync func(*os.File) error) error {
	buffered := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffered)
	buffered.Reset(file)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return sync(file)
}

func (d draft) publish() error {
	if err := os.Rename(d.temporary, d.path); err != nil {
		return d.discard(errors.Unwrap(err))
	}
	return nil
}

// discard removes the draft and explains why, without the temporary name, which
// means nothing to a user.
func (d draft) discard(cause error) error {
	_ = os.Remove(d.temporary) // it may never have been made
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok && pathErr.Path == d.temporary {
		cause = pathErr.Err
	}
	return fmt.Errorf("write %s: %w", d.path, cause)
}
