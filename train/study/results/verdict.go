package results

// Verdict says which of a method's two scores are lower than its baseline's.
type Verdict string

// The verdicts, in FROST's words.
const (
	Better               Verdict = "better overall"
	StructureTradeOff    Verdict = "structure trade-off"
	DistributionTradeOff Verdict = "distribution trade-off"
	Worse                Verdict = "worse overall"
	Mixed                Verdict = "mixed"
)

// Point is a distribution distance and a structure distance.
type Point struct{ Distance, Structure float64 }

// Judge compares a method with its baseline. Lower is strict, so a tie is not lower.
func Judge(method, baseline Point) Verdict {
	closer, truer := method.Distance < baseline.Distance, method.Structure < baseline.Structure
	switch {
	case closer && truer:
		return Better
	case truer:
		return StructureTradeOff
	case closer:
		return DistributionTradeOff
	}
	return Worse
}

// Overall joins the verdicts of the two directions.
func Overall(a2b, b2a Verdict) Verdict {
	if a2b == b2a {
		return a2b
	}
	return Mixed
}
