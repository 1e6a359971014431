package weights

import (
	"bytes"
	"io"
	"strings"
)

// orderedDictAlias routes OrderedDict to our own builder.
const orderedDictAlias = "OrderedDictOfPairs"

// respellings replace the instructions that gopickle gets wrong.
var respellings = map[string]string{
	// Python 2's long zero has no digits, on which gopickle panics.
	"\x8a\x00": "K\x00",
	// Its built-in OrderedDict refuses the list of pairs that Python 2 passes.
	"ccollections\nOrderedDict\n": "ccollections\n" + orderedDictAlias + "\n",
}

const (
	opStop     = '.'
	opFrame    = 0x95
	opProtocol = 0x80
)

// operand says what follows each of a group of opcodes: a fixed number of
// bytes, a little-endian length of some width and that many bytes, or lines.
type operand struct {
	opcodes             string
	fixed, width, lines int
}

var operands = []operand{
	{opcodes: "().012NQRabdelstu]}\x81\x85\x86\x87\x88\x89\x8f\x90\x91\x92\x93\x94"},
	{opcodes: "Khq\x80", fixed: 1},
	{opcodes: "M", fixed: 2},
	{opcodes: "Jjr", fixed: 4},
	{opcodes: "G\x95", fixed: 8},
	{opcodes: "CU\x8a\x8c", width: 1},
	{opcodes: "BTX", width: 4},
	{opcodes: "I", lines: 1},
	{opcodes: "c", lines: 2},
}

// splitPickle returns the first pickle in data, made fit for gopickle, and the
// bytes after it. gopickle allocates whatever length a stream claims, so every
// length is checked here first, and frames (mere read-ahead hints) are dropped.
func splitPickle(data []byte) (stream, rest []byte, err error) {
	for len(data) > 0 {
		size, err := instructionSize(data)
		if err != nil {
			return nil, nil, err
		}
		instruction := data[:size]
		data = data[size:]
		if respelled, ok := respellings[string(instruction)]; ok {
			stream = append(stream, respelled...)
		} else if instruction[0] != opFrame {
			stream = append(stream, instruction...)
		}
		if instruction[0] == opStop {
			return stream, data, nil
		}
	}
	return nil, nil, io.ErrUnexpectedEOF
}

func instructionSize(data []byte) (int, error) {
	for _, operand := range operands {
		if strings.IndexByte(operand.opcodes, data[0]) >= 0 {
			return operand.instructionSize(data)
		}
	}
	return 0, errMalformed
}

func (o operand) instructionSize(data []byte) (int, error) {
	size := 1 + o.fixed + o.width
	for i := 0; i < o.width && 1+i < len(data); i++ {
		size += int(data[1+i]) << (8 * i)
	}
	for range o.lines {
		end := bytes.IndexByte(data[size:], '\n')
		if end < 0 {
			return 0, io.ErrUnexpectedEOF
		}
		size += end + 1
	}
	if size > len(data) {
		return 0, io.ErrUnexpectedEOF
	}
	return size, nil
}
