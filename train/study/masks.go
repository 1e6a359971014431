package study

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/x448/float16"
	"golang.org/x/sync/errgroup"

	"frost/masks"
	"frost/masks/maskfile"
	"frost/photo"
	"frost/train/study/results"
)

// masksAtOnce pictures are analysed together, and then pooled in order so that sums come out the same every time.
const masksAtOnce = 64

// pictureMasks are a picture's masks in the order of masks.Modes. It is empty for a picture that training skips.
type pictureMasks struct {
	mosaics []*masks.Mosaic
	bounds  *results.Bounds
}

// diagnoseMasks describes each kind of mask that some run trains with.
func (n *session) diagnoseMasks(ctx context.Context) error {
	for _, g := range n.groups {
		g.Masks = nil
		kinds := g.kindsOfMask()
		for _, t := range kinds {
			all, err := n.diagnostics(ctx, t)
			if err != nil {
				return err
			}
			d := all[slices.Index(masks.Modes(), t.method.MaskMode)]
			if d.Dir = t.config.MaskDir; t.masking != kinds[0].masking {
				d.Variant = t.method.Name
			}
			g.Masks, g.MaskParams = append(g.Masks, d), kinds[0].config.MaskParams()
		}
	}
	return nil
}

// kindsOfMask returns a run for each mode and way of making masks.
func (g *group) kindsOfMask() (kinds []*trial) {
	for _, m := range g.methods {
		same := func(t *trial) bool { return t.masking == m.trials[0].masking && t.method.MaskMode == m.MaskMode }
		if m.MaskMode != masks.None && !slices.ContainsFunc(kinds, same) {
			kinds = append(kinds, m.trials[0])
		}
	}
	return kinds
}

// diagnostics returns those of every mode, from the study's folder if it has them.
func (n *session) diagnostics(ctx context.Context, t *trial) (all []results.MaskDiagnostics, err error) {
	path := filepath.Join(n.Dir, ".masks", t.masking[:16]+".json")
	if readJSON(path, &all) && len(all) == len(masks.Modes()) {
		return all, nil
	}
	pools := make([]results.MaskPool, len(masks.Modes()))
	for side, dir := range []string{t.group.layout.TrainA, t.group.layout.TrainB} {
		if err := n.poolMasks(ctx, t, dir, []string{maskfile.SplitA, maskfile.SplitB}[side], pools); err != nil {
			return nil, err
		}
	}
	all = nil
	for i, mode := range masks.Modes() {
		all = append(all, pools[i].Diagnostics(mode))
	}
	return all, n.writeJSON(path, all)
}

func (n *session) poolMasks(ctx context.Context, t *trial, dir, split string, pools []results.MaskPool) error {
	names, err := photo.List(dir)
	if err != nil {
		return err
	}
	source := maskSource{dir: dir, params: t.config.MaskParams()}
	if t.config.MaskDir != "" {
		source.files = maskfile.NewFolder(filepath.Join(t.config.MaskDir, split), names)
	}
	n.Train.Progress.Begin("describing masks", len(names))
	for chunk := range slices.Chunk(names, masksAtOnce) {
		found, err := source.readAll(ctx, chunk)
		if err != nil {
			return err
		}
		for i, picture := range found {
			n.Train.Progress.Advance("")
			picture.addTo(pools, filepath.ToSlash(filepath.Join(split, chunk[i])))
		}
	}
	return nil
}

func (p pictureMasks) addTo(pools []results.MaskPool, name string) {
	for i, mosaic := range p.mosaics {
		var bounds *results.Bounds
		if masks.Modes()[i] == masks.FuzzyRough {
			bounds = p.bounds
		}
		pools[i].Add(name, mosaic, bounds)
	}
}

// maskSource gives the masks that training uses: the user's files, or else computed ones.
type maskSource struct {
	dir    string
	params masks.Params
	files  *maskfile.Folder // nil without a mask folder
}

func (s maskSource) readAll(ctx context.Context, names []string) ([]pictureMasks, error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	found := make([]pictureMasks, len(names))
	for i, name := range names {
		group.Go(func() (err error) {
			found[i], err = s.read(name)
			return err
		})
	}
	return found, cmp.Or(group.Wait(), ctx.Err())
}

func (s maskSource) read(name string) (p pictureMasks, err error) {
	img, err := photo.Read(filepath.Join(s.dir, name))
	if err != nil {
		return p, nil // training names it and skips it
	}
	analysis, err := masks.AnalyzeFROST(img, s.params)
	if err != nil {
		return p, err
	}
	p.bounds = s.bounds([2][]masks.Ball{analysis.Fine.Balls, analysis.Coarse.Balls})
	for _, mode := range masks.Modes() {
		mosaic, err := s.given(name, mode)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			mosaic = analysis.Mosaic(mode)
		case err != nil:
			return p, err
		case mode == masks.FuzzyRough:
			p.bounds = s.givenBounds(name)
		}
		p.mosaics = append(p.mosaics, mosaic)
	}
	return p, nil
}

func (s maskSource) given(name string, mode masks.Mode) (*masks.Mosaic, error) {
	if s.files == nil {
		return nil, fs.ErrNotExist
	}
	mask, err := s.files.Read(name, mode)
	if err != nil {
		return nil, err
	}
	return &masks.Mosaic{Tiles: mask, Widths: slices.Repeat([]int{1}, mask.Width), Heights: slices.Repeat([]int{1}, mask.Height)}, nil
}

// givenBounds is nil for a mask that came without usable statistics, which training does not need.
func (s maskSource) givenBounds(name string) *results.Bounds {
	balls, err := s.files.ReadBalls(name)
	if err != nil {
		return nil
	}
	return s.bounds(balls)
}

// bounds rounds each ball to float16 first, as the statistics files do.
func (s maskSource) bounds(scales [2][]masks.Ball) *results.Bounds {
	half := func(v float64) float64 { return float64(float16.Fromfloat32(float32(v)).Float32()) }
	var b results.Bounds
	for i, weight := range []float64{s.params.FineWeight, 1 - s.params.FineWeight} {
		for _, ball := range scales[i] {
			share := weight / float64(len(scales[i]))
			b.Lower, b.Upper = b.Lower+share*half(ball.Lower), b.Upper+share*half(ball.Upper)
		}
	}
	return &b
}
