package archive

import (
	"encoding/binary"
	"math/bits"
)

// The limits of a match, and the end-of-block symbol, in RFC 1951.
const (
	shortestMatch = 3
	longestMatch  = 258
	farthestMatch = 32 << 10
	endOfBlock    = 256
)

// deflater writes one deflate block with the fixed Huffman codes. Its caller says
// where the data repeats; a general compressor spends its time finding that out.
type deflater struct {
	out     []byte
	pending code
}

// code is a string of bits, the first of them lowest.
type code struct {
	bits   uint64
	length int
}

func (c code) then(next code) code {
	return code{c.bits | next.bits<<(c.length&63), c.length + next.length}
}

// huffman reverses a Huffman code, whose highest bit goes first.
func huffman(value, length int) code {
	return code{bits.Reverse64(uint64(value)) >> (64 - length), length}
}

func symbolCode(symbol int) code {
	switch {
	case symbol < 144:
		return huffman(0x30+symbol, 8)
	case symbol < 256:
		return huffman(0x190+symbol-144, 9)
	case symbol < 280:
		return huffman(symbol-256, 7)
	default:
		return huffman(0xc0+symbol-280, 8)
	}
}

// bucket splits n into a symbol and extra bits, with 1<<precision symbols to each doubling.
func bucket(n, precision int) (symbol int, extra code) {
	length := max(bits.Len(uint(n))-precision-1, 0)
	return length<<precision + n>>length, code{uint64(n & (1<<length - 1)), length}
}

var literalCodes, lengthCodes = func() (literals [256]code, lengths [longestMatch + 1]code) {
	for b := range literals {
		literals[b] = symbolCode(b)
	}
	for length := shortestMatch; length < longestMatch; length++ {
		symbol, extra := bucket(length-shortestMatch, 2)
		lengths[length] = symbolCode(endOfBlock + 1 + symbol).then(extra)
	}
	lengths[longestMatch] = symbolCode(285)
	return literals, lengths
}()

func distanceCode(distance int) code {
	symbol, extra := bucket(distance-1, 1)
	return huffman(symbol, 5).then(extra)
}

// newDeflater starts the last block of a stream, in buffer's memory.
func newDeflater(buffer []byte) *deflater {
	return &deflater{out: buffer[:0], pending: code{0b011, 3}}
}

// put takes at most 32 bits.
func (d *deflater) put(c code) {
	if d.pending = d.pending.then(c); d.pending.length >= 32 {
		d.out = binary.LittleEndian.AppendUint32(d.out, uint32(d.pending.bits))
		d.pending = code{d.pending.bits >> 32, d.pending.length - 32}
	}
}

func (d *deflater) literals(data []byte) {
	for _, b := range data {
		d.put(literalCodes[b])
	}
}

// repeat adds more copies of unit, which must be the last thing written.
func (d *deflater) repeat(unit []byte, copies int) {
	left := len(unit) * copies
	if left < shortestMatch || len(unit) > farthestMatch {
		for range copies {
			d.literals(unit)
		}
		return
	}
	distance := distanceCode(len(unit))
	for left > longestMatch {
		length := min(longestMatch, left-shortestMatch)
		d.put(lengthCodes[length].then(distance))
		left -= length
	}
	d.put(lengthCodes[left].then(distance))
}

func (d *deflater) finish() []byte {
	d.put(symbolCode(endOfBlock))
	return binary.LittleEndian.AppendUint32(d.out, uint32(d.pending.bits))[:len(d.out)+(d.pending.length+7)/8]
}
