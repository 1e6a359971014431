package reference

import (
	"math"

	"frost/engine"
)

// eachProduct visits the indices of every term y += x·w of a convolution.
func eachProduct(window engine.Window, x, w, y engine.Shape, visit func(x, w, y int)) {
	for at := range y.Len() {
		out, column, row, n := at%y[3], at/y[3]%y[2], at/y[3]/y[2]%y[1], at/y[3]/y[2]/y[1]
		for tap := range w[1] * w[2] {
			r, q := row*window.Stride-window.Pad+tap/w[2], column*window.Stride-window.Pad+tap%w[2]
			if r < 0 || r >= x[1] || q < 0 || q >= x[2] {
				continue
			}
			for in := range x[3] {
				visit(((n*x[1]+r)*x[2]+q)*x[3]+in, (out*w[1]*w[2]+tap)*w[3]+in, at)
			}
		}
	}
}

func addBias(out []float64, in []tensor) {
	if len(in) == 3 {
		for i := range out {
			out[i] += in[2].at(i % len(in[2].data))
		}
	}
}

// eachAround visits each index of shape with its index once the axes from..to
// are dropped.
func eachAround(shape engine.Shape, from, to int, visit func(i, kept int)) {
	_, middle, inner := shape.Around(from, to)
	for i := range shape.Len() {
		visit(i, i/(middle*inner)*inner+i%inner)
	}
}

// eachInSlab visits each index of part with its index in whole, where part
// starts at start along axis.
func eachInSlab(whole, part engine.Shape, axis, start int, visit func(whole, part int)) {
	_, extent, inner := part.Around(axis, axis+1)
	for i := range part.Len() {
		visit((i/(extent*inner)*whole[axis]+start)*inner+i%(extent*inner), i)
	}
}

func resample(out []float64, x tensor, op engine.Resample) {
	_, height, width, channels := x.shape.NHWC()
	for i := range out {
		pixel := i / channels
		n := pixel / len(op.Columns) / len(op.Rows)
		for _, a := range op.Rows[pixel/len(op.Columns)%len(op.Rows)] {
			for _, b := range op.Columns[pixel%len(op.Columns)] {
				out[i] += float64(a.Weight) * float64(b.Weight) * x.at(((n*height+a.Source)*width+b.Source)*channels+i%channels)
			}
		}
	}
}

func shift(out []float64, x, offsets tensor) {
	_, height, width, channels := x.shape.NHWC()
	for i := range out {
		n := i / channels / width / height
		r, q := i/channels/width%height+int(offsets.data[2*n]), i/channels%width+int(offsets.data[2*n+1])
		if r >= 0 && r < height && q >= 0 && q < width {
			out[i] = x.at(((n*height+r)*width+q)*channels + i%channels)
		}
	}
}

// eachLargest visits each index of a pooled shape with that of its window's
// first largest element.
func eachLargest(x tensor, pooled engine.Shape, size int, window engine.Window, visit func(pooled, largest int)) {
	_, height, width, channels := x.shape.NHWC()
	for i := range pooled.Len() {
		pixel, largest := i/channels, -1
		for tap := range size * size {
			r, q := pixel/pooled[2]%pooled[1]*window.Stride-window.Pad+tap/size, pixel%pooled[2]*window.Stride-window.Pad+tap%size
			at := ((pixel/pooled.Tokens()*height+r)*width+q)*channels + i%channels
			if r >= 0 && r < height && q >= 0 && q < width && (largest < 0 || x.data[at] > x.data[largest]) {
				largest = at
			}
		}
		visit(i, largest)
	}
}

func assign(in []tensor) {
	for i, target := range in[1].data {
		if len(in) == 3 {
			target = float32(in[0].at(i) + in[2].at(0)*(in[1].at(i)-in[0].at(i)))
		}
		in[0].data[i] = target
	}
}

func exchange(out []float64, pool, images, choices tensor) {
	size := images.shape[1:].Len()
	for i, element := range images.data {
		take, put := int(choices.data[i/size*2]), int(choices.data[i/size*2+1])
		out[i] = float64(element)
		if take != engine.Keep {
			out[i] = pool.at(take*size + i%size)
		}
		if put != engine.Keep {
			pool.data[put*size+i%size] = element
		}
	}
}

func (m memory) adam(op engine.Adam, inputs []*engine.Value) (norm float64) {
	for _, operands := range op.Operands(inputs) {
		for _, g := range m.of(operands.Gradient) {
			norm += float64(g) * float64(g)
		}
	}
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return norm
	}
	rates, clip := m.of(inputs[0]), op.Clip(math.Sqrt(norm))
	for _, operands := range op.Operands(inputs) {
		weight, first, second := m.of(operands.Weight), m.of(operands.First), m.of(operands.Second)
		for i, unclipped := range m.of(operands.Gradient) {
			g := clip * float64(unclipped)
			mean := op.Beta1*float64(first[i]) + (1-op.Beta1)*g
			square := op.Beta2*float64(second[i]) + (1-op.Beta2)*g*g
			first[i], second[i] = float32(mean), float32(square)
			weight[i] = float32(float64(rates[2])*float64(weight[i]) - float64(rates[0])*mean/(float64(rates[1])*math.Sqrt(square)+op.Epsilon))
		}
		operands.Weight.Variable().Touch()
	}
	return math.Sqrt(norm)
}
