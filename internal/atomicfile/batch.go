package atomicfile

import (
	"cmp"
	"io"
	"os"
	"sync"
)

// batchFiles bounds what a killed process leaves under temporary names.
const batchFiles = 1024

// Batch writes many small files as safely as Write. Where the system can, it
// syncs them together, which costs far less than syncing each. The zero value is
// ready, and safe for concurrent use.
type Batch struct {
	mutex sync.Mutex
	// unsynced holds finished drafts by the file system that they are on.
	unsynced map[volume][]draft
}

// Write is the package's Write, but the file may only take its name, or fail to,
// in a later Write or in Flush.
func (b *Batch) Write(path string, write func(io.Writer) error) error {
	var where volume
	var deferred bool
	d := newDraft(path)
	err := d.write(write, func(file *os.File) error {
		if where, deferred = volumeOf(file); deferred {
			return nil
		}
		return file.Sync()
	})
	switch {
	case err != nil:
		return err
	case deferred:
		return publishAll(b.add(where, d))
	default:
		return d.publish()
	}
}

// add returns the volume's drafts once there are enough of them.
func (b *Batch) add(where volume, d draft) (full []draft) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.unsynced == nil {
		b.unsynced = map[volume][]draft{}
	}
	if b.unsynced[where] = append(b.unsynced[where], d); len(b.unsynced[where]) == batchFiles {
		full, b.unsynced[where] = b.unsynced[where], nil
	}
	return full
}

// Flush gives every file its name. Call it once the writes have returned, even
// if one of them failed.
func (b *Batch) Flush() (err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, drafts := range b.unsynced {
		err = cmp.Or(err, publishAll(drafts))
	}
	b.unsynced = nil
	return err
}

// publishAll takes drafts on one volume, and returns the first error.
func publishAll(drafts []draft) (err error) {
	if len(drafts) == 0 {
		return nil
	}
	failure := syncVolume(drafts[0].temporary)
	for _, d := range drafts {
		if failure != nil {
			err = cmp.Or(err, d.discard(failure))
		} else {
			err = cmp.Or(err, d.publish())
		}
	}
	return err
}
