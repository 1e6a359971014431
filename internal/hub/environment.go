package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultPatience = time.Minute
)

// Home is the folder of frost's own models, supplied weights and downloads.
func Home() string { return pathVariable("FROST_HOME", filepath.Join(userHome(), ".frost")) }

func userHome() string {
	home, _ := os.UserHomeDir() // without one, the working folder serves
	return home
}

// pathVariable expands ~ and $NAME, as huggingface_hub does.
func pathVariable(name, fallback string) string {
	value := os.ExpandEnv(os.Getenv(name))
	if value == "~" || strings.HasPrefix(filepath.ToSlash(value), "~/") {
		return filepath.Join(userHome(), value[1:])
	}
	return cmp.Or(value, fallback)
}

func huggingFaceHome() string {
	caches := pathVariable("XDG_CACHE_HOME", filepath.Join(userHome(), ".cache"))
	return pathVariable("HF_HOME", filepath.Join(caches, "huggingface"))
}

func cacheDir() string {
	return pathVariable("HF_HUB_CACHE", pathVariable("HUGGINGFACE_HUB_CACHE", filepath.Join(huggingFaceHome(), "hub")))
}

func endpoint() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/")
}

func offline() bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE")))
}

// token is HF_TOKEN, or else the one that a login with Hugging Face's tools stored.
func token() string {
	if value := strings.TrimSpace(os.Getenv("HF_TOKEN")); value != "" {
		return value
	}
	stored, _ := os.ReadFile(pathVariable("HF_TOKEN_PATH", filepath.Join(huggingFaceHome(), "token")))
	return strings.TrimSpace(string(stored))
}

// patience is how long a server may stay silent.
func patience() time.Duration {
	if seconds, err := strconv.ParseFloat(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	return defaultPatience
}
