//go:build gpu

package gpu

import (
	"testing"

	"frost/engine"
)

// LimitScores makes attention work in portions of that many scores, for one test.
func LimitScores(t *testing.T, scores int) {
	before := maxScores
	maxScores = scores
	t.Cleanup(func() { maxScores = before })
}

// Launches counts a program's kernels and library calls.
func Launches(p engine.Program) int { return len(p.(*program).steps) }
