package photo

import (
	"image"
	"slices"
)

// wrapperItem is the number of the item that asRGBA adds.
const wrapperItem = 0xfffe

var libheif = newSandboxed(&heicModule)

// decodeHEIC gives 8 bits, also for a file of 10 or 12.
func decodeHEIC(data []byte) (image.Image, error) {
	const whole, rgb, leastRow, rowAlignment = 0, 1, 64, 4 // as libheif has them; rows in pixels
	file := parseHEIF(data)
	size := file.size()
	instance, err := libheif.open(asRGBA(data), size)
	if err != nil {
		return nil, err
	}
	defer instance.close()
	stride := 4 * max((size.X+rowAlignment-1)/rowAlignment*rowAlignment, leastRow)
	at, out := instance.allocate(20), instance.allocate(stride*size.Y)
	width, height, colorSpace, chroma, premultiplied := at, at+4, at+8, at+12, at+16
	instance.decode(whole, width, height, colorSpace, chroma, premultiplied, out)
	if instance.number(colorSpace) != rgb {
		return nil, errStream
	}
	img := &image.NRGBA{Pix: slices.Clone(instance.bytes(out, stride*size.Y)), Stride: stride, Rect: image.Rectangle{Max: size}}
	if file.referredTo("prem") != 0 {
		return (*image.RGBA)(img), instance.err
	}
	return img, instance.err
}

// asRGBA returns a file whose primary picture is a plain copy of the given
// file's, declared to be RGB. The decoder then converts it by the stream's own
// matrix, range and depth, and attaches the alpha. Asked directly, it returns
// bare planes without any of these.
func asRGBA(data []byte) []byte {
	data = slices.Clone(data)
	file := parseHEIF(data)
	for _, property := range file.properties {
		// heifMetadata crops and turns. A pixi of one channel would ask for grey.
		if slices.Contains([]string{"clap", "irot", "imir", "pixi"}, property.kind) {
			property.blank()
		}
	}
	meta := file.wrappedMeta()
	// All that follows the brands becomes one box of data, so that offsets into it hold.
	brands := findBox(file.top, "ftyp")
	copy(brands.body, "heic") // the decoder turns down the general "mif1"
	rest := data[len(brands.header)+len(brands.body):]
	copy(rest, append(bigEndian(4, len(rest)), "mdat"...))
	return append(data, meta...)
}

func (h heif) wrappedMeta() []byte {
	children := [][]byte{bigEndian(4, 0)}
	for _, child := range h.meta {
		if !slices.Contains([]string{"pitm", "iinf", "iref", "iprp"}, child.kind) {
			children = append(children, child.header, child.body)
		}
	}
	primary := makeBox("pitm", bigEndian(4, 0), bigEndian(2, wrapperItem))
	return makeBox("meta", append(children, primary, h.wrappedItems(), h.wrappedReferences(), h.wrappedProperties())...)
}

func (h heif) wrappedItems() []byte {
	version, _, items := findBox(h.meta, "iinf").versioned()
	count := items.int(wideIf(version > 0, 2))
	wrapper := makeBox("infe", bigEndian(4, 2<<24), bigEndian(2, wrapperItem, 0), []byte("iden\x00"))
	return makeBox("iinf", bigEndian(4, 1<<24, count+1), wrapper, *items)
}

func (h heif) wrappedReferences() []byte {
	version, _, references := findBox(h.meta, "iref").versioned()
	size := wideIf(version > 0, 2)
	derivation := makeBox("dimg", bigEndian(size, wrapperItem), bigEndian(2, 1), bigEndian(size, h.primary))
	return makeBox("iref", bigEndian(4, int(version)<<24), derivation, *references)
}

func (h heif) wrappedProperties() []byte {
	const bt709, sRGB, identityMatrix, fullRangeFlag, wideIndices = 1, 13, 0, 0x80, 1
	extent := makeBox("ispe", bigEndian(4, 0, h.size().X, h.size().Y))
	colors := makeBox("colr", []byte("nclx"), bigEndian(2, bt709, sRGB, identityMatrix), []byte{fullRangeFlag})
	children := [][]byte{makeBox("ipco", findBox(h.propertyBoxes(), "ipco").body, extent, colors)}
	for _, child := range h.propertyBoxes() {
		if child.kind == "ipma" {
			children = append(children, child.header, child.body)
		}
	}
	indices := bigEndian(2, len(h.properties)+1, len(h.properties)+2)
	return makeBox("iprp", append(children, makeBox("ipma", bigEndian(4, wideIndices, 1), bigEndian(2, wrapperItem), []byte{2}, indices))...)
}
