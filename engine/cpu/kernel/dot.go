package kernel

type dotArgs struct {
	x, y, lanes *float32
	vectors     int
	pivot       float32
}

// Dot returns Σ(x − pivot) and Σ(x − pivot)·(y − pivot) along one row.
func (r *Runner) Dot(x, y []float32, pivot float32) (sum, dot float32) {
	done := 0
	if set := r.set.widest(len(x)); set != plain {
		done = len(x) &^ (set.Lanes - 1)
		r.dot = dotArgs{&x[0], reach(y, done-1), &r.spills[0], set.vectorsIn(done), pivot}
		set.dot(&r.dot)
		for lane := range set.Lanes {
			sum, dot = sum+r.spills[lane], dot+r.spills[set.Lanes+lane]
		}
	}
	for i := done; i < len(x); i++ {
		sum, dot = sum+(x[i]-pivot), dot+(x[i]-pivot)*(y[i]-pivot)
	}
	return sum, dot
}
