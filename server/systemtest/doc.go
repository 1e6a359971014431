// Package systemtest tests bin/frost's jobs from outside, with real processes,
// signals, disks and databases. `make test-jobs` runs it, on Linux.
package systemtest
