//go:build gpu

package gpu

import "testing"

// LimitScores makes attention work in portions of that many scores, for one test.
func LimitScores(t *testing.T, scores int) {
	before := maxScores
	maxScores = scores
	t.Cleanup(func() { maxScores = before })
}
