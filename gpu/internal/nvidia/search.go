//go:build gpu

package nvidia

import (
	"os"
	"path/filepath"
	"slices"
)

// libraryPathVariable names the setting that lists the only folders to look in.
const libraryPathVariable = "FROST_CUDA_LIBS"

// candidates lists what to try opening for a library's file name, best first.
// The bare name leaves the search to the system's loader.
func candidates(name string) []string {
	if folders := os.Getenv(libraryPathVariable); folders != "" {
		return filesIn(filepath.SplitList(folders), name)
	}
	return append([]string{name}, filesIn(usualFolders(), name)...)
}

// candidatesBeside puts first the files that were installed with cuDNN, which
// are the ones it would open for itself.
func candidatesBeside(cudnn, name string) []string {
	folders := []string{filepath.Dir(cudnn)}
	if wheels := filepath.Join(folders[0], "../.."); filepath.Base(wheels) == "nvidia" {
		folders = append(folders, filepath.Join(wheels, "*/lib"))
	}
	return append(filesIn(folders, name), candidates(name)...)
}

// filesIn returns the files of that name in the folders, which may be patterns.
func filesIn(folders []string, name string) []string {
	var files []string
	for _, folder := range folders {
		matches, _ := filepath.Glob(filepath.Join(folder, name)) // a malformed pattern matches nothing
		for _, match := range matches {
			if !slices.Contains(files, match) {
				files = append(files, match)
			}
		}
	}
	return files
}

// usualFolders returns where toolkits, conda and pip put libraries: under the
// prefixes that the environment names, that are on PATH, and that are customary.
func usualFolders() []string {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		prefixes = append(prefixes, filepath.Dir(filepath.Clean(folder)))
	}
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	var folders []string
	for _, prefix := range append(prefixes, "/usr/local/cuda*", "/opt/cuda", "/opt/conda", "/usr/local", "/usr") {
		// A relative prefix would load code from wherever frost happens to be run.
		if !filepath.IsAbs(prefix) {
			continue
		}
		for _, folder := range []string{"lib/python3*/*-packages/nvidia/*/lib", "lib", "lib64"} {
			folders = append(folders, filepath.Join(prefix, folder))
		}
	}
	return folders
}
