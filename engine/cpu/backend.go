// Package cpu runs engine graphs on all cores, with package kernel's vector
// code. Sums are split by shape alone, so results do not depend on the number
// of threads.
package cpu

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"frost/engine"
	"frost/engine/cpu/kernel"
)

// Options configure the back end. The zero value is valid.
type Options struct {
	// Threads defaults to GOMAXPROCS.
	Threads int
	// Kernels names an instruction set: "avx512", "avx2", "neon" or "go".
	Kernels string
	// Precision is "fp32", the default, or else "auto" or "bf16". Both of those
	// multiply 16-bit integers if the CPU is faster at that.
	Precision string
	// MemoryLimit caps a program's memory, weights included, in bytes. It defaults to
	// three quarters of what the machine, or the process's cgroup, has.
	MemoryLimit int
}

// backend is a machine at one precision.
type backend struct {
	*machine
	int16    bool
	borrowed bool // from another back end, which closes the machine
}

// machine gives all its programs one arena and one team, which they use in turn.
type machine struct {
	set         *kernel.Set
	memoryLimit int
	team        *team
	arena       []float32
	turn        chan struct{}
	// trains says that some program updates variables. Those that draw its samples save memory as it does.
	trains atomic.Bool
}

// New returns a CPU back end.
func New(options Options) (engine.Backend, error) {
	set, err := kernel.Find(options.Kernels)
	if err != nil {
		return nil, err
	}
	options.Precision = cmp.Or(options.Precision, "fp32")
	if !slices.Contains([]string{"fp32", "auto", "bf16"}, options.Precision) {
		return nil, fmt.Errorf("the precision is %q; choose auto, fp32 or bf16", options.Precision)
	}
	if options.Threads == 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	if options.MemoryLimit == 0 {
		if options.MemoryLimit, err = usableMemory(); err != nil {
			return nil, err
		}
	}
	m := &machine{set: set, memoryLimit: options.MemoryLimit, team: newTeam(options.Threads, set), turn: make(chan struct{}, 1)}
	return &backend{machine: m, int16: options.Precision != "fp32" && set.FastPairs()}, nil
}

func (b *backend) Exact() engine.Backend { return &backend{machine: b.machine, borrowed: true} }

func (b *backend) Describe() engine.Description {
	description := engine.Description{Device: "cpu", Detail: fmt.Sprintf("%s × %d", b.set.Name, b.threads()), Precision: "fp32"}
	if b.int16 {
		description.Precision = "int16"
	}
	return description
}

func (b *backend) threads() int { return len(b.team.workers) }

// Fetch has nothing to do: programs work on the variables' own Data.
func (b *backend) Fetch(...*engine.Variable) error { return nil }

func (b *backend) Close() error {
	if !b.borrowed {
		b.team.dismiss()
	}
	return nil
}

func (b *backend) Compile(graphs ...*engine.Graph) (engine.Program, error) {
	fusion, err := newFusion(graphs)
	if err != nil {
		return nil, err
	}
	plan, err := engine.NewPlan(graphs, fusion.absorbs)
	if err != nil {
		return nil, err
	}
	if b.threads() > 1 && suitsTwins(plan) {
		plan.PairTwins()
	}
	c := &compiler{program: &program{backend: b, plan: plan, deferred: map[*engine.Variable]bool{}, kept: map[*keptWeights]int{}}}
	c.steps = make([]lowered, len(plan.Steps))
	for variable := range plan.Variables() {
		if plan.Updates(variable) {
			b.trains.Store(true)
		}
	}
	for step, v := range plan.Steps {
		c.step = step
		if err := c.lower(v); err != nil {
			return nil, err
		}
	}
	c.lookAhead()
	c.arenaBytes = plan.Place()
	c.passes = slices.Concat(
		c.transfers(plan.Inputs, func(own, fed []float32) { copy(own, fed) }), c.arrange(),
		c.transfers(plan.Outputs, func(own, fed []float32) { copy(fed, own) }),
	)
	if c.totalBytes = c.Bytes() + c.weightBytes(); c.totalBytes > b.memoryLimit {
		const gigabyte = 1e9
		return nil, fmt.Errorf("%w: this needs %.1f GB and %.1f GB can be used",
			engine.ErrMemory, float64(c.totalBytes)/gigabyte, float64(b.memoryLimit)/gigabyte)
	}
	return c.program, nil
}

// program is a list of passes, each a set of independent jobs.
type program struct {
	*backend
	plan        *engine.Plan
	passes      []passPair
	feed        *engine.Feed // of the current run
	arenaBytes  int
	totalBytes  int
	localFloats int // the most scratch that a job needs

	kept         map[*keptWeights]int      // the length of each
	deferred     map[*engine.Variable]bool // those that kernels read in place
	staged       []float32                 // any other, while it is packed
	stagedFloats int
}

func (p *program) Preload(*engine.Feed) {}
func (p *program) Close() error         { return nil }
func (p *program) Bytes() int           { return p.arenaBytes + p.threads()*p.localFloats*floatBytes }
func (p *program) TotalBytes() int      { return p.totalBytes }

func (p *program) Run(ctx context.Context, feed *engine.Feed) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	grow(&p.arena, p.arenaBytes/floatBytes)
	for _, w := range p.team.workers {
		grow(&w.scratch, p.localFloats)
	}
	p.reserveKept()
	for variable := range p.deferred {
		variable.Values()
	}
	defer func() { p.staged, p.feed = nil, nil }()
	defer p.team.forget()
	p.feed = feed
	report := engine.ProgressOf(ctx)
	for i, pass := range p.passes {
		if err := ctx.Err(); err != nil {
			return err
		}
		report(float64(i) / float64(len(p.passes)))
		p.team.run(pass)
	}
	return nil
}

// transfers returns the passes that copy values to or from the feed.
func (p *program) transfers(values []*engine.Value, move func(own, fed []float32)) (passes []passPair) {
	for _, v := range values {
		t, jobs := p.tensor(v), jobsFor(v.Shape.Len())
		passes = append(passes, passPair{{jobs: jobs, run: func(_ *worker, job int) {
			first, end := part(v.Shape.Len(), jobs, job)
			move(t.data()[first:end], p.feed.Of(v)[first:end])
		}}})
	}
	return passes
}
