package kernel

// Product describes C = A·B, or C += A·B, summed over Segments × Depth terms:
//
//	C[r·CRow + c] = Σ A[r·ARow + s·ASegment + k·AStep] · B[s·BSegment + k·BStep + c]
//
// The strides let A be a convolution's overlapping windows, or a transpose.
// An element does not depend on how rows and columns are cut up.
type Product struct {
	A, B, C               []float32
	Rows, Columns         int // at most Lanes × Vectors columns
	Segments, Depth       int
	ARow, ASegment, AStep int
	BSegment, BStep       int
	CRow                  int
	Accumulate            bool
	// Units, if set, makes A and B pairs, summed in int32. Each sum is then
	// multiplied by its column's unit and its row's. Units is read in whole vectors.
	Units    []float32
	RowUnits Strided
	// Next is memory that a later product will read, to be fetched meanwhile.
	Next []float32
}

// productArgs is a Product as assembly reads it: strides in bytes.
type productArgs struct {
	a, b, c, next           *float32
	blocks, segments, depth int
	aRow, aStep, aSkip      int // a skip leads from a segment's end to the next one
	bStep, bSkip, cRow      int
	nextStep, accumulate    int
	lastLanes               int
	units, rowUnits         *float32
	rowUnitStep             int
	// Assembly's own state. The addresses run past the ends of A and C, where
	// no Go pointer may point.
	segmentsLeft, aBlock, cBlock, rowUnit uintptr //nolint:unused // only assembly reads them
}

// Multiply computes a product. B must be readable for Slack more elements.
func (r *Runner) Multiply(p *Product) {
	set := r.set
	columns := p.Columns
	if !set.masks {
		columns &^= set.Lanes - 1
	}
	if set.narrower == nil || columns == 0 {
		p.multiplyPlain(0)
		return
	}
	p.multiplyPlain(columns)
	vectors := set.vectorsIn(columns + set.Lanes - 1)
	r.product.describe(p, vectors*set.Lanes)
	r.product.lastLanes = columns - (vectors-1)*set.Lanes

	// Even blocks: a last one of a row or two would wait on its own sums.
	kernels := set.products[vectors-1]
	if p.Units != nil {
		kernels = set.pairProducts[vectors-1]
		r.product.units, r.product.rowUnitStep = reach(p.Units, vectors*set.Lanes-1), p.RowUnits.Stride*floatBytes
	}
	blocks := (p.Rows + len(kernels) - 1) / len(kernels)
	rows, taller := p.Rows/blocks, p.Rows%blocks
	if taller > 0 {
		r.runBlocks(kernels[rows], p, 0, rows+1, taller)
	}
	r.runBlocks(kernels[rows-1], p, taller*(rows+1), rows, blocks-taller)
}

func (a *productArgs) describe(p *Product, readColumns int) {
	a.b = reach(p.B, (p.Segments-1)*p.BSegment+(p.Depth-1)*p.BStep+readColumns-1)
	a.segments, a.depth = p.Segments, p.Depth
	a.aRow, a.aStep, a.aSkip = p.ARow*floatBytes, p.AStep*floatBytes, (p.ASegment-p.Depth*p.AStep)*floatBytes
	a.bStep, a.bSkip, a.cRow = p.BStep*floatBytes, (p.BSegment-p.Depth*p.BStep)*floatBytes, p.CRow*floatBytes
	a.accumulate = 0
	if p.Accumulate {
		a.accumulate = 1
	}
}

// runBlocks computes blocks of the given height from row first on, and fetches
// their share of Next.
func (r *Runner) runBlocks(kernel func(*productArgs), p *Product, first, height, blocks int) {
	const line = 64
	args, last := &r.product, first+height*blocks-1
	args.a = reach(p.A[first*p.ARow:], (last-first)*p.ARow+(p.Segments-1)*p.ASegment+(p.Depth-1)*p.AStep)
	args.c = reach(p.C[first*p.CRow:], (last-first)*p.CRow+p.Columns-1)
	if step := p.RowUnits.Stride; p.Units != nil {
		args.rowUnits = reach(p.RowUnits.Data[first*step:], (last-first)*step)
	}
	args.blocks = blocks
	args.next, args.nextStep = args.b, 0
	if len(p.Next) > 0 {
		args.next = &p.Next[len(p.Next)*first/p.Rows]
		args.nextStep = min(line, len(p.Next)*floatBytes*height/(p.Rows*p.Segments*p.Depth))
	}
	kernel(args)
}

// multiplyPlain computes the columns from first on.
func (p *Product) multiplyPlain(first int) {
	if first == p.Columns {
		return
	}
	for row := range p.Rows {
		var sums [widestPlain]float32
		var pairSums [widestPlain]int32
		for segment := range p.Segments {
			for k := range p.Depth {
				a, b := p.A[row*p.ARow+segment*p.ASegment+k*p.AStep], p.B[segment*p.BSegment+k*p.BStep:][first:p.Columns]
				if p.Units == nil {
					for i := range b {
						sums[i] += a * b[i]
					}
					continue
				}
				for i := range b {
					pairSums[i] += dotPairs(a, b[i])
				}
			}
		}
		c := p.C[row*p.CRow:][first:p.Columns]
		if !p.Accumulate {
			clear(c)
		}
		for i := range c {
			if p.Units != nil {
				sums[i] = float32(pairSums[i]) * p.Units[first+i] * p.RowUnits.Data[row*p.RowUnits.Stride]
			}
			c[i] += sums[i]
		}
	}
}
