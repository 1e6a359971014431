package main

import (
	"sync"
	"time"

	"frost/bench/workload"
	"frost/engine/cpu/kernel"
)

// peakFor measures the fp32 FLOP/s of the job's cores and instruction set, or
// returns 0 for work that is not a network on the CPU.
func peakFor(job workload.Job) (float64, error) {
	if job.Device != "cpu" || !job.Kind.IsForward() && !job.Kind.IsTraining() {
		return 0, nil
	}
	set, err := kernel.Find(job.Kernels)
	if err != nil {
		return 0, err
	}
	const trials = 20
	var peak float64
	for range trials {
		peak = max(peak, productRate(set, job.Threads))
	}
	return peak, nil
}

// productRate has each thread repeat a product whose matrices fit its first-level cache.
func productRate(set *kernel.Set, threads int) float64 {
	const rows, depth, flopsPerLane = 24, 64, 1e8
	columns := set.Widest()
	flops := 2 * rows * depth * columns
	repeats := flopsPerLane * set.Lanes / flops
	var group sync.WaitGroup
	start := time.Now()
	for range threads {
		group.Go(func() {
			runner := kernel.NewRunner(set)
			product := &kernel.Product{
				A: kernel.Aligned(rows * depth), B: kernel.Aligned(depth*columns + kernel.Slack), C: kernel.Aligned(rows * columns),
				Rows: rows, Columns: columns, Segments: 1, Depth: depth, ARow: depth, AStep: 1, BStep: columns, CRow: columns,
			}
			for range repeats {
				runner.Multiply(product)
			}
		})
	}
	group.Wait()
	return float64(threads*repeats) * float64(flops) / time.Since(start).Seconds()
}
