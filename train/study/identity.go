package study

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"frost/model"
	"frost/photo"
)

const runsDir = "runs"

// digester hashes folders by their content, each once, so that data may move but not change.
type digester struct {
	ctx   context.Context
	known map[string]string
}

// digestOf hashes values as fmt prints them, which for maps is in the order of their keys.
func digestOf(values ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", values)))
}

// files hashes names and contents. A file that cannot be read counts as empty, as training skips it too.
func (d *digester) files(dir string, list func(dir string) ([]string, error)) string {
	if dir != "" && d.known[dir] == "" {
		names, _ := list(dir) // training reports a folder that cannot be listed
		hash := sha256.New()
		for i := 0; i < len(names) && d.ctx.Err() == nil; i++ {
			var length int64
			if file, err := os.Open(filepath.Join(dir, names[i])); err == nil {
				length, _ = io.Copy(hash, file)
				_ = file.Close()
			}
			_, _ = fmt.Fprintln(hash, filepath.ToSlash(names[i]), length)
		}
		d.known[dir] = fmt.Sprintf("%x", hash.Sum(nil))
	}
	return d.known[dir]
}

func (d *digester) pictures(dirA, dirB string) string {
	return d.files(dirA, photo.List) + d.files(dirB, photo.List)
}

func (d *digester) masks(dir string) string {
	return d.files(dir, func(dir string) (names []string, err error) {
		err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
			if path.Ext(name) == ".npz" {
				names = append(names, name)
			}
			return err
		})
		return names, err
	})
}

// model hashes the file that from_model names. A bundled model goes by its name.
func (d *digester) model(target string) string {
	named, _ := model.NamedPath(model.NamedDir(), target)
	for _, file := range []string{target, filepath.Join(target, model.FileName), named} {
		if target != "" && isFile(file) {
			return d.files(file, func(string) ([]string, error) { return []string{"."}, nil })
		}
	}
	return target
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// identify names each run's folder after a hash of its settings and data. A
// changed run gets a new folder, so nothing finished is ever replaced or mistaken.
func (s *Study) identify(ctx context.Context) (others int, err error) {
	entries, err := os.ReadDir(filepath.Join(s.Dir, runsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	d, used := &digester{ctx, map[string]string{}}, map[string]bool{}
	for _, t := range s.trials() {
		suffix := "-" + t.identify(d, s.Limit)[:10]
		name := fmt.Sprintf("%s-%s-seed%d%s", t.group.Name, slug(t.method.Name), t.Seed, suffix)
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), suffix) }); i >= 0 {
			name = entries[i].Name()
			used[name] = true
		}
		t.Folder, t.config.OutputDir = path.Join(runsDir, name), filepath.Join(s.Dir, runsDir, name)
		t.readStamp()
	}
	folders := slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() })
	return len(folders) - len(used), ctx.Err()
}

// identify sets what the run's masks and scores depend on, and returns what its weights depend on.
func (t *trial) identify(d *digester, limit int) string {
	c, layout, settings := t.config, t.group.layout, settingsOf(t.config)
	pictures := d.pictures(layout.TrainA, layout.TrainB)
	settings["from_model"] = d.model(c.FromModel)
	if c.Validation.Steps > 0 {
		settings["validation"] = d.pictures(layout.ValA, layout.ValB)
	}
	if c.UsesMasks() {
		settings["granular_mask_dir"] = d.masks(c.MaskDir)
		t.masking = digestOf(pictures, settings["granular_mask_dir"], fmt.Sprint(c.MaskParams()))
	}
	t.scoring = digestOf(d.pictures(layout.TestA, layout.TestB), c.EvalSize(), fmt.Sprint(limit))
	return digestOf(pictures, settings)
}
