package main

func emitDot(m machine) string {
	const (
		xs reg = iota
		ys
		lanes
		vectorsLeft
	)
	const (
		sum vec = iota
		dot
		x
		y
		pivot
	)
	return function(m, "Dot", "dotArgs", func() {
		m.zero(sum)
		m.zero(dot)
		m.broadcastField(pivot, "dotArgs_pivot")
		m.loadField(xs, "dotArgs_x")
		m.loadField(ys, "dotArgs_y")
		m.loadField(vectorsLeft, "dotArgs_vectors")
		loop := m.text().here("vector")
		for i, v := range []vec{x, y} {
			m.load(v, at(xs+reg(i), 0))
			m.sub(v, v, pivot)
			m.addInt(xs+reg(i), m.traits().bytes())
		}
		m.add(sum, sum, x)
		m.fma(dot, x, y)
		m.repeatWhile(vectorsLeft, loop)
		m.loadField(lanes, "dotArgs_lanes")
		m.store(at(lanes, 0), sum)
		m.store(at(lanes, m.traits().bytes()), dot)
	})
}
