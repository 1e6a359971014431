//go:build !unix

package weights

// release leaves it to the system to drop a mapped file's pages.
func (*mapping) release([]byte) {}
