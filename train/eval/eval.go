// Package eval scores translations: how close they come to real pictures
// (Fréchet and kernel distances), and how well they keep their inputs' structure.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"frost/engine"
	"frost/internal/hub"
	"frost/train/dataset"
)

// Options say which networks score, and where.
type Options struct {
	// Backend runs the networks in float32, whatever its own precision.
	Backend engine.Backend
	// Networks names some of Inception, DINO and DINOv2. Nil means all.
	Networks []string
	// Extractors, if any, stand in for the pretrained networks.
	Extractors []*Extractor
	// CacheDir is "" for the user's cache folder.
	CacheDir string
	// Progress may be nil.
	Progress dataset.Progress
}

// Scorer holds the networks, and the features of the real pictures that it has seen.
// It does one scoring at a time.
type Scorer struct {
	backend  engine.Backend
	judges   []*judge
	missing  []Missing
	store    *store
	progress dataset.Progress
}

// Open loads the networks, fetching them if need be. Those that cannot be
// fetched are left out, as long as one remains.
func Open(ctx context.Context, options Options) (*Scorer, error) {
	s := &Scorer{backend: options.Backend, progress: cmp.Or[dataset.Progress](options.Progress, silent{})}
	extractors := options.Extractors
	if extractors == nil {
		var err error
		if extractors, err = s.fetch(ctx, options.Networks); err != nil {
			return nil, err
		}
	}
	s.store = openStore(options.CacheDir, s.progress)
	exact := options.Backend.Exact()
	for _, extractor := range extractors {
		s.judges = append(s.judges, newJudge(extractor, exact, s.store))
	}
	return s, nil
}

// CheckNetworks refuses a name that is not a network's.
func CheckNetworks(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(pretrained, func(p published) bool { return p.source.Name == name }) {
			return fmt.Errorf("%q is not a network that scores; choose among %s, %s and %s", name, Inception, DINO, DINOv2)
		}
	}
	return nil
}

func (s *Scorer) fetch(ctx context.Context, names []string) (extractors []*Extractor, err error) {
	if err := CheckNetworks(names); err != nil {
		return nil, err
	}
	var failures []string
	for _, p := range pretrained {
		if len(names) > 0 && !slices.Contains(names, p.source.Name) {
			continue
		}
		switch extractor, err := p.open(ctx); {
		case err == nil:
			extractors = append(extractors, extractor)
		case errors.Is(err, hub.ErrUnavailable):
			s.missing = append(s.missing, Missing{p.source.Name, p.scores, err.Error()})
			failures = append(failures, err.Error())
		default:
			return nil, err
		}
	}
	if len(extractors) == 0 {
		return nil, unavailable("nothing can be scored without a network: " + strings.Join(failures, ". "))
	}
	for _, missing := range s.missing {
		s.progress.Say(missing.String())
	}
	return extractors, nil
}

// unavailable is a hub.ErrUnavailable in other words.
type unavailable string

func (u unavailable) Error() string { return string(u) }
func (unavailable) Unwrap() error   { return hub.ErrUnavailable }

// Missing lists the networks that could not be fetched.
func (s *Scorer) Missing() []Missing { return s.missing }

// Provenance says which networks score, and which are missing.
func (s *Scorer) Provenance() Provenance {
	p := Provenance{Missing: s.missing}
	for _, j := range s.judges {
		p.Networks = append(p.Networks, j.Network)
	}
	return p
}

// Close frees the compiled programs and trims the cache. The back end stays the caller's.
func (s *Scorer) Close() {
	for _, j := range s.judges {
		j.network.close()
		j.product.close()
	}
	s.store.close()
}

type silent struct{}

func (silent) Begin(string, int) {}
func (silent) Advance(string)    {}
func (silent) Say(string)        {}
