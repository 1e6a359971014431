package cpu

import (
	"slices"

	"frost/engine"
)

// suitsTwins reports whether a plan is small. Its passes are then too short to share
// well among threads, and it fits in any order. Deferred weights are staged one at a time.
func suitsTwins(plan *engine.Plan) bool {
	const mostFloats = 256 << 20
	floats := 0
	for _, v := range plan.Steps {
		floats += v.Shape.Len()
	}
	return floats <= mostFloats && !slices.ContainsFunc(slices.Collect(plan.Variables()), func(v *engine.Variable) bool { return v.Fill != nil })
}

// lanes is 2 for a step that has a twin, and else 1.
func (c *compiler) lanes(step int) int {
	if c.plan.Twins(step-1) || c.plan.Twins(step) {
		return 2
	}
	return 1
}

// arrange lists the steps' passes, with twins' side by side. Two threads have a
// lane each, and need not wait for each other until one touches the other's memory.
func (c *compiler) arrange() (passes []passPair) {
	for step := 0; step < len(c.steps); step += c.lanes(step) {
		var lanes [2]lowered
		for c.threads() == 2 && c.plan.Twins(step) && !c.steps[step].meets(c.steps[step+1]) &&
			!c.steps[step].meets(lanes[1]) && !c.steps[step+1].meets(lanes[0]) {
			lanes[0].extend(c.steps[step])
			lanes[1].extend(c.steps[step+1])
			step += 2
		}
		if lanes[0].passes != nil {
			passes, step = append(passes, passPair{inSeries(lanes[0].passes), inSeries(lanes[1].passes)}), step-2
			continue
		}
		first := len(passes)
		for lane := range c.lanes(step) {
			for i, p := range c.steps[step+lane].passes {
				if first+i == len(passes) {
					passes = append(passes, passPair{})
				}
				passes[first+i][lane] = p
			}
		}
	}
	return passes
}

func (l *lowered) extend(step lowered) {
	l.passes, l.accesses = append(l.passes, step.passes...), append(l.accesses, step.accesses...)
}

// meets reports whether one of the two writes memory that the other touches.
func (l *lowered) meets(other lowered) bool {
	return slices.ContainsFunc(l.accesses, func(a access) bool {
		return slices.ContainsFunc(other.accesses, func(b access) bool { return (a.writes || b.writes) && a.overlaps(b.tensor) })
	})
}

// inSeries makes one job of some passes.
func inSeries(passes []*pass) *pass {
	return &pass{jobs: 1, run: func(w *worker, _ int) {
		for _, p := range passes {
			for job := range p.dueJobs() {
				w.do(p, job)
			}
		}
	}}
}
