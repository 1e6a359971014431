package main

import (
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/model"
	"frost/model/turbo"
	"frost/model/turbo/seeded"
	"frost/photo"
	"frost/server/store"
)

// The files in testdata/formats stand for those that users hold. Once a release
// has written a format, add files for a new one and leave the old ones be.
var writeFormats = flag.Bool("write-formats", false, "replace the files in testdata/formats")

var tinySettings = " --set " + strings.Join(strings.Fields(`generator_width=2 generator_blocks=2 discriminator_width=2
	discriminator_layers=1 load_size=32 crop_size=32 pool_size=1 granular_mode=fuzzy learning_rate=0.02 max_train_steps=2`), " --set ")

const tinyRun = "train day night --device cpu --precision fp32 --set output_dir=run"

func newFormatsShell(t *testing.T) (s shell, kept func(name string) string) {
	s = newShell(t)
	s.put("day/1.png", s.fixture("model/testdata/input.png"))
	s.put("night/1.png", s.fixture("model/testdata/output.png"))
	return s, func(name string) string { return filepath.Join(s.source, "testdata", "formats", name) }
}

func TestFormatsOfModelsStillTranslateAlike(t *testing.T) {
	s, kept := newFormatsShell(t)
	base := seeded.Folder(t)
	t.Setenv(turbo.BaseVariable, base)
	for _, family := range []string{"fast", "cyclegan", "turbo"} {
		if *writeFormats {
			s.put(kept(family+".safetensors"), s.newModel(family, base))
		}
		s.put(family, s.read(kept(family+".safetensors")))
		s.run("translate day/1.png --device cpu --precision fp32 --size native --detail 0 --direction b2a -m " + family + " -o " + family + ".png")
		if *writeFormats {
			s.put(kept(family+".png"), s.read(family+".png"))
		}
		got, err := photo.Read(family + ".png")
		enginetest.Must(t, err)
		want, err := photo.Read(kept(family + ".png"))
		enginetest.Must(t, err)
		for i, level := range want.Pix {
			if off := int(got.Pix[i]) - int(level); max(off, -off) > 1 {
				t.Fatalf("%s: byte %d is %d, and was %d", family, i, got.Pix[i], level)
			}
		}
	}
}

func (s shell) newModel(family, base string) []byte {
	if family != turbo.Family {
		s.run(tinyRun + tinySettings + " --overwrite --set model=" + family)
		return s.read("run/model.safetensors")
	}
	enginetest.Must(s, seeded.WriteModel("based", base, turbo.Tuning{UNetRank: 1, VAERank: 1}, 2))
	m, err := model.Open("based")
	enginetest.Must(s, err)
	m.Info.Base = ""
	enginetest.Must(s, m.Save("portable"))
	return s.read("portable")
}

func TestFormatsOfCheckpointsStillResume(t *testing.T) {
	const checkpoint = "run/checkpoints/step-0000002.safetensors"
	s, kept := newFormatsShell(t)
	if *writeFormats {
		s.run(tinyRun + tinySettings)
		s.put(kept("checkpoint.safetensors"), s.read(checkpoint))
		s.put(kept("log.jsonl"), s.read("run/log.jsonl"))
		enginetest.Must(t, os.RemoveAll("run"))
	}
	s.put(checkpoint, s.read(kept("checkpoint.safetensors")))
	s.put("run/log.jsonl", s.read(kept("log.jsonl")))
	s.run(tinyRun + tinySettings + " --resume --set max_train_steps=3")
	if added, resumed := strings.CutPrefix(string(s.read("run/log.jsonl")), string(s.read(kept("log.jsonl")))); !resumed || strings.Count(added, "\n") != 1 {
		t.Errorf("the run did not go on from step 2; its log gained %s", added)
	}
	s.run("translate day -m run")
}

func TestFormatsOfDatabasesStillListTheirJobs(t *testing.T) {
	s, kept := newFormatsShell(t)
	if *writeFormats {
		writeDatabase(t, kept("data"))
	}
	enginetest.Must(t, os.CopyFS("data", os.DirFS(kept("data"))))
	database, err := store.Open(t.Context(), "data", "", slog.Default())
	enginetest.Must(t, err)
	defer database.Close()
	jobs, err := database.Jobs(s.Context(), store.JobFilter{}, store.Page{Limit: 10})
	if err != nil || len(jobs) != 2 || jobs[0].Status != store.Queued || jobs[1].Status != store.Succeeded ||
		jobs[1].Name != "first" || jobs[1].Step != 2 || jobs[1].Config["max_train_steps"] != "2" {
		t.Fatalf("the jobs are %+v (%v)", jobs, err)
	}
	if dataset, err := database.Dataset(t.Context(), jobs[0].Dataset); err != nil || dataset.Name != "streets" {
		t.Errorf("their data set is %+v (%v)", dataset, err)
	}
}

func writeDatabase(t *testing.T, dir string) {
	database, err := store.Open(t.Context(), ".", "", slog.Default())
	enginetest.Must(t, err)
	dataset, err := database.AddDataset(t.Context(), store.Dataset{ID: "datasets", Name: "streets"})
	enginetest.Must(t, err)
	for id, name := range []string{"first", "second"} {
		_, err = database.AddJob(t.Context(), store.Job{
			ID: "jobjobj" + string(rune('a'+id)), Kind: store.Train, Name: name, Dataset: dataset.ID,
			Plan: store.Plan{Config: map[string]string{"max_train_steps": "2"}},
		})
		enginetest.Must(t, err)
	}
	_, err = database.ChangeJob(t.Context(), "jobjobja", func(job *store.Job, _ store.Time) error {
		job.Status, job.Step = store.Succeeded, 2
		return nil
	})
	enginetest.Must(t, err)
	enginetest.Must(t, database.Close())
	enginetest.Must(t, os.RemoveAll(dir))
	markers, _ := filepath.Glob(".database-*")
	for _, name := range append(markers, "frost.db") {
		s := shell{T: t}
		s.put(filepath.Join(dir, name), s.read(name))
	}
}
