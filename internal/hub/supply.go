package hub

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"frost/internal/atomicfile"
)

// Supply copies the source's files from another location to its SuppliedDir, where every later use finds them.
func Supply(ctx context.Context, s Source, location string) (Files, error) {
	other := s.At(location)
	files, err := Fetch(ctx, other)
	if err != nil || other.Location == s.Location {
		return files, err
	}
	if err := (checksum{hex: s.SHA256}).verify(files.Weights(), -1); errors.Is(err, errDamaged) {
		return Files{}, fmt.Errorf("%s is not the published file of %s, whose SHA-256 begins %.12s; give a copy of %s", withoutSecrets(location), s.Name, s.SHA256, s.Location)
	}
	for i, path := range files.paths {
		name := s.Files[i][0] // readers tell a stand-in by its content
		if err := errors.Join(ctx.Err(), atomicfile.Copy(filepath.Join(s.SuppliedDir(), name), path)); err != nil {
			return Files{}, err
		}
	}
	if err := other.Discard(); err != nil {
		return Files{}, err
	}
	return Cached(s)
}
