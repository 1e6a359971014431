package main

import "runtime"

// holdHeap makes the heap look larger until release, without touching memory.
// A command that keeps little alive would otherwise collect garbage after every
// picture or two; a higher GOGC would instead multiply what large photos take.
func holdHeap() (release func()) {
	ballast := make([]byte, 24<<20)
	return func() { runtime.KeepAlive(ballast) }
}
