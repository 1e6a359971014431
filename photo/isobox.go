package photo

import (
	"encoding/binary"
	"slices"
)

// box is a part of an ISO media file. Its slices alias the file.
type box struct {
	kind         string
	header, body []byte
	cutShort     bool
}

// boxes lists the boxes that follow each other in data, as far as they can be read.
func boxes(data []byte) (list []box) {
	const mostBoxes = 1 << 16 // a grid has at most this many tiles, and padding must not fill memory
	for len(data) >= 8 && len(list) < mostBoxes {
		fields := cursor(data)
		size, kind := fields.number(4), string(fields.take(4))
		switch size {
		case 0:
			size = uint64(len(data))
		case 1:
			size = fields.number(8)
		}
		start, end := len(data)-len(fields), int(min(size, uint64(len(data))))
		if end < start {
			break
		}
		list = append(list, box{kind, data[:start], data[start:end], size > uint64(len(data))})
		data = data[end:]
	}
	return list
}

// findBox returns the first box of a kind, or an empty one.
func findBox(list []box, kind string) box {
	if i := slices.IndexFunc(list, func(b box) bool { return b.kind == kind }); i >= 0 {
		return list[i]
	}
	return box{}
}

// versioned reads the version and the flags that many boxes start with.
func (b box) versioned() (version, flags uint64, fields *cursor) {
	fields = new(cursor(b.body))
	return fields.number(1), fields.number(3), fields
}

// blank makes the box into padding, in the file itself.
func (b box) blank() {
	if b.header != nil {
		copy(b.header[4:], "free")
	}
}

func makeBox(kind string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return slices.Concat(bigEndian(4, 8+len(body)), []byte(kind), body)
}

// bigEndian writes each value in size bytes.
func bigEndian(size int, values ...int) (data []byte) {
	for _, value := range values {
		data = append(data, binary.BigEndian.AppendUint64(nil, uint64(value))[8-size:]...)
	}
	return data
}

// cursor reads big-endian fields. Past the end it gives nothing, and so zeros.
type cursor []byte

func (c *cursor) take(size int) []byte {
	size = min(size, len(*c))
	taken := (*c)[:size]
	*c = (*c)[size:]
	return taken
}

func (c *cursor) number(size int) (value uint64) {
	for _, b := range c.take(size) {
		value = value<<8 | uint64(b)
	}
	return value
}

func (c *cursor) int(size int) int { return int(c.number(size)) }

// wideIf is the size of a field that may be doubled, as by a later version of its box.
func wideIf(doubled bool, size int) int {
	if doubled {
		return 2 * size
	}
	return size
}
