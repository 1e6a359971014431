package atomicfile

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

// volume identifies a file system.
type volume unix.Fsid

// volumeOf also reports whether syncVolume makes file durable. On FUSE and some
// network file systems it would return without doing so.
func volumeOf(file *os.File) (where volume, syncable bool) {
	var info unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &info) != nil {
		return where, false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return volume(info.Fsid), true
	default:
		return where, false
	}
}

// syncVolume syncs the file system that holds path.
func syncVolume(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	// The second sync empties the disk's cache, which ext4 without a journal may not do last.
	return cmp.Or(unix.Syncfs(int(file.Fd())), file.Sync(), file.Close())
}
