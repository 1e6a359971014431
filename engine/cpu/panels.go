package cpu

import "frost/engine/cpu/kernel"

// widestPanel is the most columns that any instruction set's product takes.
const widestPanel = 64

// panels cuts a product's columns into strips that fit the registers.
type panels struct {
	columns int
	count   int
	width   int // in whole vectors; the last panel may use less
}

func newPanels(widest, lanes, columns int) panels {
	width := roundUp(ceilDiv(columns, ceilDiv(columns, widest)), lanes)
	return panels{columns, ceilDiv(columns, width), width}
}

func (c *compiler) panels(columns int) panels {
	return newPanels(c.set.Widest(), c.set.Lanes, columns)
}

// of returns the columns of the panels from first up to end.
func (p panels) of(first, end int) span {
	return span{first * p.width, min(end*p.width, p.columns) - first*p.width}
}

func (p panels) at(index int) span { return p.of(index, index+1) }
func (p panels) last() int         { return p.at(p.count - 1).count }

// multiplyPart computes some rows and one panel of a product.
func (w *worker) multiplyPart(p kernel.Product, rows, panel span) {
	p.A, p.B, p.C = p.A[rows.first*p.ARow:], p.B[panel.first:], p.C[rows.first*p.CRow+panel.first:]
	p.Rows, p.Columns = rows.count, panel.count
	if p.Units != nil {
		p.Units, p.RowUnits.Data = p.Units[panel.first:], p.RowUnits.Data[rows.first*p.RowUnits.Stride:]
	}
	p.Next = w.wishes.during(&p, p.Next)
	w.Multiply(&p)
}

// following returns what there is of the n elements after the first n.
func following(data []float32, n int) []float32 {
	return data[min(n, len(data)):min(2*n, len(data))]
}
