// Package draw supplies training's random numbers. They depend only on the
// seed, the step and the use, so a checkpoint holds no generator state and a
// new kind of draw never shifts the others.
package draw

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
)

// For returns the generator of one use, such as "crop_a", at one step.
func For(seed, step int, use string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d/%d/%s", seed, step, use))))
}
