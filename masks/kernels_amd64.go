package masks

import "golang.org/x/sys/cpu"

// vectorKernels lists what this processor can run, fastest first.
func vectorKernels() (sets []kernels) {
	if cpu.X86.HasAVX512F {
		sets = append(sets, kernels{"avx512", luminanceAVX512, sobelAVX512, deviationsAVX512, membershipAVX512, nearestAVX512})
	}
	if cpu.X86.HasAVX2 {
		sets = append(sets, kernels{"avx2", luminanceAVX2, sobelAVX2, deviationsAVX2, membershipAVX2, nearestAVX2})
	}
	return sets
}

func luminanceAVX512(out []float64, pix []uint8)
func sobelAVX512(out, sumX, sumY, largest, above, middle, below []float64)
func deviationsAVX512(sums, squares, origins, row []float64)
func membershipAVX512(sums, gradients, pooled []float64, gain, edgeScale float64)
func nearestAVX512(distances []float64, labels []int, points []float64, centres []descriptor)

func luminanceAVX2(out []float64, pix []uint8)
func sobelAVX2(out, sumX, sumY, largest, above, middle, below []float64)
func deviationsAVX2(sums, squares, origins, row []float64)
func membershipAVX2(sums, gradients, pooled []float64, gain, edgeScale float64)
func nearestAVX2(distances []float64, labels []int, points []float64, centres []descriptor)
