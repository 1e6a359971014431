package datasets

import (
	"bytes"
	"crypto/sha256"
	"slices"
)

// One picture in holdOutShare is held out, within these bounds. Scores need two.
const holdOutShare, leastHeldOut, mostHeldOut = 10, 2, 500

// settleSplits makes sure of a test split: the validation pictures, or else a
// share of the training ones. Those are chosen by content, so that every upload
// of them gives the same split, and copies of a picture stay on one side.
func settleSplits(pictures []*checked) (heldOut bool) {
	has := func(s split) bool {
		return slices.ContainsFunc(pictures, func(p *checked) bool { return p.split == s })
	}
	if has(test) {
		return false
	}
	chosen := func(p *checked) bool { return p.split == validation }
	if !has(validation) {
		contents := distinctContents(pictures)
		count := min(max(len(contents)/holdOutShare, leastHeldOut), mostHeldOut, len(contents)/2)
		heldOut = count > 0
		chosen = func(p *checked) bool { return slices.Contains(contents[:count], p.content) }
	}
	for _, p := range pictures {
		if chosen(p) {
			p.split = test
		}
	}
	return heldOut
}

func distinctContents(pictures []*checked) (contents [][sha256.Size]byte) {
	for _, p := range pictures {
		contents = append(contents, p.content)
	}
	slices.SortFunc(contents, func(a, b [sha256.Size]byte) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(contents)
}
