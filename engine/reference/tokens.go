package reference

import (
	"math"

	"frost/engine"
)

// eachStandardized visits each pixel's first element, its rstd and its x̂.
func eachStandardized(x tensor, epsilon float32, visit func(first int, rstd float64, standard []float64)) {
	standard := make([]float64, x.shape[3])
	channels := float64(len(standard))
	for first := 0; first < len(x.data); first += len(standard) {
		var mean, variance float64
		for c := range standard {
			mean += x.at(first+c) / channels
		}
		for c := range standard {
			standard[c] = x.at(first+c) - mean
			variance += standard[c] * standard[c] / channels
		}
		rstd := 1 / math.Sqrt(variance+float64(epsilon))
		for c := range standard {
			standard[c] *= rstd
		}
		visit(first, rstd, standard)
	}
}

func layerNorm(out []float64, x, scale, shift tensor, epsilon float32) {
	eachStandardized(x, epsilon, func(first int, _ float64, standard []float64) {
		for c := range standard {
			out[first+c] = standard[c]*scale.at(c) + shift.at(c)
		}
	})
}

func layerNormGrad(out []float64, dy, x, scale tensor, epsilon float32) {
	eachStandardized(x, epsilon, func(first int, rstd float64, standard []float64) {
		var mean, dot float64
		for c := range standard {
			g := dy.at(first+c) * scale.at(c) / float64(len(standard))
			mean, dot = mean+g, dot+g*standard[c]
		}
		for c := range standard {
			out[first+c] = rstd * (dy.at(first+c)*scale.at(c) - mean - standard[c]*dot)
		}
	})
}

// link is one query's attention to one key, in one head. The fields query and key
// are where the head's channels start in q, and in k and v.
type link struct {
	image, query, key, depth int
	weight                   float64
}

func dot(a tensor, i int, b tensor, j, length int) (sum float64) {
	for c := range length {
		sum += a.at(i+c) * b.at(j+c)
	}
	return sum
}

// eachQuery visits the links of each query and head.
func eachQuery(q, k tensor, heads int, causal bool, visit func(links []link)) {
	queries, keys, channels := q.shape.Tokens(), k.shape.Tokens(), q.shape[3]
	depth := channels / heads
	for query := 0; query < len(q.data); query += depth {
		image, seen := query/channels/queries, keys
		if causal {
			seen = min(keys, query/channels%queries+1)
		}
		links, peak, total := make([]link, seen), math.Inf(-1), 0.0
		for i := range links {
			key := (image*keys+i)*channels + query%channels
			links[i] = link{image, query, key, depth, dot(q, query, k, key, depth) / math.Sqrt(float64(depth))}
			peak = max(peak, links[i].weight)
		}
		for i := range links {
			links[i].weight = math.Exp(links[i].weight - peak)
			total += links[i].weight
		}
		for i := range links {
			links[i].weight /= total
		}
		visit(links)
	}
}

func attention(out []float64, q, k, v tensor, op engine.Attention) {
	eachQuery(q, k, op.Heads, op.Causal, func(links []link) {
		for _, l := range links {
			for c := range l.depth {
				out[l.query+c] += l.weight * v.at(l.key+c)
			}
		}
	})
}

func attentionGrad(out []float64, in []tensor, op engine.AttentionGrad) {
	q, k, v, y, dy := in[0], in[1], in[2], in[3], in[4]
	queryFloats, keyFloats := q.shape[1:].Len(), k.shape[1:].Len()
	eachQuery(q, k, op.Heads, op.Causal, func(links []link) {
		for _, l := range links {
			joined := out[l.image*(queryFloats+2*keyFloats):]
			dq, dk := joined[l.query%queryFloats:], joined[queryFloats+l.key%keyFloats:]
			dv := dk[keyFloats:]
			dScore := l.weight * (dot(dy, l.query, v, l.key, l.depth) - dot(dy, l.query, y, l.query, l.depth)) / math.Sqrt(float64(l.depth))
			for c := range l.depth {
				dq[c] += dScore * k.at(l.key+c)
				dk[c] += dScore * q.at(l.query+c)
				dv[c] += l.weight * dy.at(l.query+c)
			}
		}
	})
}
