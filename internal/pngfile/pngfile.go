// Package pngfile frames filtered rows as a PNG file. It has no decoder, so it
// adds little to the browser's module.
package pngfile

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"image"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// The colour types.
const (
	Gray = 0
	RGB  = 2
	RGBA = 6
)

const (
	signature = "\x89PNG\r\n\x1a\n"
	chunkSize = 256 << 10
)

// Write writes an 8-bit picture at a zlib level. It calls line for each row in
// turn, which returns the filter's byte followed by the filtered row.
func Write(w io.Writer, size image.Point, colorType byte, level int, line func(y int) []byte) error {
	header := binary.BigEndian.AppendUint32(nil, uint32(size.X))
	header = binary.BigEndian.AppendUint32(header, uint32(size.Y))
	if _, err := io.WriteString(w, signature); err != nil {
		return err
	}
	if _, err := (chunkWriter{w, "IHDR"}).Write(append(header, 8, colorType, 0, 0, 0)); err != nil {
		return err
	}
	if err := writeLines(bufio.NewWriterSize(chunkWriter{w, "IDAT"}, chunkSize), size.Y, level, line); err != nil {
		return err
	}
	_, err := chunkWriter{w, "IEND"}.Write(nil)
	return err
}

func writeLines(chunks *bufio.Writer, count, level int, line func(y int) []byte) error {
	compressor, err := zlib.NewWriterLevel(chunks, level)
	if err != nil {
		return err
	}
	for y := range count {
		if _, err := compressor.Write(line(y)); err != nil {
			return err
		}
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	return chunks.Flush()
}

// chunkWriter frames each write as one PNG chunk.
type chunkWriter struct {
	w    io.Writer
	kind string
}

func (c chunkWriter) Write(data []byte) (int, error) {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(c.kind), data)
	if _, err := c.w.Write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))); err != nil {
		return 0, err
	}
	return len(data), nil
}
