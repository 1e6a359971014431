package turbo

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"frost/engine"
	"frost/engine/cpu"
	"frost/internal/diskcache"
)

const (
	// MaxPromptBytes is several times what fills the text encoder.
	MaxPromptBytes = 2000

	promptsInMemory   = 8
	promptBytesOnDisk = 64 << 20
)

// CheckPrompt refuses a prompt that is too long.
func CheckPrompt(prompt string) error {
	if len(prompt) > MaxPromptBytes {
		return fmt.Errorf("the prompt has %d bytes, and the limit is %d; shorten it, as only about its first 60 words count", len(prompt), MaxPromptBytes)
	}
	return nil
}

// Encode returns a prompt as the UNet reads it, [1, 1, positions, width]. The
// result is kept in memory and on disk, and must not be changed.
func (b *Base) Encode(ctx context.Context, prompt string) (*engine.Variable, error) {
	if err := CheckPrompt(prompt); err != nil {
		return nil, err
	}
	return b.prompts.get(prompt, func() (*engine.Variable, error) {
		values, err := b.encodeThroughDisk(ctx, prompt)
		if err != nil {
			return nil, err
		}
		return engine.VariableOf(values, b.textShape()...), nil
	})
}

// encodeThroughDisk works without the cache if that cannot be read or written.
func (b *Base) encodeThroughDisk(ctx context.Context, prompt string) ([]float32, error) {
	key, keyErr := b.promptKey(prompt)
	cache, cacheErr := diskcache.Open("", "prompt", promptBytesOnDisk)
	if keyErr != nil || cacheErr != nil {
		return b.runTextEncoder(ctx, prompt)
	}
	values := make([]float32, b.textShape().Len())
	if raw, err := cache.Get(key); err == nil {
		if _, err := binary.Decode(raw, binary.LittleEndian, values); err == nil {
			cache.Claim(key)
			return values, nil
		}
	}
	values, err := b.runTextEncoder(ctx, prompt)
	if err != nil {
		return nil, err
	}
	if raw, err := binary.Append(nil, binary.LittleEndian, values); err == nil && cache.Put(key, raw) == nil {
		_ = cache.Trim()
	}
	return values, nil
}

// promptKey knows the encoder's files by their paths, sizes and times, so that none is read.
func (b *Base) promptKey(prompt string) (diskcache.Key, error) {
	text := fmt.Appendf(nil, "%q %v", prompt, b.Config.Text)
	for _, name := range []string{textFile, vocabularyFile, mergesFile, specialsFile} {
		info, err := os.Stat(b.files.Path(name))
		if err != nil {
			return diskcache.Key{}, err
		}
		text = fmt.Appendf(text, " %q %d %d", b.files.Path(name), info.Size(), info.ModTime().UnixNano())
	}
	return sha256.Sum256(text), nil
}

// recent keeps what was made of the last few prompts.
type recent[T any] struct {
	making sync.Mutex
	kept   *simplelru.LRU[string, T]
}

func (r *recent[T]) get(prompt string, create func() (T, error)) (T, error) {
	r.making.Lock()
	defer r.making.Unlock()
	if r.kept == nil {
		r.kept, _ = simplelru.NewLRU[string, T](promptsInMemory, nil) // fails only for a size below 1
	}
	if value, ok := r.kept.Get(prompt); ok {
		return value, nil
	}
	value, err := create()
	if err == nil {
		r.kept.Add(prompt, value)
	}
	return value, err
}

// onCPU compiles a graph in fp32. What depends only on the prompt and the
// timestep is computed this way, and so is the same for every device and precision.
func onCPU(g *engine.Graph, use func(engine.Program, *engine.Feed) error) (err error) {
	backend, err := cpu.New(cpu.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	program, err := backend.Compile(g)
	if err != nil {
		return err
	}
	return errors.Join(use(program, engine.NewFeed(g)), program.Close())
}

// evaluate runs a brief graph that has no inputs.
func evaluate(g *engine.Graph) (results *engine.Feed, err error) {
	err = onCPU(g, func(program engine.Program, feed *engine.Feed) error {
		results = feed
		return program.Run(context.Background(), feed)
	})
	return results, err
}
