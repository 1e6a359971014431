package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestFetchWritesHuggingFacesLayoutAndThenNeedsNoNetwork(t *testing.T) {
	m, ctx := newMock(t)
	files := mustFetch(ctx, t, tiny, weights)
	root := filepath.Join(os.Getenv("HF_HOME"), "hub", "models--owner--tiny")
	if want := filepath.Join(root, "snapshots", commit, "config.json"); files.Path("config.json") != want {
		t.Errorf("the config is at %s, want %s", files.Path("config.json"), want)
	}
	if target, _ := os.Readlink(files.Weights()); target != fmt.Sprintf("../../blobs/%x", sha256.Sum256(weights)) {
		t.Errorf("the weights link to %q", target)
	}
	if ref, _ := os.ReadFile(filepath.Join(root, "refs", "main")); string(ref) != commit {
		t.Errorf("refs/main holds %q", ref)
	}
	if want := []string{"downloading tiny, 200.0 kB (licence: MIT)"}; !slices.Equal(m.said, want) || m.done != int64(len(weights)) {
		t.Errorf("said %q and counted %d bytes", m.said, m.done)
	}
	before := m.count("")
	mustFetch(ctx, t, tiny, weights)
	if m.count("") != before || len(m.said) != 1 {
		t.Errorf("a cached source made requests or spoke: %q, %q", m.requests[before:], m.said)
	}
}

func TestFilesOnDiskServeOffline(t *testing.T) {
	_, ctx := newMock(t)
	t.Setenv("HF_HUB_OFFLINE", "true")
	if err := failure(ctx, t, tiny, "HF_HUB_OFFLINE", "models pull "+tiny.Name, "--from"); !errors.Is(err, ErrUnavailable) {
		t.Errorf("%v is not ErrUnavailable", err)
	}
	cache, folder := t.TempDir(), t.TempDir()
	t.Setenv("HF_HUB_CACHE", cache)
	put(t, cache, "models--owner--tiny/refs/main", commit)
	for _, dir := range []string{filepath.Join(cache, "models--owner--tiny/snapshots", commit), tiny.SuppliedDir()} {
		put(t, dir, "config.json", "{}")
		put(t, dir, "pytorch_model.bin", dir)
		mustFetch(ctx, t, tiny, []byte(dir))
	}
	mustFail(ctx, t, tiny.At("owner/other"), "owner/other")
	mustFail(ctx, t, tiny.At(folder), "has no config.json")
	mustFail(ctx, t, tiny.At(folder+"/absent"), "check the spelling")
	put(t, folder, "model.safetensors", "mine")
	mustFetch(ctx, t, tiny.Only("model").At(folder), []byte("mine"))
	mustFetch(ctx, t, tiny.Only("model").At(folder+"/model.safetensors"), []byte("mine"))
}

func TestTheTokenGoesToTheHubAlone(t *testing.T) {
	for _, stored := range []bool{false, true} {
		m, ctx := newMock(t)
		if stored {
			put(t, os.Getenv("HF_HOME"), "token", "secret\n")
		} else {
			t.Setenv("HF_TOKEN", "secret")
		}
		mustFetch(ctx, t, tiny, weights)
		mustFetch(ctx, t, FromURL("plain", m.storage.URL+"/model.safetensors"), weights)
		for _, request := range m.requests {
			if strings.HasPrefix(request, "hub") != strings.HasSuffix(request, "Bearer secret") {
				t.Errorf("made the request %q", request)
			}
		}
	}
}

func TestABrokenDownloadResumes(t *testing.T) {
	for _, plain := range []bool{false, true} {
		m, ctx := newMock(t)
		source := tiny
		if plain {
			source = FromURL("plain", m.storage.URL+"/model.safetensors")
		}
		m.intercept = breakOff
		mustFail(ctx, t, source, "503")
		m.intercept = nil
		if plans, err := planAll(ctx, []Source{source}); err != nil || plans[0].missingBytes() != 150_000 {
			t.Errorf("want 150000 bytes missing: %v", err)
		}
		before := m.count("storage GET bytes=50000-")
		mustFetch(ctx, t, source, weights)
		if m.count("storage GET bytes=50000-") != before+1 {
			t.Errorf("did not resume: %q", m.requests)
		}
	}
}

