package results

import "frost/masks"

// Published is what FROST reports for one of its eight runs.
type Published struct {
	// Scores are FID and DINO-Struct, in the order of Directions.
	Scores [2]Point
	// TrainSeconds and EvalSeconds are wall times on a shared RTX 5090.
	TrainSeconds, EvalSeconds float64
	MaskMean                  float64
}

// PublishedDataset is what FROST reports for one data set.
type PublishedDataset struct {
	Runs           map[masks.Mode]Published
	Approximations Approximations
}

// PublishedMasks is the number of training pictures in each of FROST's data sets.
const PublishedMasks = 2401

// PublishedDatasets holds the figures of github.com/codewith-rafi/FROST, from its report/tables.
var PublishedDatasets = map[string]PublishedDataset{
	"horse2zebra": {map[masks.Mode]Published{
		masks.None:       {[2]Point{{56.0516, 0.01862}, {163.3395, 0.01704}}, 41900, 132 * 60, 0},
		masks.Binary:     {[2]Point{{49.9145, 0.01999}, {166.0005, 0.01663}}, 41919, 95 * 60, 0.4451},
		masks.Fuzzy:      {[2]Point{{49.7487, 0.02006}, {160.2574, 0.01763}}, 41395, 96 * 60, 0.2214},
		masks.FuzzyRough: {[2]Point{{51.5349, 0.02067}, {163.6094, 0.01695}}, 40453, 96 * 60, 0.1114},
	}, Approximations{Lower: 0.0057, Boundary: 0.1572, Outside: 0.8371, Width: 0.1098}},
	"bdd100k_day_night": {map[masks.Mode]Published{
		masks.None:       {[2]Point{{100.7398, 0.01802}, {125.4937, 0.03221}}, 43282, 147 * 60, 0},
		masks.Binary:     {[2]Point{{96.4970, 0.02193}, {127.3607, 0.02881}}, 13737, 599 * 60, 0.3757},
		masks.Fuzzy:      {[2]Point{{91.0697, 0.01928}, {124.1868, 0.02468}}, 11166, 194 * 60, 0.1459},
		masks.FuzzyRough: {[2]Point{{100.9038, 0.01913}, {126.0886, 0.02383}}, 44663, 197 * 60, 0.0570},
	}, Approximations{Lower: 0.0094, Boundary: 0.1074, Outside: 0.8832, Width: 0.1000}},
}

// Verdict applies the rule to the published figures of a mode, in a direction by its index.
func (p PublishedDataset) Verdict(mode masks.Mode, direction int) Verdict {
	if mode == masks.None {
		return ""
	}
	return Judge(p.Runs[mode].Scores[direction], p.Runs[masks.None].Scores[direction])
}
