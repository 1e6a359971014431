package tokenizer

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func FuzzEncode(f *testing.F) {
	ids := map[string]int{Start: 0, End: 1}
	for _, symbol := range Symbols {
		ids[symbol], ids[symbol+EndOfWord] = len(ids), len(ids)+1
	}
	vocabulary, _ := json.Marshal(ids)
	dir := f.TempDir()
	write := func(t testing.TB, name, content string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	vocabularyPath := write(f, "vocabulary", string(vocabulary))
	f.Add("A horse's 12 Ünï <|ENDOFTEXT|>!\xff", "#version: 0.2\no r\r\nh or\n", `{"pad_token": "!"}`)
	f.Add("<|startoftext|><|StartOfText|> aaaa İ", "a a\naa aa</w>", `{"pad_token": {"content": "<|endoftext|>"}}`)
	f.Fuzz(func(t *testing.T, prompt, merges, specials string) {
		const length = 16
		words, err := Open(vocabularyPath, write(t, "merges", merges), write(t, "specials", specials))
		if err != nil || len(prompt) > 2000 {
			return
		}
		got := words.Encode(prompt, length)
		if len(got) != length || got[0] != ids[Start] || !slices.Contains(got, ids[End]) || slices.Min(got) < 0 || slices.Max(got) > 2*len(Symbols)+2 {
			t.Errorf("%q gives %v", prompt, got)
		}
	})
}
