package onnx

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The field numbers and enumerations in this file are those of onnx.proto.
const (
	irVersion = 8
	opset     = 17

	floatElements = 1
	int64Elements = 7
)

// message is an encoded protobuf message. Its methods append a field.
type message []byte

func (m message) integer(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) integers(field protowire.Number, values []int) message {
	for _, value := range values {
		m = m.integer(field, value)
	}
	return m
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

// attribute is an AttributeProto: a setting of a node.
type attribute = message

func attributeOf(name string, kind int) attribute { return message{}.text(1, name).integer(20, kind) }

func floatAttribute(name string, value float32) attribute {
	return protowire.AppendFixed32(protowire.AppendTag(attributeOf(name, 1), 2, protowire.Fixed32Type), math.Float32bits(value))
}

func intAttribute(name string, value int) attribute { return attributeOf(name, 2).integer(3, value) }
func textAttribute(name, value string) attribute    { return attributeOf(name, 3).text(4, value) }

func intsAttribute(name string, values ...int) attribute {
	return attributeOf(name, 7).integers(8, values)
}

func nodeProto(op string, inputs []string, output string, attributes []attribute) (m message) {
	for _, input := range inputs {
		m = m.text(1, input)
	}
	m = m.text(2, output).text(3, output).text(4, op)
	for _, a := range attributes {
		m = m.bytes(5, a)
	}
	return m
}

func tensorProto[T float32 | int64](name string, shape []int, elements int, values []T) message {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for types of no fixed size
	return message{}.integers(1, shape).integer(2, elements).text(8, name).bytes(9, raw)
}

// imagesProto is the ValueInfoProto of float32 [batch, 3, height, width].
func imagesProto(name string) message {
	free := func(name string) message { return message{}.text(2, name) }
	shape := message{}.bytes(1, free("batch")).bytes(1, message{}.integer(1, 3)).bytes(1, free("height")).bytes(1, free("width"))
	tensor := message{}.integer(1, floatElements).bytes(2, shape)
	return message{}.text(1, name).bytes(2, message{}.bytes(1, tensor))
}

func modelProto(nodes, initializers []message, metadata map[string]string) message {
	graph := message{}.text(2, "generator")
	for _, node := range nodes {
		graph = graph.bytes(1, node)
	}
	for _, tensor := range initializers {
		graph = graph.bytes(5, tensor)
	}
	graph = graph.bytes(11, imagesProto(inputName)).bytes(12, imagesProto(outputName))
	model := message{}.integer(1, irVersion).text(2, "frost").bytes(7, graph).bytes(8, message{}.integer(2, opset))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		model = model.bytes(14, message{}.text(1, key).text(2, metadata[key]))
	}
	return model
}
