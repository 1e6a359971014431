package results

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Summary is a method in one direction, over its finished seeds.
type Summary struct {
	Scores map[string]*Spread `json:"scores"`
	// Comparisons are by yardstick.
	Comparisons map[string]Comparison `json:"against_baseline,omitempty"`
}

// Spread is a score over seeds. Deviation has the divisor n − 1, and is 0 for one seed.
type Spread struct {
	Mean      float64   `json:"mean"`
	Deviation float64   `json:"sd"`
	Values    []float64 `json:"per_seed"`
}

// Comparison sets a method against its baseline, over the seeds that both have finished.
type Comparison struct {
	// Verdict is of the means, and Agreeing counts the seeds that give the same one.
	Verdict  Verdict `json:"verdict,omitempty"`
	Seeds    int     `json:"n_seeds"`
	Agreeing int     `json:"n_seeds_agreeing"`
	// Interval is of the structure distance, averaged over the seeds picture by picture.
	Interval *Interval `json:"bootstrap,omitempty"`
}

// pair is a method's outcome and its baseline's, for one seed.
type pair struct{ method, baseline *Outcome }

// Summarise computes every method's means, verdicts and intervals from its runs.
func (s *Study) Summarise() {
	for _, d := range s.Datasets {
		for _, m := range d.Methods {
			m.summarise(d.Method(m.Baseline))
		}
	}
}

func (m *Method) summarise(baseline *Method) {
	m.Summaries, m.Overall = map[string]*Summary{}, map[string]Verdict{}
	for _, direction := range Directions {
		if m.Outcome(direction) == nil {
			continue
		}
		summary := &Summary{m.spreads(direction), map[string]Comparison{}}
		for _, y := range Yardsticks {
			if c := compare(m.pairs(baseline, direction), y); c.Verdict != "" || c.Interval != nil {
				summary.Comparisons[y.Key] = c
			}
		}
		m.Summaries[direction] = summary
	}
	for _, y := range Yardsticks {
		if a2b, b2a := m.Comparison("a2b", y).Verdict, m.Comparison("b2a", y).Verdict; a2b != "" && b2a != "" {
			m.Overall[y.Key] = Overall(a2b, b2a)
		}
	}
}

func (m *Method) spreads(direction string) map[string]*Spread {
	values := map[string][]float64{}
	for _, run := range m.Runs {
		if outcome := run.Outcomes[direction]; outcome != nil {
			for key, value := range outcome.Scores {
				values[key] = append(values[key], value)
			}
		}
	}
	spreads := map[string]*Spread{}
	for key, perSeed := range values {
		spreads[key] = &Spread{Mean: stat.Mean(perSeed, nil), Values: perSeed}
		if len(perSeed) > 1 {
			spreads[key].Deviation = stat.StdDev(perSeed, nil)
		}
	}
	return spreads
}

// pairs matches runs by seed. Two methods with one run each are a pair whatever their seeds.
func (m *Method) pairs(baseline *Method, direction string) (pairs []pair) {
	if baseline == nil {
		return nil
	}
	single := len(m.Runs) == 1 && len(baseline.Runs) == 1
	for _, ours := range m.Runs {
		for _, theirs := range baseline.Runs {
			p := pair{ours.Outcomes[direction], theirs.Outcomes[direction]}
			if (single || ours.Seed == theirs.Seed) && p.method != nil && p.baseline != nil {
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}

func compare(pairs []pair, y Yardstick) (c Comparison) {
	var verdicts []Verdict
	var methodSum, baselineSum Point
	for _, p := range pairs {
		ours, haveOurs := p.method.Point(y)
		theirs, haveTheirs := p.baseline.Point(y)
		if haveOurs && haveTheirs {
			verdicts = append(verdicts, Judge(ours, theirs))
			methodSum, baselineSum = methodSum.plus(ours), baselineSum.plus(theirs)
		}
	}
	if c.Seeds = len(verdicts); c.Seeds > 0 {
		c.Verdict = Judge(methodSum, baselineSum)
		c.Agreeing = len(slices.DeleteFunc(verdicts, func(v Verdict) bool { return v != c.Verdict }))
	}
	if d := differences(pairs, y); len(d) > 1 {
		c.Interval = Bootstrap(d)
	}
	return c
}

// Point returns the two scores that a verdict needs, if the outcome has both.
func (o *Outcome) Point(y Yardstick) (Point, bool) {
	distance, haveDistance := o.Scores[y.Distance.Key]
	structure, haveStructure := o.Scores[y.Structure.Key]
	return Point{distance, structure}, haveDistance && haveStructure
}

func (p Point) plus(q Point) Point { return Point{p.Distance + q.Distance, p.Structure + q.Structure} }

// differences pairs pictures by name, and returns them in the order of their names.
func differences(pairs []pair, y Yardstick) (all []float64) {
	perSeed := map[string][]float64{}
	for _, p := range pairs {
		theirs := p.baseline.byName(y)
		for name, ours := range p.method.byName(y) {
			if baseline, paired := theirs[name]; paired {
				perSeed[name] = append(perSeed[name], ours-baseline)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(perSeed)) {
		all = append(all, stat.Mean(perSeed[name], nil))
	}
	return all
}

func (o *Outcome) byName(y Yardstick) map[string]float64 {
	scores := map[string]float64{}
	for i, score := range o.PerImage[y.Key] {
		scores[o.Files[i]] = score
	}
	return scores
}