func TestAPartThatCannotBeUsedIsReplaced(t *testing.T) {
	t.Run("damaged", func(t *testing.T) {
		_, ctx := newMock(t)
		put(t, repository(tiny.Location).path("blobs"), fmt.Sprintf("%x.incomplete", sha256.Sum256(weights)), "rubbish")
		mustFetch(ctx, t, tiny, weights)
	})
	t.Run("server without ranges", func(t *testing.T) {
		m, ctx := newMock(t)
		m.intercept = breakOff
		mustFail(ctx, t, tiny, "503")
		m.intercept = func(_ http.ResponseWriter, r *http.Request) bool { r.Header.Del("Range"); return false }
		mustFetch(ctx, t, tiny, weights)
	})
	t.Run("of an older version", func(t *testing.T) {
		m, ctx := newMock(t)
		source := FromURL("plain", m.storage.URL+"/model.safetensors")
		m.intercept = breakOff
		mustFail(ctx, t, source, "503")
		m.intercept, m.files["model.safetensors"] = nil, bytes.Repeat([]byte("x"), len(weights))
		mustFetch(ctx, t, source, m.files["model.safetensors"])
	})
}

func TestWrongContentIsRefused(t *testing.T) {
	m, ctx := newMock(t)
	pinned := FromURL("plain", m.storage.URL+"/model.safetensors")
	pinned.SHA256 = "0000"
	mustFail(ctx, t, pinned, "checksum begins")
	pinned.SHA256 = fmt.Sprintf("%x", sha256.Sum256(weights))[:8]
	mustFetch(ctx, t, pinned, weights)

	serve := func(data []byte) {
		m.intercept = func(w http.ResponseWriter, _ *http.Request) bool { _, _ = w.Write(data); return true }
	}
	serve(bytes.Repeat([]byte("x"), len(weights)))
	mustFail(ctx, t, tiny, "model.safetensors", "checksum begins")
	serve(append(slices.Clone(weights), 'x'))
	mustFail(ctx, t, tiny, "not the 200000 bytes")
	serve([]byte("<html>Sign in</html>"))
	err := failure(ctx, t, pinned.At(m.storage.URL+"/other?key=secret"), "web page")
	if strings.Contains(err.Error(), "secret") {
		t.Errorf("%v shows the URL's query", err)
	}
}

func TestNothingIsDownloadedUntilAllIsFound(t *testing.T) {
	m, ctx := newMock(t)
	_, err := FetchAll(ctx, tiny, tiny.At("owner/gated"))
	if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "HF_TOKEN") || m.count("hub GET") > 0 {
		t.Errorf("got %v after %q", err, m.requests)
	}
	delete(m.files, "model.safetensors")
	mustFail(ctx, t, tiny, "model.safetensors", "404")
	m.files["pytorch_model.bin"] = weights
	if _, err := FetchAll(ctx, tiny, FromURL("plain", m.storage.URL+"/pytorch_model.bin")); err != nil || !strings.HasPrefix(m.said[0], "downloading 400.0 kB: tiny") {
		t.Errorf("said %q: %v", m.said, err)
	}
	t.Setenv("HF_ENDPOINT", m.storage.URL)
	mustFail(ctx, t, tiny.At("owner/other"), "HF_ENDPOINT")
}

func TestAnInterruptionOrSilenceEndsTheWait(t *testing.T) {
	m, ctx := newMock(t)
	stoppable, stop := context.WithCancel(ctx)
	m.intercept = func(_ http.ResponseWriter, r *http.Request) bool { stop(); <-r.Context().Done(); return true }
	if err := failure(stoppable, t, tiny, "stopped"); !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) {
		t.Errorf("an interruption gave %v", err)
	}
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.02")
	mustFail(ctx, t, tiny, "stopped answering")
}

func TestTwoFetchesAtOnceDownloadOnce(t *testing.T) {
	m, ctx := newMock(t)
	var group errgroup.Group
	for range 2 {
		group.Go(func() error { _, err := Fetch(ctx, tiny); return err })
	}
	if err := group.Wait(); err != nil || m.count("storage GET") != 1 {
		t.Errorf("%v after %q", err, m.requests)
	}
}
