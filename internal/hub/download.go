package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// maxAttempts counts tries in a row that bring nothing new.
	maxAttempts  = 4
	lockInterval = 200 * time.Millisecond
)

// firstPause doubles with each failed attempt.
var firstPause = time.Second

// download brings one file. It has its final name only when whole and verified.
type download struct {
	name, url           string
	path, partial, lock string
	size                int64 // -1 if the server does not say
	check               checksum
	// resumable says that a partial file is known to be of the same version.
	resumable bool
	// version makes the server send the whole file if it has changed meanwhile.
	version string
}

func (d download) missingBytes() int64 {
	if isFile(d.path) {
		return 0
	}
	return max(d.size-d.held(), 0)
}

// held is the length of the part that can be kept.
func (d download) held() int64 {
	info, err := os.Stat(d.partial)
	if err != nil || !d.resumable || info.Size() > d.size {
		return 0
	}
	return info.Size()
}

func (d download) run(ctx context.Context) error {
	lock, err := d.acquire(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if isFile(d.path) {
		return nil
	}
	resumed := d.held() > 0
	err = d.bring(ctx)
	if errors.Is(err, errDamaged) && resumed {
		err = d.bring(ctx) // the damage may have been in the old part, which is now gone
	}
	return err
}

func (d download) acquire(ctx context.Context) (*flock.Flock, error) {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(d.lock), 0o777), os.MkdirAll(filepath.Dir(d.path), 0o777)); err != nil {
		return nil, err
	}
	lock := flock.New(d.lock, flock.SetPermissions(0o664))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		progressOf(ctx).Say("waiting for another download of " + d.name)
		_, err = lock.TryLockContext(ctx, lockInterval)
	}
	return lock, err
}

func (d download) bring(ctx context.Context) error {
	if err := d.transfer(ctx); err != nil {
		return err
	}
	if err := d.check.verify(d.partial, d.size); err != nil {
		return cmp.Or(os.Remove(d.partial), err)
	}
	return os.Rename(d.partial, d.path)
}

// transfer fills the partial file, going on after each break for as long as that helps.
func (d download) transfer(ctx context.Context) error {
	furthest := d.held()
	for failures := 1; ; failures++ {
		err := d.attempt(ctx)
		if held := d.held(); held > furthest {
			furthest, failures = held, 1
		}
		if err == nil || !mayPass(err) || !pause(ctx, failures) {
			return err
		}
	}
}

func mayPass(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status.isPassing()
	}
	_, onDisk := errors.AsType[*fs.PathError](err)
	return !onDisk
}

// pause waits after a failure, and reports whether to try again.
func pause(ctx context.Context, failures int) bool {
	if failures >= maxAttempts {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(firstPause << (failures - 1)):
		return true
	}
}

func (d download) attempt(ctx context.Context) error {
	offset, header := d.held(), http.Header{}
	if offset > 0 && offset == d.size {
		return nil
	} else if offset > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		if d.version != "" {
			header.Set("If-Range", d.version)
		}
	}
	response, err := send(ctx, http.MethodGet, d.url, header, nil)
	if err != nil {
		return err
	}
	defer response.close()
	if response.status != http.StatusPartialContent {
		offset = 0
	} else if !strings.HasPrefix(response.header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)) {
		return cmp.Or(os.Remove(d.partial), errors.New("the server sent another part than was asked for"))
	}
	return d.store(response, offset, progressOf(ctx))
}

func (d download) store(body io.Reader, offset int64, progress Progress) error {
	file, err := os.OpenFile(d.partial, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Truncate(offset); err != nil {
		return err
	}
	if d.size >= 0 {
		body = io.LimitReader(body, d.size-offset+1) // one byte more shows a file that is too long
	}
	m := &meter{progress: progress, name: d.name, done: offset, total: d.size}
	defer progress.Done()
	if _, err := io.Copy(io.MultiWriter(io.NewOffsetWriter(file, offset), m), body); err != nil {
		return err
	}
	if m.done < d.size {
		return io.ErrUnexpectedEOF
	}
	return file.Sync()
}
