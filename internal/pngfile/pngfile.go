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

// Encoder writes pictures at one zlib level. It keeps its compressor, which
// costs more to set up than a small picture does to write.
type Encoder struct {
	Level int
	Deep  bool // 16 bits a sample, and not 8

	chunks     *bufio.Writer
	compressor *zlib.Writer
}

// Write writes a picture. It calls line for each row in turn, which
// returns the filter's byte followed by the filtered row.
func (e *Encoder) Write(w io.Writer, size image.Point, colorType byte, line func(y int) []byte) error {
	header := binary.BigEndian.AppendUint32(nil, uint32(size.X))
	header = binary.BigEndian.AppendUint32(header, uint32(size.Y))
	depth := byte(8)
	if e.Deep {
		depth = 16
	}
	if _, err := io.WriteString(w, signature); err != nil {
		return err
	}
	if _, err := (chunkWriter{w, "IHDR"}).Write(append(header, depth, colorType, 0, 0, 0)); err != nil {
		return err
	}
	if err := e.writeLines(chunkWriter{w, "IDAT"}, size.Y, line); err != nil {
		return err
	}
	_, err := chunkWriter{w, "IEND"}.Write(nil)
	return err
}

func (e *Encoder) writeLines(w io.Writer, count int, line func(y int) []byte) (err error) {
	if e.compressor == nil {
		e.chunks = bufio.NewWriterSize(nil, chunkSize)
		if e.compressor, err = zlib.NewWriterLevel(nil, e.Level); err != nil {
			return err
		}
	}
	e.chunks.Reset(w)
	e.compressor.Reset(e.chunks)
	for y := range count {
		if _, err := e.compressor.Write(line(y)); err != nil {
			return err
		}
	}
	if err := e.compressor.Close(); err != nil {
		return err
	}
	return e.chunks.Flush()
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
