// Package tokenizer is CLIP's byte-pair encoding, as the transformers library applies it.
package tokenizer

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// The tokens around a prompt, and the mark on a word's last symbol.
const (
	Start     = "<|startoftext|>"
	End       = "<|endoftext|>"
	EndOfWord = "</w>"
)

// Go's \s is ASCII alone.
var wordPattern = regexp.MustCompile(`<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|\pL+|\pN|[^\t-\r\x{85}\pZ\pL\pN]+`)

// Symbols has a visible character for each byte, which is how the vocabulary spells it.
var Symbols = func() (symbols [256]string) {
	spare := rune(len(symbols))
	for b := range spare {
		if b > ' ' && b <= '~' || b > 0xa0 && b != 0xad {
			symbols[b] = string(b)
			continue
		}
		symbols[b] = string(spare)
		spare++
	}
	return symbols
}()

// Tokenizer turns prompts into the text encoder's ids.
type Tokenizer struct {
	ids   map[string]int
	ranks map[string]int // of "left right", which merge in this order
	pad   string
	// specials finds the tokens that stand for themselves anywhere in a prompt.
	specials *regexp.Regexp
}

// Open reads vocab.json, merges.txt and special_tokens_map.json.
func Open(vocabulary, merges, specials string) (*Tokenizer, error) {
	t := &Tokenizer{ranks: map[string]int{}}
	if err := readJSON(vocabulary, &t.ids); err != nil {
		return nil, err
	}
	if err := t.readMerges(merges); err != nil {
		return nil, err
	}
	if err := t.readPad(specials); err != nil {
		return nil, err
	}
	var patterns []string
	for _, token := range []string{Start, End, t.pad} {
		if _, known := t.ids[token]; !known {
			return nil, fmt.Errorf("%s lacks the token %q; give the files of a CLIP tokenizer", vocabulary, token)
		}
		patterns = append(patterns, regexp.QuoteMeta(token))
	}
	t.specials = regexp.MustCompile(strings.Join(patterns, "|"))
	return t, nil
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged (%w); download or copy it again", path, err)
	}
	return nil
}

func (t *Tokenizer) readMerges(path string) error {
	data, err := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		t.ranks[strings.TrimRight(line, "\r\n")] = len(t.ranks)
	}
	return err
}

// readPad finds the padding token, which is given as a string or as an object.
func (t *Tokenizer) readPad(path string) error {
	var specials struct {
		Pad any `json:"pad_token"`
	}
	err := readJSON(path, &specials)
	if object, ok := specials.Pad.(map[string]any); ok {
		specials.Pad = object["content"]
	}
	if t.pad, _ = specials.Pad.(string); t.pad == "" {
		t.pad = End
	}
	return err
}

// Encode returns exactly length ids: Start, as much of the prompt as fits, End, and padding.
func (t *Tokenizer) Encode(prompt string, length int) []int {
	ids, done := []int{t.ids[Start]}, 0
	for _, found := range t.specials.FindAllStringIndex(prompt, -1) {
		ids = append(t.appendText(ids, prompt[done:found[0]]), t.ids[prompt[found[0]:found[1]]])
		done = found[1]
	}
	ids = t.appendText(ids, prompt[done:])
	ids = append(ids[:min(len(ids), length-1)], t.ids[End])
	return append(ids, slices.Repeat([]int{t.ids[t.pad]}, length-len(ids))...)
}

func (t *Tokenizer) appendText(ids []int, text string) []int {
	text = cases.Lower(language.Und, cases.HandleFinalSigma(false)).String(norm.NFC.String(text))
	for _, word := range wordPattern.FindAllString(text, -1) {
		if word == Start || word == End { // in capitals at first, and so ordinary text
			ids = t.appendText(t.appendText(ids, word[:2]), word[2:])
			continue
		}
		for _, piece := range t.pieces(word) {
			id, known := t.ids[piece]
			if !known {
				id = t.ids[End]
			}
			ids = append(ids, id)
		}
	}
	return ids
}

// pieces starts from a word's bytes, and joins the best pair of neighbours while there is one.
func (t *Tokenizer) pieces(word string) []string {
	pieces := make([]string, len(word))
	for i := range pieces {
		pieces[i] = Symbols[word[i]]
	}
	pieces[len(word)-1] += EndOfWord
	for {
		best, bestRank := -1, 0
		for i := range len(pieces) - 1 {
			if rank, ok := t.ranks[pieces[i]+" "+pieces[i+1]]; ok && (best < 0 || rank < bestRank) {
				best, bestRank = i, rank
			}
		}
		if best < 0 {
			return pieces
		}
		pieces = slices.Replace(pieces, best, best+2, pieces[best]+pieces[best+1])
	}
}
