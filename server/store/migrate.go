package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"frost/internal/atomicfile"
)

//go:embed migrations
var migrations embed.FS

// prepare runs under a lock, since workers often start together.
func (s *Store) prepare(ctx context.Context, dataDir string) (err error) {
	release, err := s.lock(ctx)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	defer func() { err = errors.Join(err, release()) }()
	if err := s.migrate(ctx); err != nil {
		return fmt.Errorf("prepare the database: %w", err)
	}
	return s.pairWith(ctx, dataDir)
}

func (s *Store) migrate(ctx context.Context) error {
	files, _ := fs.Sub(migrations, "migrations") // only a malformed name fails
	ours, err := goose.NewProvider(s.goose, s.db, files, goose.WithTableName("frost_migration"))
	if err != nil {
		return err
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	current, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("its tables are of version %d, and this frost knows up to %d; update frost", current, known)
	}
	rivers, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: s.log})
	if err != nil {
		return err
	}
	_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// pairWith ties a database to its data folder by a marker file. A worker with
// the wrong folder would otherwise take every job in turn and fail it.
func (s *Store) pairWith(ctx context.Context, dataDir string) error {
	marker := func(id string) string { return filepath.Join(dataDir, ".database-"+id) }
	id, err := only(query(ctx, s, itself[string], "SELECT id FROM installation"))
	if errors.Is(err, ErrNotFound) {
		id = NewID()
		if err = atomicfile.Write(marker(id), func(io.Writer) error { return nil }); err == nil {
			_, err = s.db.ExecContext(ctx, "INSERT INTO installation (id) VALUES ($1)", id)
		}
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(marker(id)); err != nil {
		return fmt.Errorf("%s is not the data folder of this database (%w); give --data the folder that its other processes share", dataDir, err)
	}
	return nil
}
