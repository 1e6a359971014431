package workload

import (
	"context"
	"fmt"
	"image"
	"path/filepath"

	"frost/engine"
	"frost/model"
	"frost/model/cyclegan"
	"frost/model/nn"
	"frost/model/weights"
	"frost/photo"
	"frost/photo/resize"
	"frost/train"
)

const seed = 1

// Photos are the pictures that inputs are cut from.
type Photos []*image.NRGBA

// ReadPhotos reads up to limit pictures, spread evenly over a folder.
func ReadPhotos(folder string, limit int) (Photos, error) {
	names, err := photo.List(folder)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no pictures", folder)
	}
	photos := make(Photos, min(limit, len(names)))
	for i := range photos {
		if photos[i], err = photo.Read(filepath.Join(folder, names[i*len(names)/len(photos)])); err != nil {
			return nil, err
		}
	}
	return photos, nil
}

// View returns picture i at the given size. When the photos run out they come
// round again, enlarged a little more each time.
func (p Photos) View(i, width, height int) *image.NRGBA {
	margin := 8 * (i / len(p))
	view := resize.RGB(p[i%len(p)], width+margin, height+margin, resize.Bicubic)
	view.Rect = image.Rect(0, 0, width, height)
	return view
}

// Inputs returns a job's images, with the seeded weights of a Forward or Training job.
func Inputs(kind Kind, s Shape, photos Photos) (weights.File, error) {
	var params nn.Params
	switch kind {
	case Forward:
		_, params = s.Generator()
	case Training:
		recipe, err := train.NewRecipe(context.Background(), s.config())
		if err != nil {
			return weights.File{}, err
		}
		params = recipe.Params()
	default:
	}
	params.Init(seed)
	tensors := params.Tensors()
	if kind == TurboTraining {
		tensors = turboTrainingInputs(s)
	}
	shape := engine.Shape{s.Batch, s.Rows, s.Columns, 3}
	for side, name := range imageNames {
		values, each := make([]float32, shape.Len()), shape[1:].Len()
		for i := range s.Batch {
			model.FromPixels(values[i*each:][:each], photos.View(2*i+side, s.Columns, s.Rows))
		}
		tensors[name] = nn.ToTorch(shape, values)
	}
	return weights.File{Tensors: tensors}, nil
}

// Model returns the seeded generator as a model that frost translate can open.
func Model(s Shape) *model.Model {
	network, params := s.Generator()
	params.Init(seed)
	return model.New(model.Info{Family: cyclegan.Family, Scale: s.Rows}, model.Generators{model.A2B: network})
}
