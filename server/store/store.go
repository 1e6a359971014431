// Package store keeps the records of data sets and jobs, and River's queue, in
// SQLite or PostgreSQL. One set of queries serves both.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

const (
	// callTimeout ends the wait for a database that has stopped answering.
	callTimeout  = 15 * time.Second
	reserveBytes = 2 << 20
)

var (
	// ErrNotFound marks an id that no record has.
	ErrNotFound = errors.New("no such record")
	// ErrUnavailable marks a failure of the database itself, which may pass.
	ErrUnavailable = errors.New("the database failed")
	// ErrDiskFull marks an ErrUnavailable whose cause is a lack of space.
	ErrDiskFull = errors.New("its disk is full")
)

// Store is an open database. It is safe for concurrent use, by several processes too.
type Store struct {
	dialect
	log     *slog.Logger
	tickets *river.Client[*sql.Tx] // never started: it only inserts and cancels
}

// Open connects to the PostgreSQL database at url, or else to the SQLite file
// in dataDir, and brings its tables up to date.
func Open(ctx context.Context, dataDir, url string, log *slog.Logger) (*Store, error) {
	dialect, err := connect(dataDir, url)
	if err != nil {
		return nil, err
	}
	s := &Store{dialect: dialect, log: slog.New(warningsOnly{log.Handler()})}
	if err = s.prepare(ctx, dataDir); err == nil {
		s.tickets, err = river.NewClient(s.driver, &river.Config{Logger: s.log})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close closes the connections.
func (s *Store) Close() error { return s.db.Close() }

// warningsOnly keeps River's notes on its routine out of the log.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// IDLength is the length of every id.
const IDLength = 8

// NewID returns a random id of lower-case letters and digits.
func NewID() string { return strings.ToLower(rand.Text()[:IDLength]) }

// IsID reports whether text has the form of an id, which makes it safe in a path.
func IsID(text string) bool {
	return len(text) == IDLength && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// failure sorts an error of the database.
func failure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return ErrNotFound
	case lacksSpace(err):
		return fmt.Errorf("%w: %w", ErrUnavailable, ErrDiskFull)
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// KeepReserve sets some space aside, if there is any. When the disk fills up,
// SQLite can then still record why a job failed, and that one was deleted.
func (s *Store) KeepReserve() {
	if _, err := os.Stat(s.reserve); err != nil && s.reserve != "" && os.WriteFile(s.reserve, make([]byte, reserveBytes), 0o666) != nil {
		_ = os.Remove(s.reserve)
	}
}

// transact commits what body does, unless body fails. It may run body twice.
func (s *Store) transact(ctx context.Context, body func(context.Context, *sql.Tx) error) error {
	err := s.transactOnce(ctx, body)
	if errors.Is(err, ErrDiskFull) && os.Remove(s.reserve) == nil {
		return s.transactOnce(ctx, body)
	}
	return err
}

func (s *Store) transactOnce(ctx context.Context, body func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return failure(err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := body(ctx, tx); err != nil {
		return err
	}
	return failure(tx.Commit())
}

// query returns a T for each row, scanned into what fields returns.
func query[T any](ctx context.Context, s *Store, fields func(*T) []any, text string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rows, err := s.db.QueryContext(ctx, text, args...)
	if err != nil {
		return nil, failure(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, failure(err)
		}
		all = append(all, row)
	}
	return all, failure(rows.Err())
}

func only[T any](all []T, err error) (none T, _ error) {
	switch {
	case err != nil:
		return none, err
	case len(all) == 0:
		return none, ErrNotFound
	}
	return all[0], nil
}

func itself[T any](value *T) []any { return []any{value} }

// Time is milliseconds since 1970 by the database's clock, on which all machines agree.
type Time int64

// MarshalJSON writes RFC 3339.
func (t Time) MarshalJSON() ([]byte, error) { return json.Marshal(time.UnixMilli(int64(t)).UTC()) }

// Page selects part of a list that runs from the newest record to the oldest.
type Page struct {
	Limit int
	After Cursor // the zero Cursor starts at the newest
}

// Cursor is a place in a list. It stays valid when records come and go.
type Cursor struct {
	Created Time
	ID      string
}

// ParseCursor reads what String wrote.
func ParseCursor(text string) (cursor Cursor, ok bool) {
	created, id, _ := strings.Cut(text, "-")
	milliseconds, err := strconv.ParseInt(created, 10, 64)
	return Cursor{Time(milliseconds), id}, err == nil && IsID(id)
}

func (c Cursor) String() string { return fmt.Sprintf("%d-%s", c.Created, c.ID) }

// pageClause ends a query whose first three parameters are Page.args.
const pageClause = ` ($2 = '' OR (created, id) < ($1, $2)) ORDER BY created DESC, id DESC LIMIT $3`

func (p Page) args(more ...any) []any {
	return append([]any{int64(p.After.Created), p.After.ID, p.Limit}, more...)
}
