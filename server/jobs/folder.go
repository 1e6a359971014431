package jobs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"frost/internal/atomicfile"
	"frost/model"
	"frost/server/store"
)

// A job's files are in the folder attempt-N, which each new attempt renames to
// its own number. A process that has been replaced knows only the old name, so
// nothing that it writes, whenever it wakes, can reach the run.
const attemptFormat = "attempt-%d"

const (
	settingsName = "job.yaml"
	resultName   = "result.json"
	logName      = "log.jsonl"
	maxSlugRunes = 40
)

func (s *Service) attemptDir(id string, attempt int) string {
	return filepath.Join(s.jobDir(id), fmt.Sprintf(attemptFormat, attempt))
}

func (s *Service) inputPath(id string) string {
	return filepath.Join(s.jobDir(id), "input.safetensors")
}

// attempts lists the numbers of a job's folders in rising order. The last is the
// run; any other is what a replaced process wrote.
func (s *Service) attempts(id string) ([]int, error) {
	entries, err := os.ReadDir(s.jobDir(id))
	var numbers []int
	for _, entry := range entries {
		var number int
		if _, err := fmt.Sscanf(entry.Name(), attemptFormat, &number); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	if err == nil && len(numbers) == 0 {
		err = &fs.PathError{Op: "open", Path: s.attemptDir(id, 0), Err: fs.ErrNotExist}
	}
	return numbers, err
}

// Folder is where a job's files are now. It need not exist.
func (s *Service) Folder(id string) string {
	numbers, _ := s.attempts(id) // the caller finds out when it opens a file
	return s.attemptDir(id, slices.Max(append(numbers, 0)))
}

// takeOver gives the run to an attempt, and returns its folder.
func (s *Service) takeOver(id string, attempt int) (string, error) {
	numbers, err := s.attempts(id)
	if err != nil {
		return "", err
	}
	last, dir := numbers[len(numbers)-1], s.attemptDir(id, attempt)
	if last >= attempt {
		return "", store.ErrLeaseLost
	}
	if err := os.Rename(s.attemptDir(id, last), dir); errors.Is(err, fs.ErrNotExist) {
		return s.takeOver(id, attempt) // a worker that had been paused got there first
	} else if err != nil {
		return "", err
	}
	for _, number := range numbers[:len(numbers)-1] {
		_ = os.RemoveAll(s.attemptDir(id, number)) // if it is still being written, the next attempt removes it
	}
	return dir, cutOffOpenFiles(dir)
}

// cutOffOpenFiles replaces the files that a paused process may have open: the
// locks that it holds, and the logs that it would go on writing.
func cutOffOpenFiles(dir string) error {
	return filepath.WalkDir(dir, func(file string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case filepath.Base(file) == ".lock":
			return os.Remove(file)
		case filepath.Ext(file) == ".jsonl":
			return atomicfile.Copy(file, file)
		}
		return nil
	})
}

// checkpointDigest changes whenever a job has saved something new. It is empty until then.
func (s *Service) checkpointDigest(id string) string {
	var names []string
	_ = fs.WalkDir(os.DirFS(s.Folder(id)), ".", func(name string, _ fs.DirEntry, _ error) error {
		if path.Ext(name) == ".safetensors" {
			names = append(names, name)
		}
		return nil
	})
	if names == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "\n"))))
}

// Results calls visit for each file of a job's folder that is worth downloading.
func Results(folder fs.FS, visit func(name string) error) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == "checkpoints" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || name == settingsName:
			return nil
		}
		return visit(name)
	})
}

// Slug is a job's name and id in a form that suits a file, a URL and a model's name.
func Slug(job store.Job) string {
	words := strings.FieldsFunc(job.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimPrefix(fmt.Sprintf("%.*s-%s", maxSlugRunes, strings.Join(words, "-"), job.ID), "-")
}

// ModelPath is where the newest model is of the job that a Slug, or its id alone, names.
func (s *Service) ModelPath(slug string) (path string, ok bool) {
	id := slug[strings.LastIndexByte(slug, '-')+1:]
	if !store.IsID(id) {
		return "", false
	}
	return filepath.Join(s.Folder(id), model.FileName), true
}
