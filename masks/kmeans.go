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
}

// cluster returns the ball of each patch.
func cluster(grid *patchGrid, balls, iterations int, seed uint64) []int {
	patches, padded := grid.columns*grid.rows, grid.points.width
	k := &kmeans{
		grid: grid, centres: make([]descriptor, balls), random: pcg64.New(seed),
		labels: make([]int, patches, padded), distances: make([]float64, patches, padded),
	}
	k.seedCentres()
	labels := make([]int, patches)
	for range iterations {
		if k.search(k.centres); slices.Equal(k.labels, labels) {
			break
		}
		copy(labels, k.labels)
		k.moveCentres()
	}
	return labels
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
			nearest[i] = min(nearest[i], distance)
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
	sums, sizes := k.centres, make([]int, len(k.centres))
	clear(sums)
	row := func(f int) []float64 { return k.grid.points.row(f)[:len(k.labels)] }
	f0, f1, f2, f3, f4 := row(0), row(1), row(2), row(3), row(4)
	for i, label := range k.labels {
		sum := &sums[label]
		sum[0], sum[1], sum[2], sum[3], sum[4] = sum[0]+f0[i], sum[1]+f1[i], sum[2]+f2[i], sum[3]+f3[i], sum[4]+f4[i]
		sizes[label]++
	}
	for ball, size := range sizes {
		if size == 0 {
			sums[ball], size = k.randomPoint(), 1
		}
		for f := range features {
			sums[ball][f] /= float64(size)
		}
	}
}
