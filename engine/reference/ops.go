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

// statistics returns where the two entries of an [n, 2, c] table that belong
// to element i of x are.
func statistics(x engine.Shape, i int) (first, second int) {
	first = i/x[1:].Len()*2*x[3] + i%x[3]
	return first, first + x[3]
}

func moments(out []float64, x tensor, epsilon float32) {
	pixels := float64(x.shape[1:3].Len())
	for i := range x.data {
		mean, _ := statistics(x.shape, i)
		out[mean] += x.at(i) / pixels
	}
	for i := range x.data {
		mean, variance := statistics(x.shape, i)
		out[variance] += (x.at(i) - out[mean]) * (x.at(i) - out[mean]) / pixels
	}
	for i := range out {
		if i/x.shape[3]%2 == 1 {
			out[i] = 1 / math.Sqrt(out[i]+float64(epsilon))
		}
	}
}

// normalized is one element on its way through Normalize.
type normalized struct{ standard, gain, affine, slope float64 }

func eachNormalized(in []tensor, slope float32, visit func(i int, e normalized)) {
	x := in[0]
	for i := range x.data {
		mean, rstd := statistics(x.shape, i)
		scale, shift := 1.0, 0.0
		if len(in) == 4 {
			scale, shift = in[2].at(i%x.shape[3]), in[3].at(i%x.shape[3])
		}
		standard := (x.at(i) - in[1].at(mean)) * in[1].at(rstd)
		affine := standard*scale + shift
		visit(i, normalized{standard, scale * in[1].at(rstd), affine, leakySlope(affine, slope)})
	}
}

func normSums(out []float64, in []tensor, slope float32) {
	dy := in[0]
	eachNormalized(in[1:], slope, func(i int, e normalized) {
		sum, dot := statistics(dy.shape, i)
		out[sum] += dy.at(i) * e.slope
		out[dot] += dy.at(i) * e.slope * e.standard
	})
}

func normGrad(out []float64, in []tensor, slope float32) {
	sums, dy := in[0], in[1]
	pixels := float64(dy.shape[1:3].Len())
	eachNormalized(in[2:], slope, func(i int, e normalized) {
		sum, dot := statistics(dy.shape, i)
		out[i] = e.gain * (dy.at(i)*e.slope - (sums.at(sum)+e.standard*sums.at(dot))/pixels)
	})
}

func leakySlope(x float64, slope float32) float64 {
	if x > 0 {
		return 1
	}
	return float64(slope)
}

func pointwise(op engine.Pointwise, x, y float64) float64 {
	switch op.Func {
	case engine.Affine:
		return float64(op.A)*x + float64(op.B)
	case engine.Leaky, engine.LeakyGrad:
		return x * leakySlope(y, op.A)
	case engine.Tanh:
		return math.Tanh(x)
	case engine.Abs:
		return math.Abs(x)
	case engine.Sqrt:
		return math.Sqrt(x)
	case engine.Add:
		return x + y
	case engine.Sub:
		return x - y
	case engine.Mul:
		return x * y
	case engine.Div:
		return x / y
	case engine.TanhGrad:
		return x * (1 - y*y)
	case engine.AbsGrad:
		return x * (leakySlope(y, 0) - leakySlope(-y, 0))
	default:
		panic("reference: a pointwise function has no definition")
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
	rates := m.of(inputs[0])
	for _, operands := range op.Operands(inputs) {
		weight, first, second := m.of(operands.Weight), m.of(operands.First), m.of(operands.Second)
		for i, g := range m.of(operands.Gradient) {
			mean := op.Beta1*float64(first[i]) + (1-op.Beta1)*float64(g)
			square := op.Beta2*float64(second[i]) + (1-op.Beta2)*float64(g)*float64(g)
			first[i], second[i] = float32(mean), float32(square)
			weight[i] -= float32(float64(rates[0]) * mean / (float64(rates[1])*math.Sqrt(square) + op.Epsilon))
		}
		operands.Weight.Variable().Touch()
	}
	return math.Sqrt(norm)
}
