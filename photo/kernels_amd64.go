package photo

import "golang.org/x/sys/cpu"

// vectorized is how many of count items a kernel takes, in whole blocks. Its Go twin does the rest.
func vectorized(count, block int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return max(count, 0) / block * block
}

func interpolate(out, near, far []uint8) {
	n := vectorized(len(out)/2, 16)
	if n > 0 {
		interpolateAVX2(out[:2*n], near[:n+1], far[:n+1])
	}
	interpolateGo(out[2*n:], near[n:], far[n:])
}

func convertRow(out, luma, cb, cr []uint8, c *colorRange) {
	n := vectorized(len(luma), 8)
	if n > 0 {
		convertRowAVX2(out[:4*n], luma[:n], cb[:n], cr[:n], c)
	}
	convertRowGo(out[4*n:], luma[n:], cb[n:], cr[n:], c)
}

func filterRow(out, row, above []uint8, channels int) {
	const spill = 2 // pixels of out that the kernel's last store may reach into
	n := vectorized(len(out)/channels-spill, 8)
	if n > 0 {
		filterRowAVX2(out[:channels*(n+spill)], row[:4*(n+1)], above[:4*(n+1)], channels)
	}
	filterRowGo(out[channels*n:], row[4*n:], above[4*n:], channels)
}

func interpolateAVX2(out, near, far []uint8)
func convertRowAVX2(out, luma, cb, cr []uint8, c *colorRange)
func filterRowAVX2(out, row, above []uint8, channels int)
