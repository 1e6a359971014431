package turbo

import (
	"runtime"
	"slices"
	"sync"

	"frost/engine/cpu/kernel"
	"frost/model/weights"
)

// source is where a parameter's values lie: a tensor in PyTorch's layout, plus
// scale·up·down if an adapter is merged into it.
type source struct {
	tensor   weights.Stored
	down, up weights.Stored
	scale    float32
}

// fill writes the values in the engine's layout, on all cores, and lets go of
// the file's pages. Filling a whole UNet is most of a model's start-up time.
func (s source) fill(dst []float32) {
	const blockRows = 96
	rows := s.tensor.Shape[0]
	columns := len(dst) / rows
	var down *workspace
	if s.scale != 0 {
		down = workspaces.Get().(*workspace)
		defer workspaces.Put(down)
		down.cutPanels(s.down, columns)
		defer s.down.Release()
		defer s.up.Release()
	}
	inParallel((rows+blockRows-1)/blockRows, func(w *workspace, block int) {
		first := block * blockRows
		part := dst[first*columns : min(first+blockRows, rows)*columns]
		w.readRows(part, s.tensor, first)
		if down != nil {
			s.addUpdate(w, part, first, down.panels)
		}
	})
	s.tensor.Release()
}

// addUpdate adds the adapter's share to the rows from first on.
func (s source) addUpdate(w *workspace, dst []float32, first int, panels []float32) {
	rank := s.down.Shape[0]
	columns := s.down.Len() / rank
	rows := len(dst) / columns
	up := sized(&w.buffer, rows*rank)
	s.up.Read(up, first*rank)
	for i := range up {
		up[i] *= s.scale
	}
	for column := 0; column < columns; column += w.panelWidth {
		w.Multiply(&kernel.Product{
			A: up, B: panels[column*rank:], C: dst[column:], Accumulate: true,
			Rows: rows, Columns: min(w.panelWidth, columns-column), Segments: 1, Depth: rank,
			ARow: rank, AStep: 1, BStep: w.panelWidth, CRow: columns,
			Next: panels[min((column+w.panelWidth)*rank, len(panels)):min((column+2*w.panelWidth)*rank, len(panels))],
		})
	}
}

// workspace is one goroutine's kernels and buffers.
type workspace struct {
	*kernel.Runner
	panelWidth          int
	buffer, row, panels []float32
}

var workspaces = sync.Pool{New: func() any {
	set := kernel.Sets()[0]
	return &workspace{Runner: kernel.NewRunner(set), panelWidth: set.Widest()}
}}

func sized(buffer *[]float32, n int) []float32 {
	if len(*buffer) < n {
		*buffer = kernel.Aligned(n)
	}
	return (*buffer)[:n]
}

func inParallel(jobs int, run func(w *workspace, job int)) {
	var group sync.WaitGroup
	threads := min(jobs, runtime.GOMAXPROCS(0))
	for thread := range threads {
		group.Go(func() {
			w := workspaces.Get().(*workspace)
			defer workspaces.Put(w)
			for job := thread; job < jobs; job += threads {
				run(w, job)
			}
		})
	}
	group.Wait()
}

// readRows fills dst with a tensor's rows from first on, moving a kernel's input channels last.
func (w *workspace) readRows(dst []float32, tensor weights.Stored, first int) {
	columns := tensor.Len() / tensor.Shape[0]
	if len(tensor.Shape) < 4 || tensor.Shape[1] == columns {
		tensor.Read(dst, first*columns)
		return
	}
	in, stored := tensor.Shape[1], sized(&w.buffer, columns)
	for row := range slices.Chunk(dst, columns) {
		tensor.Read(stored, first*columns)
		w.Transpose(kernel.Strided{Data: row, Stride: in}, kernel.Strided{Data: stored, Stride: columns / in}, in, columns/in)
		first++
	}
}

// cutPanels lays a matrix out in strips of a product's width, one after another.
func (w *workspace) cutPanels(matrix weights.Stored, columns int) {
	rows, width := matrix.Shape[0], w.panelWidth
	strips := (columns + width - 1) / width
	panels, row := sized(&w.panels, strips*width*rows+kernel.Slack), sized(&w.row, strips*width)
	for r := range rows {
		w.readRows(row[:columns], matrix, r)
		w.Copy(kernel.Strided{Data: panels[r*width:], Stride: rows * width}, kernel.Strided{Data: row, Stride: width}, strips, width)
	}
}
