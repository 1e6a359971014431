// Package hubtest keeps tests away from the network and from the user's caches.
package hubtest

import (
	"os"
	"testing"
)

// Isolate gives a test empty caches and no token, and forbids downloads.
func Isolate(t testing.TB) {
	for name, value := range environment(t.TempDir()) {
		t.Setenv(name, value)
	}
}

// Main is a TestMain that isolates a whole package's tests, parallel ones included.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "frost-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	for name, value := range environment(dir) {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func environment(dir string) map[string]string {
	return map[string]string{
		"FROST_HOME": dir + "/frost", "HF_HOME": dir + "/huggingface", "HF_HUB_OFFLINE": "1",
		"HF_HUB_CACHE": "", "HUGGINGFACE_HUB_CACHE": "", "HF_ENDPOINT": "", "HF_TOKEN": "", "HF_TOKEN_PATH": "",
	}
}
