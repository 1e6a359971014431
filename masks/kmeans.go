package masks

import (
	"math"
	"slices"

	"frost/internal/pcg64"
)

// kmeans is Lloyd's algorithm with FROST's random draws.
type kmeans struct {
	grid    *patchGrid
	centres []descriptor
	// labels and distances hold the last search's result. The kernel also fills
	// their spare capacity, for the padding of the grid's points.
	labels    []int
	distances []float64
	random    *pcg64.Generator
	// sums and sizes are those of each ball's members. Few patches move in a
	// round, so they are kept up to date and not taken afresh.
	sums  []descriptor
	sizes []int
}

// cluster returns the ball of each patch.
func cluster(grid *patchGrid, balls, iterations int, seed uint64) []int {
	patches, padded := grid.columns*grid.rows, grid.points.width
	k := &kmeans{
		grid: grid, centres: make([]descriptor, balls), random: pcg64.New(seed),
		labels: make([]int, patches, padded), distances: make([]float64, patches, padded),
		sums: make([]descriptor, balls), sizes: make([]int, balls),
	}
	k.seedCentres()
	labels := make([]int, patches)
	for patch := range labels {
		k.count(patch, 0, 1)
	}
	for range iterations {
		if k.search(k.centres); !k.reassign(labels) {
			break
		}
		k.moveCentres()
	}
	return labels
}

// reassign moves the patches to the balls that the last search found, and
// reports whether any moved.
func (k *kmeans) reassign(labels []int) (moved bool) {
	for patch, ball := range k.labels[:len(labels)] {
		if before := labels[patch]; before != ball {
			k.count(patch, before, -1)
			k.count(patch, ball, 1)
			labels[patch], moved = ball, true
		}
	}
	return moved
}

// count adds a patch to a ball, or with a sign of -1 takes it out.
func (k *kmeans) count(patch, ball, sign int) {
	points, sum := k.grid.points, &k.sums[ball]
	for f := range sum {
		sum[f] += float64(float64(sign) * points.values[f*points.width+patch])
	}
	k.sizes[ball] += sign
}

func (k *kmeans) search(centres []descriptor) {
	points := k.grid.points
	fastest.nearest(k.distances[:points.width], k.labels[:points.width], points.values, centres)
}

func (k *kmeans) randomPoint() descriptor { return k.grid.descriptor(k.random.Integer(len(k.labels))) }

// seedCentres is k-means++: each centre is a point drawn in proportion to its
// squared distance from the centres so far.
func (k *kmeans) seedCentres() {
	k.centres[0] = k.randomPoint()
	nearest := slices.Repeat([]float64{math.MaxFloat64}, len(k.labels))
	for ball := 1; ball < len(k.centres); ball++ {
		k.search(k.centres[ball-1 : ball])
		sum := 0.0
		for i, distance := range k.distances {
			// Non-negative floats order as their bits, whose minimum needs no care for NaN.
			nearest[i] = math.Float64frombits(min(math.Float64bits(nearest[i]), math.Float64bits(distance)))
			sum += nearest[i]
		}
		k.centres[ball] = k.grid.descriptor(firstPast(nearest, k.random.Uniform()*sum))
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

// moveCentres puts each centre at its members' mean, or on a random point if it has none.
func (k *kmeans) moveCentres() {
	for ball, size := range k.sizes {
		if size == 0 {
			k.centres[ball], k.sums[ball] = k.randomPoint(), descriptor{}
			continue
		}
		for f, sum := range k.sums[ball] {
			k.centres[ball][f] = sum / float64(size)
		}
	}
}
