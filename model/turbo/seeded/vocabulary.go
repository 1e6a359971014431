package seeded

import (
	"fmt"
	"slices"
	"strings"

	"frost/model/turbo/tokenizer"
)

// merges has pairs that compete and overlap, and one of bytes that are not ASCII.
var merges = []string{
	"o r", "h or", "s e</w>", "hor se</w>", "e b", "z e", "r a</w>", "z eb", "zeb ra</w>", "a a", "aa aa", "a a</w>",
	"' s</w>", "i n", "t h", "th e</w>", "Ã ©", "Ã ©</w>", ". .", ".. .</w>", "< |</w>", "| ></w>",
}

// tokenizerFiles lays a vocabulary out as CLIP's is: bytes, bytes that end a word, merges, and last the specials.
func tokenizerFiles(size int) map[string][]byte {
	symbols := slices.Sorted(slices.Values(tokenizer.Symbols[:]))
	ids := map[string]int{}
	for id, symbol := range symbols {
		ids[symbol], ids[symbol+tokenizer.EndOfWord] = id, len(symbols)+id
	}
	for _, pair := range merges {
		ids[strings.ReplaceAll(pair, " ", "")] = len(ids)
	}
	for len(ids) < size-2 {
		ids[fmt.Sprint("unused", len(ids))] = len(ids)
	}
	ids[tokenizer.Start], ids[tokenizer.End] = size-2, size-1
	return map[string][]byte{
		"tokenizer/vocab.json":              asJSON(ids),
		"tokenizer/merges.txt":              []byte("#version: 0.2\n" + strings.Join(merges, "\n") + "\n"),
		"tokenizer/special_tokens_map.json": asJSON(map[string]string{"pad_token": "!"}),
		"tokenizer/tokenizer_config.json":   asJSON(map[string]any{"pad_token": "!", "model_max_length": 77}),
	}
}
