// Package archive unpacks zip files that come from anywhere.
package archive

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var (
	// ErrInvalid marks a file that is not a whole zip archive, or one that reaches outside its folder.
	ErrInvalid = errors.New("not a usable zip archive")
	// ErrTooLarge marks an archive that is past its Limits.
	ErrTooLarge = errors.New("the archive is too large")
)

// Limits bound what an archive may unpack to.
type Limits struct {
	Bytes int64
	Files int
}

// Skipped is an entry that was left out.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Extract unpacks the plain files of a zip archive into dir. It checks names and
// limits before it writes, and replaces no file. Hidden files and those of
// __MACOSX are passed over in silence. After an error, the caller removes dir.
func Extract(ctx context.Context, zipPath, dir string, limits Limits) (skipped []Skipped, err error) {
	source, err := os.Open(zipPath)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	reader, err := readDirectory(source, limits)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(check(reader.File, limits), ctx.Err()); err != nil {
		return nil, err
	}
	for _, file := range reader.File {
		name := nameOf(file)
		if file.Mode().IsDir() || strings.HasSuffix(name, "/") || isClutter(name) {
			continue
		}
		reason, err := extract(file, filepath.Join(dir, name))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if reason != "" {
			skipped = append(skipped, Skipped{name, reason})
		}
	}
	return skipped, nil
}

// check trusts the stated sizes, because the zip reader fails on an entry that outgrows its own.
func check(files []*zip.File, limits Limits) error {
	if len(files) > limits.Files {
		return fmt.Errorf("%w: it has %d entries, and the limit is %d", ErrTooLarge, len(files), limits.Files)
	}
	room := uint64(limits.Bytes)
	for _, file := range files {
		if name := nameOf(file); !filepath.IsLocal(name) {
			return fmt.Errorf("%w: its entry %q leads outside its folder", ErrInvalid, name)
		}
		if file.UncompressedSize64 > room {
			return fmt.Errorf("%w: it unpacks to more than the limit of %d MB", ErrTooLarge, limits.Bytes/1e6)
		}
		room -= file.UncompressedSize64
	}
	return nil
}

// nameOf reads the names that Windows tools write: with backslashes, or in code page 437.
func nameOf(file *zip.File) string {
	name := file.Name
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a meaning
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if name == "/" { // the root folder, as Dropbox lists it
		return "./"
	}
	return name
}

func isClutter(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Clean(name), "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || part == "__MACOSX"
	})
}

// extract writes one entry, or gives the reason why it is left out.
func extract(file *zip.File, target string) (reason string, err error) {
	const encrypted = 1
	switch {
	case !file.Mode().IsRegular():
		return "it is a link or a device", nil
	case strings.ContainsFunc(nameOf(file), unicode.IsControl):
		return "its name has control characters", nil
	case file.Flags&encrypted != 0:
		return "", fmt.Errorf("%w: it needs a password", ErrInvalid)
	}
	out, err := create(target)
	switch {
	case errors.Is(err, fs.ErrExist), errors.Is(err, syscall.ENOTDIR):
		return "an earlier entry has the same name", nil
	case errors.Is(err, syscall.ENAMETOOLONG):
		return "its name is too long", nil
	case err != nil:
		return "", err
	}
	return "", cmp.Or(fill(out, file), out.Close())
}

func create(target string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func fill(out io.Writer, file *zip.File) error {
	in, err := file.Open()
	if err == nil {
		defer in.Close()
		_, err = io.Copy(out, in)
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); err == nil || onDisk {
		return err
	}
	return fmt.Errorf("%w: its entry %q cannot be read (%w)", ErrInvalid, nameOf(file), err)
}
