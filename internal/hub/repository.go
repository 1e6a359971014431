package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"frost/internal/atomicfile"
)

const branch = "main"

// safeName is what a server's commit or entity tag must be, as both become file names.
var safeName = regexp.MustCompile(`^[0-9A-Za-z][\w-]*$`)

// repository is a model's name on the hub. Its folder in the cache holds
// blobs/ETAG, snapshots/COMMIT/PATH as links to the blobs, and refs/main.
type repository string

// entry is one of a repository's files as the hub describes it.
type entry struct {
	name, commit, etag string
	size               int64
}

func (r repository) folderName() string { return "models--" + strings.ReplaceAll(string(r), "/", "--") }

func (r repository) path(elements ...string) string {
	return filepath.Join(cacheDir(), r.folderName(), filepath.Join(elements...))
}

func (r repository) url(name string) string {
	return fmt.Sprintf("%s/%s/resolve/%s/%s", endpoint(), r, branch, name)
}

func (r repository) currentSnapshot() string {
	commit, _ := os.ReadFile(r.path("refs", branch)) // without one, no file is found
	return r.path("snapshots", strings.TrimSpace(string(commit)))
}

func (r repository) plan(ctx context.Context, source Source) (plan, error) {
	p := plan{source: source}
	var entries []entry
	for _, file := range source.Files {
		e, err := r.find(ctx, file)
		if err != nil {
			return plan{}, err
		}
		if entries = append(entries, e); e.commit != entries[0].commit {
			return plan{}, errors.New("the repository is being changed")
		}
		if !isFile(r.path("snapshots", e.commit, e.name)) {
			p.downloads = append(p.downloads, r.download(e))
		}
	}
	p.publish = func() error { return r.publish(entries) }
	return p, nil
}

// find describes the form of a file that is in the cache, or else the first that the hub has.
func (r repository) find(ctx context.Context, file File) (e entry, err error) {
	if cached := file.presentIn(r.currentSnapshot()); cached != "" {
		file = append(File{cached}, file...)
	}
	for _, name := range file {
		if e, err = r.describe(ctx, name); !errors.Is(err, statusError(http.StatusNotFound)) {
			break
		}
	}
	if status, ok := errors.AsType[statusError](err); ok && status.isRefusal() {
		return e, fmt.Errorf("%w (a gated or private model needs HF_TOKEN)", err)
	} else if status == http.StatusNotFound {
		return e, fmt.Errorf("%s: %w", file[0], err)
	}
	return e, err
}

func (r repository) describe(ctx context.Context, name string) (entry, error) {
	response, err := peek(ctx, http.MethodHead, r.url(name), stayOnHost)
	if err != nil {
		return entry{}, err
	}
	header := response.header
	etag := strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`)
	e := entry{name: name, commit: header.Get("X-Repo-Commit"), etag: etag, size: response.size}
	if size, err := strconv.ParseInt(header.Get("X-Linked-Size"), 10, 64); err == nil {
		e.size = size
	}
	if !safeName.MatchString(e.commit) || !safeName.MatchString(e.etag) {
		return entry{}, fmt.Errorf("%s does not answer as a Hugging Face hub does (check HF_ENDPOINT and any proxy)", withoutSecrets(endpoint()))
	}
	return e, nil
}

func (r repository) download(e entry) download {
	blob := r.path("blobs", e.etag)
	return download{
		name: e.name, url: r.url(e.name), size: e.size, check: checksumOfETag(e.etag),
		path: blob, partial: blob + ".incomplete", resumable: true,
		lock: filepath.Join(cacheDir(), ".locks", r.folderName(), e.etag+".lock"),
	}
}

// publish links a snapshot to its blobs, and only then names it as current.
func (r repository) publish(entries []entry) error {
	for _, e := range entries {
		if err := link(r.path("blobs", e.etag), r.path("snapshots", e.commit, e.name)); err != nil {
			return err
		}
	}
	return atomicfile.WriteBytes(r.path("refs", branch), []byte(entries[0].commit))
}

func link(blob, pointer string) error {
	if isFile(pointer) {
		return nil
	}
	relative, err := filepath.Rel(filepath.Dir(pointer), blob)
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(pointer), 0o777)); err != nil {
		return err
	}
	_ = os.Remove(pointer) // a link to a blob that is gone
	if os.Symlink(relative, pointer) == nil || isFile(pointer) {
		return nil
	}
	// Windows lets few users make links; there the snapshot holds the file itself.
	return os.Rename(blob, pointer)
}
