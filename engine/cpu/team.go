package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"

	"frost/engine/cpu/kernel"
)

// pass is a set of jobs that may run in any order, on any worker.
type pass struct {
	jobs int
	run  func(w *worker, job int)
	// needed, if set, is asked before each run.
	needed func() bool
	// ahead is what its workers fetch meanwhile, in that many shares.
	ahead   []tensor
	sharers int
}

// dueJobs is the number of jobs for this run.
func (p *pass) dueJobs() int {
	if p == nil || p.needed != nil && !p.needed() {
		return 0
	}
	return p.jobs
}

// passPair is a pass, and perhaps one of its step's twin. Each gets half of the
// workers, whose caches then hold only its own weights and maps.
type passPair [2]*pass

type worker struct {
	*kernel.Runner
	index   int
	scratch []float32
	unit    [1]float32 // of the operand last quantized
	wishes  wishes
	pass    *pass // of the latest job
	fresh   bool  // on its first job of that pass
	// share holds the end of the worker's range of jobs in its upper half and the
	// next job in its lower, so that one addition claims a job.
	share atomic.Uint64
	_     [128]byte // keeps workers off each other's cache lines
}

// team runs passes on the caller and on helper goroutines. A pass can last only
// microseconds, so waiters spin briefly before they sleep.
type team struct {
	workers []*worker
	passes  passPair
	split   int          // the number of the second pass's first job
	started atomic.Int64 // passes so far, or -1 once dismissed
	left    atomic.Int64 // unfinished jobs

	sleepers atomic.Int64
	wake     *sync.Cond
}

func newTeam(threads int, set *kernel.Set) *team {
	t := &team{wake: sync.NewCond(&sync.Mutex{})}
	for index := range threads {
		t.workers = append(t.workers, &worker{Runner: kernel.NewRunner(set), index: index})
	}
	for helper := 1; helper < threads; helper++ {
		go t.help(helper)
	}
	return t
}

// run deals the jobs out in order, so that a worker tends to meet the part of
// the image that its cache holds from the pass before.
func (t *team) run(passes passPair) {
	split := passes[0].dueJobs()
	jobs := split + passes[1].dueJobs()
	if jobs == 0 {
		return
	}
	t.passes, t.split = passes, split
	if jobs == 1 {
		t.do(0, 0)
		return
	}
	t.left.Store(int64(jobs))
	for i, w := range t.workers {
		first, end := part(jobs, len(t.workers), i)
		w.share.Store(uint64(end)<<32 | uint64(first))
	}
	t.started.Add(1)
	t.notify()
	t.work(0)
	t.await(func() bool { return t.left.Load() == 0 })
}

func (t *team) help(self int) {
	for seen := int64(0); seen >= 0; {
		t.await(func() bool { return t.started.Load() != seen })
		seen = t.started.Load()
		t.work(self)
	}
}

// work takes the worker's own jobs, then what is left of the others'.
func (t *team) work(self int) {
	done := int64(0)
	for i := range t.workers {
		share := &t.workers[(self+i)%len(t.workers)].share
		for claim := share.Add(1) - 1; uint32(claim) < uint32(claim>>32); claim = share.Add(1) - 1 {
			t.do(self, int(uint32(claim)))
			done++
		}
	}
	if done > 0 && t.left.Add(-done) == 0 {
		t.notify()
	}
}

func (t *team) do(self, job int) {
	if job < t.split {
		t.workers[self].do(t.passes[0], job)
	} else {
		t.workers[self].do(t.passes[1], job-t.split)
	}
}

func (w *worker) do(p *pass, job int) {
	if w.fresh = w.pass != p; w.fresh {
		w.pass = p
		w.wishAhead(p)
	}
	p.run(w, job)
}

// forget lets go of a program's memory.
func (t *team) forget() {
	t.passes = passPair{}
	for _, w := range t.workers {
		w.pass, w.wishes = nil, wishes{}
	}
}

func (t *team) await(ready func() bool) {
	const yields, spins = 100, 2000
	for range yields {
		for range spins {
			if ready() {
				return
			}
		}
		runtime.Gosched()
	}
	t.wake.L.Lock()
	defer t.wake.L.Unlock()
	t.sleepers.Add(1)
	defer t.sleepers.Add(-1)
	for !ready() {
		t.wake.Wait()
	}
}

func (t *team) notify() {
	if t.sleepers.Load() > 0 {
		t.wake.L.Lock()
		defer t.wake.L.Unlock()
		t.wake.Broadcast()
	}
}

func (t *team) dismiss() {
	t.started.Store(-1)
	t.notify()
}
