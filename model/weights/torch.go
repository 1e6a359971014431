package weights

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/nlpodyssey/gopickle/types"
)

const (
	zipMagic    = "PK\x03\x04"
	legacyMagic = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"

	// maxInflation bounds an archive's unpacked size as a multiple of its own.
	// PyTorch does not compress, and weights packed again shrink very little.
	maxInflation = 16
	// maxNameBytes also bounds how deeply dicts nest.
	maxNameBytes = 1024
)

// decodeZip reads <name>/data.pkl and the storages in <name>/data/.
func decodeZip(data []byte) (Index, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Index{}, damaged(err)
	}
	folder, err := checkpointFolder(archive, maxInflation*uint64(len(data)))
	if err != nil {
		return Index{}, err
	}
	pickled, err := entryContent(data, archive, path.Join(folder, "data.pkl"))
	if err != nil {
		return Index{}, damaged(err)
	}
	loader := newLoader(pickled)
	root, err := loader.next()
	if err != nil {
		return Index{}, err
	}
	for key, s := range loader.storages {
		if s.raw, err = entryContent(data, archive, path.Join(folder, "data", key)); err != nil {
			return Index{}, damaged(err)
		}
	}
	return collect(root, maxInflation*len(data))
}

// entryContent leaves an uncompressed entry where it lies in the archive's data.
func entryContent(data []byte, archive *zip.Reader, name string) ([]byte, error) {
	i := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return entry.Name == name })
	if i < 0 || archive.File[i].Method != zip.Store {
		return fs.ReadFile(archive, name)
	}
	entry := archive.File[i]
	start, err := entry.DataOffset()
	if err != nil {
		return nil, err
	}
	if start > int64(len(data)) || entry.UncompressedSize64 > uint64(len(data[start:])) {
		return nil, io.ErrUnexpectedEOF
	}
	content := data[start:][:entry.UncompressedSize64]
	if entry.CRC32 != 0 && crc32.ChecksumIEEE(content) != entry.CRC32 { // PyTorch can be told to leave it 0
		return nil, zip.ErrChecksum
	}
	return content, nil
}

func checkpointFolder(archive *zip.Reader, room uint64) (string, error) {
	folder := ""
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > room {
			return "", fmt.Errorf("unpacks to over %d times its size, which no checkpoint does; give the file that torch.save wrote", maxInflation)
		}
		room -= entry.UncompressedSize64
		if path.Base(entry.Name) == "data.pkl" {
			folder = path.Dir(entry.Name)
		}
	}
	if folder == "" {
		return "", errors.New("is a zip archive but not a PyTorch checkpoint; unpack it and give the model inside")
	}
	return folder, nil
}

// decodeLegacy reads five pickles (magic number, protocol, system, the object
// and its storage keys), then each storage as an element count and its bytes.
func decodeLegacy(data []byte) (Index, error) {
	loader := newLoader(data)
	var pickles [5]any
	for i := range pickles {
		var err error
		if pickles[i], err = loader.next(); err != nil {
			return Index{}, err
		}
	}
	root, keys := pickles[3], pickles[4]
	if err := fillStorages(loader.storages, keys, loader.rest); err != nil {
		return Index{}, damaged(err)
	}
	return collect(root, maxInflation*len(data))
}

func fillStorages(storages map[string]*storage, keys any, data []byte) error {
	list, ok := keys.(*types.List)
	if !ok {
		return errors.New("no list of storages")
	}
	for _, item := range *list {
		key, _ := item.(string)
		s := storages[key]
		if s == nil {
			return fmt.Errorf("unknown storage %q", key)
		}
		if len(data) < 8 {
			return io.ErrUnexpectedEOF
		}
		count, size := binary.LittleEndian.Uint64(data), uint64(s.element.size())
		data = data[8:]
		if count > uint64(len(data))/size {
			return io.ErrUnexpectedEOF
		}
		s.raw, data = data[:count*size], data[count*size:]
	}
	return nil
}

// collect gathers the tensors of a state dict. The keys of nested dicts are
// joined by dots, and values of other types are left out. A pickle can repeat
// one storage any number of times, so there is room for only so many elements.
func collect(root any, room int) (Index, error) {
	file := Index{Tensors: map[string]Stored{}}
	visited := map[any]bool{}
	var visit func(prefix string, dict any) error
	visit = func(prefix string, dict any) (err error) {
		entries := dictEntries(dict)
		if len(entries) == 0 || visited[dict] {
			return nil
		}
		visited[dict] = true
		for _, entry := range entries {
			key, named := entry.Key.(string)
			if len(prefix)+len(key) > maxNameBytes {
				return damaged(fmt.Errorf("a name has over %d bytes", maxNameBytes))
			}
			if strided, ok := entry.Value.(*stridedTensor); ok && named {
				if file.Tensors[prefix+key], err = strided.dense(); err != nil {
					return damaged(fmt.Errorf("tensor %q %w", prefix+key, err))
				}
				if room -= file.Tensors[prefix+key].Len(); room < 0 {
					return damaged(errors.New("its tensors are far larger than the file"))
				}
			} else if named {
				if err := visit(prefix+key+".", entry.Value); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := visit("", root); err != nil {
		return Index{}, err
	}
	if len(file.Tensors) == 0 {
		return Index{}, errors.New("holds no named tensors; " + saveStateDict)
	}
	return file, nil
}

func dictEntries(value any) (entries []types.DictEntry) {
	switch dict := value.(type) {
	case *types.Dict:
		return *dict
	case *types.OrderedDict:
		for element := dict.List.Front(); element != nil; element = element.Next() {
			entry := element.Value.(*types.OrderedDictEntry)
			entries = append(entries, types.DictEntry{Key: entry.Key, Value: entry.Value})
		}
	}
	return entries
}
