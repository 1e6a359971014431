package store

import (
	"context"
	"database/sql"
	"errors"

	"frost/server/datasets"
)

// ErrInUse marks a data set that a queued or running job needs.
var ErrInUse = errors.New("in use")

// Dataset is the record of a data set.
type Dataset struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	datasets.Report
	Created Time `json:"created_at"`
}

// Cursor is the data set's place in the list.
func (d Dataset) Cursor() Cursor { return Cursor{d.Created, d.ID} }

const datasetColumns = "id, name, report, created"

func datasetFields(d *Dataset) []any { return []any{&d.ID, &d.Name, asJSON{&d.Report}, &d.Created} }

// AddDataset records a data set.
func (s *Store) AddDataset(ctx context.Context, d Dataset) (Dataset, error) {
	return only(query(ctx, s, datasetFields,
		"INSERT INTO datasets ("+datasetColumns+") VALUES ($1, $2, $3, "+s.now+") RETURNING "+datasetColumns, d.ID, d.Name, asJSON{d.Report}))
}

// Dataset returns one data set.
func (s *Store) Dataset(ctx context.Context, id string) (Dataset, error) {
	return only(query(ctx, s, datasetFields, "SELECT "+datasetColumns+" FROM datasets WHERE id = $1", id))
}

// Datasets returns a page of the data sets.
func (s *Store) Datasets(ctx context.Context, page Page) ([]Dataset, error) {
	return query(ctx, s, datasetFields, "SELECT "+datasetColumns+" FROM datasets WHERE"+pageClause, page.args()...)
}

// DeleteDataset removes the record, unless the data set is in use.
func (s *Store) DeleteDataset(ctx context.Context, id string) error {
	return s.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, "DELETE FROM datasets WHERE id = $1 RETURNING id", id).Scan(&id); err != nil {
			return failure(err)
		}
		var users int
		err := tx.QueryRowContext(ctx, "SELECT count(*) FROM jobs WHERE dataset = $1 AND status IN ('queued', 'running')", id).Scan(&users)
		if users > 0 {
			return ErrInUse
		}
		return failure(err)
	})
}

// holdDataset keeps a data set from being deleted until the transaction ends.
func (s *Store) holdDataset(ctx context.Context, tx *sql.Tx, id string) error {
	return failure(tx.QueryRowContext(ctx, "SELECT id FROM datasets WHERE id = $1"+s.forUpdate, id).Scan(&id))
}
