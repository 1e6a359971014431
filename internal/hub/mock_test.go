package hub

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"frost/internal/hub/hubtest"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

var (
	tiny    = Source{Name: "tiny", Purpose: "tests", Licence: "MIT", Location: "owner/tiny", Files: transformersFiles}
	weights = bytes.Repeat([]byte("0123456789"), 20_000)
)

// mock is a hub that serves small files itself and redirects large ones to a second host, as the real one does.
type mock struct {
	hub, storage *httptest.Server
	files        map[string][]byte
	// intercept may answer a request to the storage host in its place.
	intercept func(w http.ResponseWriter, r *http.Request) bool

	mutex    sync.Mutex
	requests []string
	said     []string
	done     int64
}

func newMock(t *testing.T) (*mock, context.Context) {
	hubtest.Isolate(t)
	firstPause = time.Millisecond
	m := &mock{files: map[string][]byte{"config.json": []byte("{}"), "model.safetensors": weights}}
	m.hub, m.storage = httptest.NewServer(http.HandlerFunc(m.resolve)), httptest.NewServer(http.HandlerFunc(m.store))
	t.Cleanup(m.hub.Close)
	t.Cleanup(m.storage.Close)
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_ENDPOINT", m.hub.URL+"/")
	return m, WithProgress(t.Context(), m)
}

func (m *mock) resolve(w http.ResponseWriter, r *http.Request) {
	m.record("hub", r)
	name := strings.TrimPrefix(r.URL.Path, "/owner/tiny/resolve/main/")
	data, ok := m.files[name]
	w.Header().Set("X-Repo-Commit", commit)
	switch {
	case strings.HasPrefix(name, "/owner/gated/"):
		w.WriteHeader(http.StatusForbidden)
	case !ok:
		http.NotFound(w, r)
	case len(data) < 100:
		w.Header().Set("Etag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data))))
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	default:
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		w.Header().Set("X-Linked-Size", fmt.Sprint(len(data)))
		http.Redirect(w, r, m.storage.URL+"/"+name, http.StatusFound)
	}
}

func (m *mock) store(w http.ResponseWriter, r *http.Request) {
	m.record("storage", r)
	data := m.files[r.URL.Path[1:]]
	w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(data)))
	if m.intercept == nil || !m.intercept(w, r) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func (m *mock) record(host string, r *http.Request) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.requests = append(m.requests, strings.Join(strings.Fields(host+" "+r.Method+" "+r.Header.Get("Range")+" "+r.Header.Get("Authorization")), " "))
}

func (m *mock) count(prefix string) (n int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, request := range m.requests {
		if strings.HasPrefix(request, prefix) {
			n++
		}
	}
	return n
}

func (m *mock) Say(message string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.said = append(m.said, message)
}

func (m *mock) Transferred(_ string, done, _ int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done = done
}

func (m *mock) Done() {}

// breakOff sends the beginning of a whole file and drops the connection, and refuses to resume.
func breakOff(w http.ResponseWriter, r *http.Request) bool {
	if r.Header.Get("Range") != "" {
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	_, _ = w.Write(weights[:50_000])
	return true
}

func mustFetch(ctx context.Context, t *testing.T, source Source, want []byte) Files {
	t.Helper()
	files, err := Fetch(ctx, source)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(files.Weights()); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s holds %d bytes that are not the %d expected: %v", files.Weights(), len(got), len(want), err)
	}
	return files
}

func mustFail(ctx context.Context, t *testing.T, source Source, words ...string) {
	t.Helper()
	_ = failure(ctx, t, source, words...)
}

func failure(ctx context.Context, t *testing.T, source Source, words ...string) error {
	t.Helper()
	_, err := Fetch(ctx, source)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
	if _, err := Cached(source); err == nil {
		t.Fatal("a failed download counts as cached")
	}
	return err
}

func put(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
