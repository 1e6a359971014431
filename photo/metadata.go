package photo

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/kovidgoyal/imaging/prism/meta/autometa"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// maxProfileBytes is as much as a JPEG can carry.
const maxProfileBytes = 16 << 20

// metadata is what a file says about showing its pixels. As in a browser, any
// part of it that cannot be read counts as absent.
type metadata struct {
	steps   []step
	profile *icc.Profile
	codes   codePoints // count only without a profile
}

func noMetadata([]byte) metadata { return metadata{} }

// tiffMetadata rests on EXIF being a TIFF file's own directory of tags.
func tiffMetadata(data []byte) metadata {
	return metadata{steps: exifSteps(data), profile: parseProfile(findTag(data, profileTag).bytes())}
}

func embeddedMetadata(data []byte) metadata {
	found, _, err := autometa.Load(bytes.NewReader(data))
	if err != nil || found == nil {
		return metadata{}
	}
	profile, _ := found.ICCProfileData()
	return metadata{steps: exifSteps(found.ExifData()), profile: parseProfile(profile)}
}

// pngMetadata looks past the pixels too, where some programs put the EXIF.
func pngMetadata(data []byte) (meta metadata) {
	var profile []byte
	chunks := cursor(data)
	for chunks.take(8); len(chunks) > 0; chunks.take(4) {
		size, kind := chunks.int(4), chunks.take(4)
		switch body := cursor(chunks.take(size)); string(kind) {
		case "eXIf":
			meta.steps = exifSteps(body)
		case "iCCP":
			_, profile, _ = bytes.Cut(body, []byte{0, 0}) // after its name and its method of compression
		case "cICP":
			meta.codes = codePoints{primaries: body.int(1), transfer: body.int(1)}
		}
	}
	if packed, err := zlib.NewReader(bytes.NewReader(profile)); err == nil {
		profile, _ = io.ReadAll(io.LimitReader(packed, maxProfileBytes))
		meta.profile = parseProfile(profile)
	}
	return meta
}

// parseProfile first checks the table of tags, by whose figures the library allocates.
func parseProfile(data []byte) *icc.Profile {
	const headerSize, entrySize = 128, 12
	table := cursor(data)
	table.take(headerSize)
	count := table.int(4)
	if count == 0 || count > len(table)/entrySize {
		return nil
	}
	for range count {
		if _, offset, size := table.take(4), table.int(4), table.int(4); offset+size > len(data) {
			return nil
		}
	}
	profile, _ := icc.NewProfileReader(bytes.NewReader(data)).ReadProfile() // nil if it is damaged
	return profile
}

func exifSteps(exif []byte) []step {
	orientation := findTag(bytes.TrimPrefix(exif, []byte("Exif\x00\x00")), orientationTag).number()
	return []step{corrections[orientation].apply}
}

const subfileTag, orientationTag, profileTag = 0x00fe, 0x0112, 0x8773

// tag is an entry of a TIFF directory. The zero value is one that is absent.
type tag struct {
	file, entry []byte
	order       binary.ByteOrder
}

// findTag looks in the first directory. An EXIF library would parse every tag,
// and give up at the malformed ones that cameras write.
func findTag(file []byte, id uint16) tag {
	const headerSize, entrySize = 8, 12
	if len(file) < headerSize {
		return tag{}
	}
	var order binary.ByteOrder = binary.BigEndian
	if file[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := uint64(order.Uint32(file[4:]))
	if directory+2 > uint64(len(file)) {
		return tag{}
	}
	entries := file[directory+2:]
	for i := range min(int(order.Uint16(file[directory:])), len(entries)/entrySize) {
		if entry := entries[i*entrySize:]; order.Uint16(entry) == id {
			return tag{file, entry, order}
		}
	}
	return tag{}
}

func (t tag) number() uint32 {
	const long = 4
	switch {
	case t.entry == nil:
		return 0
	case t.order.Uint16(t.entry[2:]) == long:
		return t.order.Uint32(t.entry[8:])
	}
	return uint32(t.order.Uint16(t.entry[8:]))
}

// bytes returns a value that is too long to lie in its entry.
func (t tag) bytes() []byte {
	if t.entry == nil {
		return nil
	}
	rest := cursor(t.file)
	rest.take(int(t.order.Uint32(t.entry[8:])))
	return rest.take(int(t.order.Uint32(t.entry[4:])))
}
