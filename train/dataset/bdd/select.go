package bdd

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
)

// stratum is the weather and the scene of a frame.
type stratum struct{ weather, scene string }

func (f frame) stratum() stratum {
	return stratum{cmp.Or(f.Attributes.Weather, "undefined"), cmp.Or(f.Attributes.Scene, "undefined")}
}

// MarshalText gives FROST's key.
func (s stratum) MarshalText() ([]byte, error) { return []byte(s.weather + "|" + s.scene), nil }

// apportion shares places among strata by their sizes. What is left after
// rounding down goes to the largest remainders, and on a tie to the later name.
func apportion(sizes map[stratum]int, pool, target int) map[stratum]int {
	quotas, remainders, left := map[stratum]int{}, map[stratum]float64{}, target
	for s, size := range sizes {
		whole, remainder := math.Modf(float64(size*target) / float64(pool))
		quotas[s], remainders[s], left = int(whole), remainder, left-int(whole)
	}
	order := slices.SortedFunc(maps.Keys(sizes), func(a, b stratum) int {
		return cmp.Or(cmp.Compare(remainders[b], remainders[a]), cmp.Compare(b.weather, a.weather), cmp.Compare(b.scene, a.scene))
	})
	for _, s := range order[:left] {
		quotas[s]++
	}
	return quotas
}

// choose fills each stratum's quota with the frames whose names hash lowest, and
// lists them in that order. No quota exceeds its stratum, so there is never a shortfall.
func (p *Part) choose(pool []frame, seed int) {
	digests := make(map[string]string, len(pool))
	p.Pool, p.Sizes = len(pool), map[stratum]int{}
	for _, f := range pool {
		digest := sha256.Sum256(fmt.Appendf(nil, "%d:%s", seed, f.Name))
		digests[f.Name] = string(digest[:])
		p.Sizes[f.stratum()]++
	}
	p.Quotas = apportion(p.Sizes, p.Pool, p.Target)
	slices.SortFunc(pool, func(a, b frame) int { return cmp.Compare(digests[a.Name], digests[b.Name]) })
	room := maps.Clone(p.Quotas)
	for _, f := range pool {
		if room[f.stratum()]--; room[f.stratum()] >= 0 {
			p.names = append(p.names, f.Name)
		}
	}
}
