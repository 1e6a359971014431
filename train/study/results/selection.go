package results

import (
	"bytes"
	"crypto/sha256"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const selectionSize = 6

// Selection is the test pictures that a report shows, under FROST's keys.
type Selection struct {
	Split   string   `json:"split"`
	Method  string   `json:"method"`
	Total   int      `json:"n_total"`
	Stems   []string `json:"stems"`
	Files   []string `json:"files"`
	Indices []int    `json:"index_in_sorted_test_list"`
}

// Select picks pictures by a hash of their names, so that nobody can pick the good ones.
func Select(split string, files []string) Selection {
	digest := func(name string) []byte {
		sum := sha256.Sum256([]byte("42:" + filepath.ToSlash(name)))
		return sum[:]
	}
	sorted := slices.Sorted(slices.Values(files))
	ranked := slices.SortedFunc(slices.Values(files), func(a, b string) int { return bytes.Compare(digest(a), digest(b)) })
	s := Selection{Split: split, Method: `the first 6 by the SHA-256 of "42:<file name>"`, Total: len(files)}
	for _, name := range ranked[:min(selectionSize, len(ranked))] {
		s.Files = append(s.Files, name)
		s.Stems = append(s.Stems, strings.TrimSuffix(name, path.Ext(name)))
		s.Indices = append(s.Indices, slices.Index(sorted, name))
	}
	return s
}
