package photo

import (
	"errors"
	"image"
	"io"
	"math"
	"slices"
)

// heif is the container of HEIC and AVIF (ISO/IEC 23008-12). Their decoders give
// pixels alone, so the size, the colours and the orientation are read here.
type heif struct {
	top, meta []box
	// properties are those of all items.
	properties []box
	primary    int
}

func parseHEIF(data []byte) heif {
	file := heif{top: boxes(data)}
	_, _, children := findBox(file.top, "meta").versioned()
	file.meta = boxes(*children)
	file.properties = boxes(findBox(file.propertyBoxes(), "ipco").body)
	version, _, fields := findBox(file.meta, "pitm").versioned()
	file.primary = fields.int(wideIf(version > 0, 2))
	return file
}

func (h heif) propertyBoxes() []box { return boxes(findBox(h.meta, "iprp").body) }

// propertiesOf lists an item's properties in the order that they apply in.
func (h heif) propertiesOf(item int) (list []box) {
	for _, associations := range h.propertyBoxes() {
		version, flags, fields := associations.versioned()
		fields.take(4)
		for associations.kind == "ipma" && len(*fields) > 0 && list == nil {
			owner, size := fields.int(wideIf(version > 0, 2)), wideIf(flags&1 != 0, 1)
			for range fields.int(1) {
				index := fields.int(size) &^ (1 << (8*size - 1)) // the top bit says "essential"
				if owner == item && index >= 1 && index <= len(h.properties) {
					list = append(list, h.properties[index-1])
				}
			}
		}
	}
	return list
}

// referredTo returns the first item that the primary one refers to in a given way, or 0.
func (h heif) referredTo(kind string) int {
	version, _, children := findBox(h.meta, "iref").versioned()
	for _, reference := range boxes(*children) {
		fields, size := cursor(reference.body), wideIf(version > 0, 2)
		if reference.kind == kind && fields.int(size) == h.primary && fields.int(2) > 0 {
			return fields.int(size)
		}
	}
	return 0
}

// size is the primary picture's, before it is cropped or turned.
func (h heif) size() image.Point {
	_, _, fields := findBox(h.propertiesOf(h.primary), "ispe").versioned()
	return image.Pt(fields.int(4), fields.int(4))
}

func heifConfig(r io.Reader) (image.Config, error) {
	data, err := io.ReadAll(r)
	file := parseHEIF(data)
	if findBox(file.top, "mdat").cutShort {
		err = io.ErrUnexpectedEOF
	} else if file.primary == 0 {
		err = errors.New("it has no still picture")
	}
	return image.Config{Width: file.size().X, Height: file.size().Y}, err
}

// heifMetadata leaves EXIF alone: there its orientation only repeats the container's.
func heifMetadata(data []byte) (meta metadata) {
	file := parseHEIF(data)
	own := file.propertiesOf(file.primary)
	for i, property := range own {
		if step := heifStep(property); step != nil && findBox(own[:i], property.kind).kind == "" { // each kind counts once
			meta.steps = append(meta.steps, step)
		}
	}
	// Some phones describe the colours of a grid's tiles only.
	for _, property := range slices.Concat(file.propertiesOf(file.referredTo("dimg")), own) {
		fields := cursor(property.body)
		switch property.kind + string(fields.take(4)) {
		case "colrprof", "colrrICC":
			meta.profile = parseProfile(fields)
		case "colrnclx":
			meta.codes = codePoints{primaries: fields.int(2), transfer: fields.int(2)}
		}
	}
	return meta
}

func heifStep(property box) step {
	fields := cursor(property.body)
	switch property.kind {
	case "irot":
		return []turn{{}, turnLeft, halfTurn, turnRight}[fields.int(1)&3].apply
	case "imir":
		return []turn{mirrorY, mirrorX}[fields.int(1)&1].apply
	case "clap":
		return cleanAperture(fields)
	}
	return nil
}

// cleanAperture crops to a width and a height around a point that is offset from the centre.
func cleanAperture(fields cursor) step {
	fraction := func() float64 { return float64(int32(fields.number(4))) / float64(max(fields.number(4), 1)) }
	width, height, right, down := fraction(), fraction(), fraction(), fraction()
	return func(img image.Image) image.Image {
		whole := img.Bounds()
		left, top := right+(float64(whole.Dx())-width)/2, down+(float64(whole.Dy())-height)/2
		// Some writers measure from a padded picture, which would put the corner outside this one.
		corner := whole.Min.Add(image.Pt(max(int(math.Round(left)), 0), max(int(math.Round(top)), 0)))
		return crop(img, image.Rect(0, 0, int(math.Round(width)), int(math.Round(height))).Add(corner))
	}
}
