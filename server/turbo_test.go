package server

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"frost/engine/cpu"
	"frost/masks"
	"frost/model"
	"frost/model/turbo/seeded"
)

func onCPU(t *testing.T) func(*Config) {
	backend := must(cpu.New(cpu.Options{Threads: 1}))
	t.Cleanup(func() { must(0, backend.Close()) })
	return func(config *Config) { config.Backend = backend }
}

func TestPromptsAndSeedsReachATurboModel(t *testing.T) {
	m := must(model.Open(seeded.Folder(t)))
	server := start(t, onCPU(t), func(config *Config) { config.Models = []*model.Model{m} })
	server.call(t, "GET /api/v1/models", nil, nil).want(t, http.StatusOK, `"a2b":"a zebra"`)
	server.translatePhoto(t, "prompt="+strings.Repeat("a", 2001)).want(t, http.StatusBadRequest, "limit is 2000")
	page := server.dial(t)
	page.send(message(1, typePrepare, settingsText{}, imagePart()))
	page.receive(1, typeSource)
	mask := maskPart(must(masks.Analyze(testPhoto(), masks.DefaultParams())).Mask(masks.Fuzzy))
	for route, translate := range map[string]func(prompt, seed string) []byte{
		"translate": func(prompt, seed string) []byte {
			reply := server.translatePhoto(t, "prompt="+strings.ReplaceAll(prompt, " ", "+")+"&seed="+seed)
			reply.want(t, http.StatusOK, "")
			return reply.body
		},
		"preview": func(prompt, seed string) []byte {
			page.send(message(2, typeRender, settingsText{Prompt: prompt, Seed: seed}, mask))
			return partOf(page.receive(2, typeFrame), partPicture)
		},
	} {
		plain := translate("", "")
		if bytes.Equal(plain, translate("snow", "")) || bytes.Equal(plain, translate("", "3")) || !bytes.Equal(plain, translate(seeded.PromptB, "0")) {
			t.Errorf("%s does not follow the prompt and the seed", route)
		}
	}
}

func TestOneTurboModelStaysOpenAtATime(t *testing.T) {
	server, content := start(t), must(os.ReadFile(seeded.Model(t)))
	dir := server.catalog.library.Dir
	must(0, tinyModel("small", model.A2B).Save(filepath.Join(dir, "small.safetensors")))
	must(server.catalog.find("small"))
	for _, name := range []string{"first", "second"} {
		must(0, os.WriteFile(filepath.Join(dir, name+".safetensors"), content, 0o600))
		must(server.catalog.find(name))
	}
	if got := strings.Join(server.catalog.opened.Keys(), " "); got != "small second" {
		t.Errorf("the open models are %q", got)
	}
}
