package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"frost/bench/workload"
)

// line is what came of a row.
type line struct {
	row
	skipped string
	entries map[string]entry // by engine
	peak    float64          // FLOP/s
	checks  []finding
}

// entry is one engine's attempt at a row.
type entry struct {
	measurement
	job      workload.Job
	obstacle string
	err      error
}

func (e entry) finished() bool { return e.Seconds > 0 }

// contest runs frost and then each peer, and compares their results. An
// engine's failure is part of the line; an error ends the benchmark.
func (o options) contest(ctx context.Context, r row, peers []peer) (line, error) {
	l := line{row: r, entries: map[string]entry{}}
	if r.isCommand() && o.data == "" {
		l.skipped = "needs --data"
		return l, nil
	}
	job, err := o.prepare(r)
	if err != nil {
		return l, err
	}
	if l.peak, err = peakFor(job); err != nil {
		l.skipped = err.Error()
		return l, nil
	}
	engines := []string{frost}
	for _, p := range peers {
		if slices.Contains(p.kinds, r.kind) {
			engines = append(engines, p.name)
		}
	}
	for _, job.Engine = range engines {
		job.Output = o.resultsFolder(r.name, job.Engine)
		l.entries[job.Engine] = o.attempt(ctx, r, job)
	}
	if !o.unchecked {
		l.checks = o.check(ctx, l)
	}
	for _, f := range l.checks {
		fmt.Fprintf(os.Stderr, "%s: %s\n", r.name, f)
	}
	return l, ctx.Err()
}

func (o options) attempt(ctx context.Context, r row, job workload.Job) entry {
	e := entry{job: job, obstacle: obstacle(job)}
	if e.obstacle == "" {
		e.measurement, e.err = o.measure(ctx, job, o.resume)
	}
	if ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "%s: %s: %s\n", r.name, job.Engine, e.cell())
	}
	return e
}
