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

// arrange lists the steps' passes, with twins' side by side.
func (c *compiler) arrange() (passes []passPair) {
	for step := 0; step < len(c.steps); {
		if lanes, end := c.apart(step); end > step {
			passes, step = append(passes, passPair{inSeries(lanes[0].passes), inSeries(lanes[1].passes)}), end
		} else {
			passes, step = append(passes, sideBySide(c.steps[step:][:c.lanes(step)])...), step+c.lanes(step)
		}
	}
	return passes
}

// apart gathers twins from a step up to end, for two threads. These have a lane
// each, and need not wait for each other until one touches the other's memory.
func (c *compiler) apart(step int) (lanes [2]lowered, end int) {
	for end = step; c.threads() == 2 && c.plan.Twins(end); end += 2 {
		first, second := c.steps[end], c.steps[end+1]
		if first.meets(second) || first.meets(lanes[1]) || second.meets(lanes[0]) {
			break
		}
		lanes[0].extend(first)
		lanes[1].extend(second)
	}
	return lanes, end
}

// sideBySide pairs the passes of a step with those of its twin, if it has one.
func sideBySide(steps []lowered) (passes []passPair) {
	for lane, step := range steps {
		for i, p := range step.passes {
			if i == len(passes) {
				passes = append(passes, passPair{})
			}
			passes[i][lane] = p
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
