package turbo_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"frost/engine/enginetest"
	"frost/model/turbo/seeded"
	"frost/model/turbo/tokenizer"
)

// make turbo-check sets FROST_TEST_TOKENIZER to a folder with CLIP's real vocabulary and its tokens.jsonl.
func TestTokenIdsMatchTransformers(t *testing.T) {
	given := os.Getenv("FROST_TEST_TOKENIZER")
	dir := cmp.Or(given, filepath.Join(seeded.Folder(t), "tokenizer"))
	words, err := tokenizer.Open(dir+"/vocab.json", dir+"/merges.txt", dir+"/special_tokens_map.json")
	enginetest.Must(t, err)
	file, err := os.Open(cmp.Or(given, "testdata") + "/tokens.jsonl")
	enginetest.Must(t, err)
	defer func() { enginetest.Must(t, file.Close()) }()
	for decoder, more := json.NewDecoder(file), true; more; more = decoder.More() {
		var want struct {
			Prompt string
			IDs    []int
		}
		enginetest.Must(t, decoder.Decode(&want))
		if got := words.Encode(want.Prompt, 77); !slices.Equal(got, want.IDs) {
			t.Errorf("%+q:\n got %v\nwant %v", want.Prompt, got, want.IDs)
		}
	}
}

func TestAPromptIsEncodedOnceForEachTextEncoder(t *testing.T) {
	dir := seeded.Folder(t)
	wantZebra := func() {
		t.Helper()
		text, err := openBase(t, dir).Encode(t.Context(), seeded.PromptB)
		enginetest.Must(t, err)
		enginetest.WantClose(t, "text", text.Data, activation(t, "text").Data, 1e-5)
	}
	wantZebra()
	entries, err := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "frost", "prompts", "*"))
	enginetest.Must(t, err)
	for _, entry := range entries {
		enginetest.Must(t, os.WriteFile(entry, []byte("damaged"), 0o600))
	}
	wantZebra()

	// An encoder of zeros, with the old size and time, shows whether it is read.
	encoder := filepath.Join(dir, "text_encoder", "model.safetensors")
	info, err := os.Stat(encoder)
	enginetest.Must(t, err)
	enginetest.Must(t, os.WriteFile(encoder, make([]byte, info.Size()), 0o600))
	enginetest.Must(t, os.Chtimes(encoder, time.Time{}, info.ModTime()))
	wantZebra()
	_, err = openBase(t, dir).Encode(t.Context(), seeded.PromptA)
	wantError(t, err, encoder)
	enginetest.Must(t, os.Chtimes(encoder, time.Time{}, info.ModTime().Add(time.Hour)))
	_, err = openBase(t, dir).Encode(t.Context(), seeded.PromptB)
	wantError(t, err, encoder)
}
