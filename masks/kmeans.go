package masks

import (
	"math"

	"frost/internal/pcg64"
)

// roundingAllowance is far above the rounding error in a lead, so that skipping
// a search never changes a label.
const roundingAllowance = 1e-9

// kmeans is Lloyd's algorithm with FROST's random draws. Like Hamerly's variant
// it searches only for points that the centres may have moved enough to lose.
type kmeans struct {
	points, centres []descriptor
	labels          []int
	// leads bounds from below how much nearer each point's centre is than any other.
	leads []float64
	// losses bounds how much lead each ball's points lost in the last move.
	losses []float64
	random *pcg64.Generator
}

// cluster returns the ball of each point.
func cluster(points []descriptor, balls, iterations int, seed uint64) []int {
	k := &kmeans{
		points: points, centres: make([]descriptor, balls), labels: make([]int, len(points)),
		leads: make([]float64, len(points)), losses: make([]float64, balls), random: pcg64.New(seed),
	}
	k.seedCentres()
	for range iterations {
		if !k.assign() {
			break
		}
		k.moveCentres()
	}
	return k.labels
}

func (k *kmeans) randomPoint() descriptor { return k.points[k.random.Integer(len(k.points))] }

// seedCentres is k-means++: each centre is a point drawn in proportion to its
// squared distance from the centres so far.
func (k *kmeans) seedCentres() {
	k.centres[0] = k.randomPoint()
	nearest := make([]float64, len(k.points))
	for ball := 1; ball < len(k.centres); ball++ {
		sum := 0.0
		for i := range k.points {
			if d := k.points[i].squaredDistance(&k.centres[ball-1]); ball == 1 || d < nearest[i] {
				nearest[i] = d
			}
			sum += nearest[i]
		}
		k.centres[ball] = k.points[firstPast(nearest, k.random.Uniform()*sum)]
	}
}

// firstPast returns where the running sum of weights first exceeds target. If it
// never does, as with fewer points than balls, that is the last index.
func firstPast(weights []float64, target float64) int {
	sum := 0.0
	for i, weight := range weights {
		if sum += weight; sum > target {
			return i
		}
	}
	return len(weights) - 1
}

// assign gives each point its nearest centre and reports whether any changed.
func (k *kmeans) assign() (changed bool) {
	for i, label := range k.labels {
		if k.leads[i] -= k.losses[label]; k.leads[i] > roundingAllowance {
			continue
		}
		k.labels[i], k.leads[i] = nearestCentre(&k.points[i], k.centres)
		changed = changed || k.labels[i] != label
	}
	return changed
}

// nearestCentre also returns how much farther the runner-up is. Ties go to the
// lower index.
func nearestCentre(point *descriptor, centres []descriptor) (ball int, lead float64) {
	// The bits of non-negative floats order as integers, which need no branches.
	best, second := uint64(math.MaxInt64), math.Float64bits(math.MaxFloat64)
	for i := range centres {
		d := math.Float64bits(point.squaredDistance(&centres[i]))
		second = min(second, max(best, d))
		if d < best {
			best, ball = d, i
		}
	}
	return ball, math.Sqrt(math.Float64frombits(second)) - math.Sqrt(math.Float64frombits(best))
}

// moveCentres puts each centre at its members' mean, or on a random point if it has none.
func (k *kmeans) moveCentres() {
	means, sizes := make([]descriptor, len(k.centres)), make([]int, len(k.centres))
	for i, label := range k.labels {
		means[label].add(&k.points[i])
		sizes[label]++
	}
	farthest := 0.0
	for ball, size := range sizes {
		if size == 0 {
			means[ball], size = k.randomPoint(), 1
		}
		for f := range features {
			means[ball][f] /= float64(size)
		}
		k.losses[ball] = math.Sqrt(means[ball].squaredDistance(&k.centres[ball]))
		farthest = max(farthest, k.losses[ball])
	}
	for ball := range k.losses {
		k.losses[ball] += farthest
	}
	k.centres = means
}
