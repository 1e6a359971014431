package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"frost/bench/workload"
	"frost/model"
	"frost/model/turbo/seeded"
)

func turboForward(name string, columns, rows int) row {
	return row{name: name, kind: workload.TurboForward, Shape: workload.Shape{Batch: 1, Rows: rows, Columns: columns}}
}

// prepareTurbo names a job's base and adapters, and writes whichever is missing.
func (o options) prepareTurbo(job *workload.Job) error {
	job.Base = cmp.Or(o.turboBase, filepath.Join(o.dir, "inputs", "sd-turbo-seeded"))
	job.Model = filepath.Join(o.dir, "inputs", "turbo-"+model.FileName)
	if o.turboBase == "" && !isFolder(job.Base) {
		fmt.Fprintf(os.Stderr, "writing 5.2 GB of seeded weights to %s\n", job.Base)
		partial := job.Base + ".partial"
		if err := seeded.WriteBase(partial, seeded.Full(), 1); err != nil {
			return err
		}
		if err := os.Rename(partial, job.Base); err != nil {
			return err
		}
	}
	if _, err := os.Stat(job.Model); err == nil {
		return nil
	}
	return seeded.WriteModel(job.Model, job.Base, seeded.FullTuning, 2)
}
