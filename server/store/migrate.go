package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"

	"frost/internal/atomicfile"
)

// ourLine names frost's own migrations, which River's migrator applies after its own.
const ourLine = "frost"

//go:embed migration
var migrations embed.FS

type withOurLine struct{ riverdriver.Driver[*sql.Tx] }

func (d withOurLine) GetMigrationLines() []string {
	return append(d.Driver.GetMigrationLines(), ourLine)
}

func (d withOurLine) GetMigrationFS(line string) fs.FS {
	if line == ourLine {
		return migrations
	}
	return d.Driver.GetMigrationFS(line)
}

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
	for _, line := range []string{riverdriver.MigrationLineMain, ourLine} {
		migrator, err := rivermigrate.New(withOurLine{s.driver}, &rivermigrate.Config{Line: line, Logger: s.log})
		if err != nil {
			return err
		}
		if _, err := migrator.ExistingVersions(ctx); err != nil {
			return fmt.Errorf("%w; if a newer frost has used it, update this one", err)
		}
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return err
		}
	}
	return nil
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
