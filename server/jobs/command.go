package jobs

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"frost/internal/atomicfile"
	"frost/server/store"
)

// splitFolders holds, for each value of split, how its folders' names begin.
var splitFolders = map[string][]string{"all": {"train", "test"}, "train": {"train"}, "test": {"test"}}

// command returns the arguments of frost that carry out a job in dir. A request's
// text reaches them only after the = of a known flag, or through a YAML file.
func (s *Service) command(job store.Job, dir string) ([]string, error) {
	dataset, input := s.datasetDir(job.Dataset), s.inputPath(job.ID)
	switch job.Kind {
	case store.Translate:
		args := []string{"translate", "--model=" + input, "--output=" + filepath.Join(dir, "translated")}
		return slices.Concat(args, flagsOf(job.Config), inputFolders(dataset, job.Config)), nil
	case store.Eval:
		return append([]string{"eval", input, "--dataset=" + dataset, "--output=" + filepath.Join(dir, "metrics.json")}, flagsOf(job.Config)...), nil
	}
	settings := filepath.Join(dir, settingsName)
	err := atomicfile.Write(settings, func(w io.Writer) error { return yaml.NewEncoder(w).Encode(job.Config) })
	args := []string{string(job.Kind), settings, "--set=dataset_folder=" + dataset}
	if job.Kind == store.Study {
		return append(args, studyFlags(job.Plan, dir)...), err
	}
	if job.Model != "" {
		args = append(args, "--from="+input)
	}
	mode := "--overwrite"
	if exists(filepath.Join(dir, logName)) {
		mode = "--resume"
	}
	return append(args, "--set=output_dir="+dir, mode), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func flagsOf(settings map[string]string) (flags []string) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if key != splitKey && settings[key] != "" {
			flags = append(flags, "--"+key+"="+settings[key])
		}
	}
	return flags
}

func inputFolders(dataset string, settings map[string]string) (folders []string) {
	side := "A"
	if strings.EqualFold(settings["direction"], "b2a") {
		side = "B"
	}
	for _, split := range splitFolders[cmp.Or(settings[splitKey], "all")] {
		if folder := filepath.Join(dataset, split+side); exists(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func studyFlags(plan store.Plan, dir string) []string {
	flags := append(flagsOf(plan.Eval), "--output="+filepath.Join(dir, "study"))
	if len(plan.Seeds) > 0 {
		flags = append(flags, "--seeds="+strings.Join(plan.Seeds, ","))
	}
	for _, key := range slices.Sorted(maps.Keys(plan.Sweep)) {
		flags = append(flags, "--sweep="+key+"="+strings.Join(plan.Sweep[key], ","))
	}
	return flags
}

// withoutPaths returns a function that shortens the server's paths in a job's
// words to names within the job's results or its data set.
func (s *Service) withoutPaths(job store.Job) func(string) string {
	own := regexp.QuoteMeta(s.jobDir(job.ID)) + `([/\\]attempt-\d+)?|` + regexp.QuoteMeta(s.datasetDir(job.Dataset))
	folders := regexp.MustCompile(`(` + own + `)[/\\]?`)
	return func(text string) string {
		return folders.ReplaceAllStringFunc(text, func(folder string) string {
			switch {
			case os.IsPathSeparator(folder[len(folder)-1]):
				return ""
			case folder == s.datasetDir(job.Dataset):
				return "the data set"
			}
			return "the job's folder"
		})
	}
}

// saveResult writes what a command printed into dir, and returns it without
// its long lists, which have an entry for every picture.
func saveResult(dir string, printed json.RawMessage, shorten func(string) string) (json.RawMessage, error) {
	const longestList = 32
	var result any
	if err := json.Unmarshal(printed, &result); err != nil {
		return nil, err
	}
	err := atomicfile.Write(filepath.Join(dir, resultName), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(rewrite(result, shorten, len(printed)))
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(rewrite(result, shorten, longestList))
}

// rewrite returns a JSON value with its strings changed, and without members that are lists of over longest entries.
func rewrite(value any, change func(string) string, longest int) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		list := make([]any, len(value))
		for i, entry := range value {
			list[i] = rewrite(entry, change, longest)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for key, member := range value {
			if list, _ := member.([]any); len(list) <= longest {
				object[key] = rewrite(member, change, longest)
			}
		}
		return object
	}
	return value
}
