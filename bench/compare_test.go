package main

import (
	"maps"
	"math"
	"testing"

	"frost/bench/workload"
	"frost/model/weights"
)

func vector(values ...float32) weights.Tensor {
	return weights.Tensor{Shape: []int{len(values)}, Data: values}
}

func TestOutputs(t *testing.T) {
	want := workload.Tensors{"output": vector(1, -1)}
	for _, c := range []struct {
		name, engine, precision string
		got                     weights.Tensor
		passes                  bool
	}{
		{"close", frost, fp32, vector(1.00001, -1), true},
		{"off", frost, fp32, vector(1.001, -1), false},
		{"a peer as far off", openVINO, fp32, vector(1.001, -1), true},
		{"a peer doing other work", openVINO, fp32, vector(-1, 1), false},
		{"46 dB", frost, auto, vector(0.99, -0.99), true},
		{"34 dB", frost, auto, vector(0.96, -0.96), false},
		{"NaN", frost, auto, vector(float32(math.NaN()), -1), false},
		{"misshapen", frost, fp32, vector(1, -1, 0), false},
		{"missing", frost, fp32, weights.Tensor{}, false},
	} {
		job := workload.Job{Engine: c.engine, Precision: c.precision}
		if f := (comparison{job, workload.Tensors{"output": c.got}, want}).outputs(); f.passed != c.passes {
			t.Errorf("%s: %v", c.name, f)
		}
	}
	if f := (comparison{workload.Job{Engine: frost, Precision: fp32}, want, want}).losses(); f.passed {
		t.Errorf("no losses at all: %v", f)
	}
}

func TestGradients(t *testing.T) {
	const weight, bias, cancelled = "gradient/a2b.1.weight", "gradient/a2b.9.bias", "gradient/a2b.1.bias"
	want := workload.Tensors{weight: vector(1), bias: vector(1), cancelled: vector(1e-15)}
	for _, c := range []struct {
		name, precision string
		got             workload.Tensors
		torch           float32
		passes          bool
	}{
		{"exact", fp32, workload.Tensors{weight: vector(1.00005), bias: vector(1)}, 1, true},
		{"off by a flip", fp32, workload.Tensors{weight: vector(1.01), bias: vector(1)}, 1, true},
		{"off alone", fp32, workload.Tensors{weight: vector(1.03), bias: vector(1)}, 1, false},
		{"off like PyTorch", fp32, workload.Tensors{weight: vector(1.03), bias: vector(1)}, 1.01, true},
		{"far beyond PyTorch", fp32, workload.Tensors{weight: vector(1.05), bias: vector(1)}, 1.01, false},
		{"a real bias is missing", fp32, workload.Tensors{weight: vector(1)}, 1, false},
		{"beyond bf16", auto, workload.Tensors{weight: vector(1.5), bias: vector(1)}, 1.3, false},
		{"zeros", auto, workload.Tensors{weight: vector(0), bias: vector(1)}, 1.9, false},
	} {
		torch := maps.Clone(want)
		torch[weight], torch[cancelled] = vector(c.torch), vector(1e-7)
		job := workload.Job{Engine: frost, Precision: c.precision}
		if f := (comparison{job, c.got, want}).gradients(torch); f.passed != c.passes {
			t.Errorf("%s: %v", c.name, f)
		}
	}
}
