package eval

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// batch is one set of translations, on its way to scores.
type batch struct {
	Scores
	label string
	// sources are the inputs if paired, else the translations themselves.
	sources Pictures
	paired  bool
	// load returns a translation, and its input if paired.
	load func(ctx context.Context, i int) (output picture, input *picture, err error)
	// features holds the translations' own, by judge.
	features [][][]float32
}

// judgeTranslations scores structure, and keeps the features for compare.
func (s *Scorer) judgeTranslations(ctx context.Context, b *batch) error {
	verdicts := make([][]verdict, len(b.sources.Names))
	done, err := s.each(ctx, b.label, len(verdicts), &b.Scores, func(ctx context.Context, i int) error {
		output, input, err := b.load(ctx, i)
		verdicts[i] = make([]verdict, len(s.judges))
		for k := 0; k < len(s.judges) && err == nil; k++ {
			verdicts[i][k], err = s.judges[k].weigh(ctx, output, input)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(done) == 0 {
		return fmt.Errorf("%s holds no picture that can be scored; see the reasons above", b.sources.Dir)
	}
	b.Generated, b.Files = len(done), pick(done, func(i int) string { return b.sources.Names[i] })
	for k, j := range s.judges {
		b.features = append(b.features, pick(done, func(i int) []float32 { return verdicts[i][k].features }))
		if b.paired && j.gives[keys] {
			distances := pick(done, func(i int) float64 { return verdicts[i][k].structure })
			b.setStructure(j.Name, stat.Mean(distances, nil), deviation(distances), distances)
		}
	}
	return nil
}

// deviation divides by n, as FROST does.
func deviation(values []float64) float64 {
	if len(values) == 1 {
		return 0
	}
	return stat.PopStdDev(values, nil)
}

// compare scores the realism of judged translations against real pictures.
func (s *Scorer) compare(ctx context.Context, b *batch, actual Pictures) error {
	if !slices.ContainsFunc(s.judges, func(j *judge) bool { return j.gives[features] }) {
		return nil
	}
	if err := b.sources.enough(b.Generated); err != nil {
		return err
	}
	found, err := s.realFeatures(ctx, actual, &b.Scores)
	if err != nil {
		return err
	}
	for k, j := range s.judges {
		if j.gives[features] {
			distance, err := frechet(found[k], b.features[k])
			if err != nil {
				return err
			}
			b.setRealism(j.Name, distance, kid(found[k], b.features[k], kidLargestSubset))
		}
	}
	return nil
}

// realFeatures returns each judge's features, and counts the pictures in scores.
func (s *Scorer) realFeatures(ctx context.Context, actual Pictures, scores *Scores) (byJudge [][][]float32, err error) {
	found := make([][]matrix, len(actual.Names))
	done, err := s.each(ctx, "real pictures", len(found), scores, func(ctx context.Context, i int) error {
		pic, err := actual.read(i)
		found[i] = make([]matrix, len(s.judges))
		for k, j := range s.judges {
			if err == nil && j.gives[features] {
				found[i][k], err = j.recall(ctx, pic, features)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for k := range s.judges {
		byJudge = append(byJudge, pick(done, func(i int) []float32 { return found[i][k].values }))
	}
	scores.Real = len(done)
	return byJudge, actual.enough(len(done))
}

func pick[T any](indices []int, at func(int) T) []T {
	picked := make([]T, len(indices))
	for n, i := range indices {
		picked[n] = at(i)
	}
	return picked
}
