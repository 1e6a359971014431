package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/internal/atomicfile"
	"frost/internal/hub"
	"frost/internal/hub/hubtest"
	"frost/model"
	"frost/model/turbo"
	"frost/model/turbo/seeded"
)

// shell runs commands in an empty working folder, with empty caches and no way to the network.
type shell struct {
	*testing.T
	source string
}

func newShell(t *testing.T) shell {
	source, err := filepath.Abs("../..")
	enginetest.Must(t, err)
	hubtest.Isolate(t)
	t.Chdir(t.TempDir())
	return shell{t, source}
}

func (s shell) try(line string) (string, error) {
	var out bytes.Buffer
	root := newRootCommand()
	root.SetOut(&out)
	root.SetErr(io.Discard)
	root.SetArgs(strings.Fields(line))
	err := root.ExecuteContext(s.Context())
	return out.String(), err
}

// run wants success, and each word in the output.
func (s shell) run(line string, words ...string) string {
	s.Helper()
	out, err := s.try(line)
	enginetest.Must(s, err)
	for _, word := range words {
		if !strings.Contains(out, word) {
			s.Errorf("%s printed no %q in:\n%s", line, word, out)
		}
	}
	return out
}

func (s shell) refuse(line, word string) {
	s.Helper()
	if _, err := s.try(line); err == nil || !strings.Contains(err.Error(), word) {
		s.Errorf("%s gave %v, want an error with %q", line, err, word)
	}
}

func (s shell) put(path string, content []byte) {
	enginetest.Must(s, atomicfile.WriteBytes(path, content))
}

func (s shell) read(path string) []byte {
	s.Helper()
	data, err := os.ReadFile(path)
	enginetest.Must(s, err)
	return data
}

func (s shell) fixture(path string) []byte { return s.read(filepath.Join(s.source, path)) }

// serve offers the working folder on loopback, and lets downloads through. Every pull must then name it with --from.
func (s shell) serve() string {
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	s.Cleanup(server.Close)
	s.Setenv("HF_HUB_OFFLINE", "")
	s.Setenv("HF_ENDPOINT", server.URL)
	return server.URL
}

func TestModelsImportMakesANamedModel(t *testing.T) {
	s := newShell(t)
	s.put("latest_net_G.pth", s.fixture("model/cyclegan/testdata/resnet.pth"))
	s.put("in.png", s.fixture("masks/testdata/before.png"))
	s.run("models import latest_net_G.pth --name stripes --domain-a horse --domain-b zebra --scale 32", "horse → zebra", "32 pixels")
	s.run("translate in.png -m stripes -o named.png")
	s.run("translate in.png -m latest_net_G.pth --size 32 -o direct.png")
	if !bytes.Equal(s.read("named.png"), s.read("direct.png")) {
		t.Error("the named model translates differently from its source")
	}
	s.put(filepath.Join(model.NamedDir(), "broken.safetensors"), []byte("rubbish"))
	s.run("models list", "stripes", "day_to_night", "sd-turbo", "BSD-2-Clause")
	s.run("models export stripes")
	s.run("models info stripes.safetensors", "horse → zebra")

	s.refuse("models export stripes", "--overwrite")
	s.refuse("models import latest_net_G.pth --name stripes", "already a model")
	s.refuse("models import latest_net_G.pth --name "+model.BundledNames()[0]+" --overwrite", "built into frost")
	s.refuse("models import latest_net_G.pth --name ../up", "cannot be a model's name")
	s.refuse("models import latest_net_G.pth --prompt-b zebra", "takes no prompts")
	s.refuse("models import latest_net_G.pth --direction b2a", "one-way")
	s.run("models remove stripes")
	s.refuse("translate in.png -m stripes -o gone.png", "frost models pull")
}

func TestModelsPullStoresAPublishedModelOnce(t *testing.T) {
	s := newShell(t)
	s.refuse("models pull style_monet", "HF_HUB_OFFLINE")
	s.refuse("models pull style_mone", "frost models list")
	s.run("models info style_monet", "photo → Monet", "BSD-2-Clause")
	generator, url := s.fixture("model/cyclegan/testdata/resnet.pth"), s.serve()
	s.put("g.pth", generator[:len(generator)/2])
	if _, err := s.try("models pull style_monet --from " + url + "/g.pth"); err == nil {
		t.Error("pulled half a file")
	}
	s.put("g.pth", generator)
	s.run("models pull style_monet --from "+url+"/g.pth", "licence: BSD-2-Clause")
	s.run("models import "+url+"/g.pth?download=1", "A → B")
	if left, _ := os.ReadDir(filepath.Join(hub.Home(), "downloads")); len(left) > 0 {
		t.Errorf("left the downloads %v", left)
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	s.run("models pull style_monet")
	s.run("models info style_monet", "photo → Monet", "licence", "cyclegan")
	if out := s.run("models import g.pth --name style_monet --overwrite"); strings.Contains(out, "licence") {
		t.Errorf("the user's own model has the published one's licence:\n%s", out)
	}
	s.refuse("models pull style_monet", "already a model")
}

func TestModelsPullSuppliesNetworksAndTurboModels(t *testing.T) {
	s := newShell(t)
	packed, err := gzip.NewReader(bytes.NewReader(s.fixture("model/turbo/testdata/checkpoint.pkl.gz")))
	enginetest.Must(t, err)
	checkpoint, err := io.ReadAll(packed)
	enginetest.Must(t, err)
	s.put("model_2000.pkl", checkpoint)
	t.Setenv(turbo.BaseVariable, "")

	s.refuse("models pull night_to_day --from model_2000.pkl", "sd-turbo")
	s.refuse("models pull lpips --from model_2000.pkl", "not the published file")
	s.run("models pull sd-turbo --from "+seeded.Folder(t), hub.SDTurbo.SuppliedDir()+" ", "Stability AI")
	s.run("models pull night_to_day --from model_2000.pkl")
	var info model.Info
	enginetest.Must(t, json.Unmarshal([]byte(s.run("models info night_to_day --json")), &info))
	if !slices.Equal(info.Directions, []model.Direction{model.B2A}) || info.Prompts[model.B2A] != "driving in the day" || info.DomainB != "night" {
		t.Errorf("got %+v", info)
	}
	s.put("in.png", s.fixture("masks/testdata/before.png"))
	s.run("translate in.png -m night_to_day --direction b2a --size 16 -o out.png")

	s.refuse("models import model_2000.pkl --prompt-b zebra", "--prompt-a")
	s.run("models import model_2000.pkl --prompt-a horse --prompt-b zebra", `prompt a2b  "zebra"`, `prompt b2a  "horse"`)
}
