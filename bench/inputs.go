package main

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"

	"frost/bench/workload"
	"frost/photo"
	"frost/train/dataset"
)

// samples holds the photos of the rows that need no data set.
const samples = "frontend/samples"

// prepare writes a row's inputs, and returns its job less the engine and the output.
func (o options) prepare(r row) (job workload.Job, err error) {
	job = workload.Job{
		Shape: r.Shape, Kind: r.kind, Precision: r.precision, Kernels: r.kernels,
		Device: o.device, Threads: o.threads, Seconds: o.seconds,
	}
	stem := filepath.Join(o.dir, "inputs", r.inputName())
	switch r.kind {
	case workload.Training:
		job.Seconds *= 3
		fallthrough
	case workload.Forward:
		job.Tensors = stem + ".safetensors"
		err = writeTensors(job)
	case workload.TurboForward:
		job.Tensors, job.Seconds = stem+".safetensors", 5*job.Seconds
		err = errors.Join(o.prepareTurbo(&job), writeTensors(job))
	case workload.TurboTraining:
		job.Tensors = stem + ".safetensors"
		err = errors.Join(o.prepareTurbo(&job), o.prepareJudges(&job), writeTensors(job))
	case workload.Masks:
		job.Pictures, job.Threads = stem, 1
		err = writePictures(job, samples, photo.Encoding{Format: photo.PNG}, func() image.Point { return image.Pt(r.Columns, r.Rows) })
	case workload.MasksCommand:
		job.Pictures = o.data
	case workload.Scoring:
		job.Pictures = stem
		err = o.prepareScoring(&job)
	case workload.Translate:
		job.Tensors, job.Pictures = stem+".safetensors", stem
		err = writeTranslation(job, o.data)
	}
	return job, err
}

// inputName is the same for rows that differ only in their arithmetic.
func (r row) inputName() string {
	name := fmt.Sprintf("%s-w%d-r%d-%dx%dx%d", r.kind, r.Width, r.Blocks, r.Batch, r.Columns, r.Rows)
	if r.Fast {
		return "fast-" + name
	}
	return name
}

func writeTensors(job workload.Job) error {
	photos, err := workload.ReadPhotos(samples, 2*job.Batch)
	if err != nil {
		return err
	}
	file, err := workload.Inputs(job.Kind, job.Shape, photos)
	if err != nil {
		return err
	}
	return file.Save(job.Tensors)
}

func writeTranslation(job workload.Job, data string) error {
	layout, err := dataset.Find(data)
	if err != nil {
		return err
	}
	if err := workload.Model(job.Shape).Save(job.Tensors); err != nil {
		return err
	}
	return writePictures(job, layout.TrainA, photo.Encoding{Format: photo.JPEG, Quality: 90}, mixedSizes())
}

// mixedSizes draws common photo shapes, with short sides from 240 to 720 pixels.
func mixedSizes() func() image.Point {
	aspects := []image.Point{{16, 9}, {3, 2}, {4, 3}, {1, 1}, {3, 4}}
	shortSides := []int{240, 360, 480, 540, 600, 720}
	random := rand.New(rand.NewPCG(1, 1))
	return func() image.Point {
		aspect := aspects[random.IntN(len(aspects))]
		return aspect.Mul(shortSides[random.IntN(len(shortSides))]).Div(min(aspect.X, aspect.Y))
	}
}

// writePictures fills the job's Pictures with a batch made from the photos in source.
func writePictures(job workload.Job, source string, encoding photo.Encoding, nextSize func() image.Point) error {
	photos, err := workload.ReadPhotos(source, job.Batch)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(job.Pictures); err != nil {
		return err
	}
	for i := range job.Batch {
		size, name := nextSize(), fmt.Sprintf("%03d%s", i, encoding.Format.Extension())
		if err := photo.Write(filepath.Join(job.Pictures, name), photos.View(i, size.X, size.Y), encoding); err != nil {
			return err
		}
	}
	return nil
}
