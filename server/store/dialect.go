package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

const (
	sqliteName = "frost.db"
	// Transactions take the write lock as they begin, so they queue and never deadlock.
	sqliteOptions = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"

	postgresConnections = 8
	postgresDiskFull    = "53100"
	// migrationLock is "frost" in ASCII.
	migrationLock = 0x66726f7374
)

// dialect is a database, with all that differs between the two kinds.
type dialect struct {
	db     *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	// now is SQL for the current Time, and forUpdate locks the row that a query selects.
	now, forUpdate string
	// reserve is the path of the file that holds space for the database, if it needs one.
	reserve string
	// lock keeps other processes from migrating until it is released.
	lock func(context.Context) (release func() error, err error)
}

func connect(dataDir, address string) (dialect, error) {
	switch {
	case address == "":
		return connectSQLite(filepath.Join(dataDir, sqliteName))
	case strings.HasPrefix(address, "postgres://"), strings.HasPrefix(address, "postgresql://"):
		return connectPostgres(address)
	}
	return dialect{}, errors.New("--database must be a URL like postgres://user@host/frost; leave it out for SQLite in the data folder")
}

func connectSQLite(path string) (dialect, error) {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+sqliteOptions)
	if err != nil {
		return dialect{}, err
	}
	db.SetMaxOpenConns(1) // as River's driver advises
	return dialect{
		db: db, driver: riversqlite.New(db), reserve: path + ".reserve",
		now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
		lock: func(context.Context) (func() error, error) {
			lock := flock.New(path + ".lock")
			return lock.Close, lock.Lock()
		},
	}, nil
}

func connectPostgres(address string) (dialect, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return dialect{}, fmt.Errorf("--database: %w", err)
	}
	// A process that is paused in a transaction must not keep its job's row locked.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "10s"
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	return dialect{
		db: db, driver: riverdatabasesql.New(db),
		now: "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)", forUpdate: " FOR UPDATE",
		lock: func(ctx context.Context) (func() error, error) { return lockPostgres(ctx, config) },
	}, nil
}

// lockPostgres takes a lock that lasts as long as its own connection.
func lockPostgres(ctx context.Context, config *pgx.ConnConfig) (func() error, error) {
	connecting, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(connecting, config)
	if err != nil {
		return nil, fmt.Errorf("%s; check --database, and that PostgreSQL runs", strings.Join(strings.Fields(err.Error()), " "))
	}
	release := func() error { return conn.Close(ctx) }
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock($1)", int64(migrationLock)); err != nil {
		return nil, errors.Join(err, release())
	}
	return release, nil
}

func lacksSpace(err error) bool {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() == sqlitelib.SQLITE_FULL
	}
	cause, ok := errors.AsType[*pgconn.PgError](err)
	return ok && cause.Code == postgresDiskFull
}

// asJSON keeps the value at a pointer in a text column.
type asJSON struct{ pointer any }

func (j asJSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.pointer)
	return string(text), err
}

func (j asJSON) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), j.pointer)
}
