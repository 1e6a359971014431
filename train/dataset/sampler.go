package dataset

import (
	"fmt"
	"image"

	"frost/train/internal/draw"
)

// Sampler draws a run's batches. It serves one goroutine at a time.
type Sampler struct {
	set        *Set
	seed, size int
	epoch      int
	order      []int // of that epoch
}

// Sampler returns the source of batches of size pairs under a seed.
func (s *Set) Sampler(seed, size int) *Sampler { return &Sampler{set: s, seed: seed, size: size} }

// Batch returns the crops of a step, from 0, whatever was drawn before. An epoch
// takes A's pictures in a shuffled order, and pairs each with any of B's.
func (s *Sampler) Batch(step int) (batch [2][]Sample, err error) {
	a, b := s.set.domains[0], s.set.domains[1]
	for pair := step * s.size; pair < (step+1)*s.size; pair++ {
		picks := [2]int{s.shuffled(pair) % len(a.items), draw.For(s.seed, pair, "partner").IntN(len(b.items))}
		for i, d := range s.set.domains {
			pic, err := d.picture(d.items[picks[i]])
			if err != nil {
				return batch, err
			}
			batch[i] = append(batch[i], pic.sample(s.window(pic, pair, i)))
		}
	}
	return batch, nil
}

func (s *Sampler) shuffled(pair int) int {
	size := s.set.EpochSize()
	if s.order == nil || s.epoch != pair/size {
		s.epoch = pair / size
		s.order = draw.For(s.seed, s.epoch, "order").Perm(size)
	}
	return s.order[pair%size]
}

func (s *Sampler) window(pic picture, pair, side int) window {
	prep, random := s.set.options.Prep, draw.For(s.seed, pair, fmt.Sprint("crop", side))
	corner := image.Pt(random.IntN(pic.size.X-prep.Crop+1), random.IntN(pic.size.Y-prep.Crop+1))
	return window{corner, prep.Crop, prep.Flip && random.IntN(2) == 1}
}
