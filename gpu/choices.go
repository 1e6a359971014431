//go:build gpu

package gpu

import (
	"encoding/json"
	"fmt"
	"maps"
)

// maxChoices caps the cached choices; a new image size adds about six.
const maxChoices = 20_000

// record says which of cuDNN's suggestions each convolution uses. The numbers
// mean something only on the same model of GPU with the same cuDNN.
type record struct {
	Platform string         `json:"platform"`
	Engines  map[string]int `json:"engines"`
}

// choices remembers timings' winners, so that later runs give the same bytes.
type choices struct {
	cache, platform string
	known, used     map[string]int
	// unsaved are the choices made since the cache was last written.
	unsaved map[string]int
}

func loadChoices(cache string, device Device) *choices {
	platform := fmt.Sprintf("%s, %d multiprocessors, cuDNN %s", device.Name, device.Multiprocessors, device.libraries.CuDNN.Version)
	c := &choices{cache: cache, platform: platform, used: map[string]int{}, unsaved: map[string]int{}}
	c.known = c.stored()
	return c
}

func (c *choices) stored() map[string]int {
	var engines map[string]int
	if data, ok := recall(c.cache, c.platform); !ok || json.Unmarshal(data, &engines) != nil || len(engines) > maxChoices {
		return map[string]int{}
	}
	return engines
}

func (c *choices) get(key string) (int, bool) {
	index, ok := c.known[key]
	if ok {
		c.used[key] = index
	}
	return index, ok
}

func (c *choices) set(key string, index int) {
	c.known[key], c.used[key], c.unsaved[key] = index, index, index
}

// save adds the new choices to those that the cache holds by now.
func (c *choices) save() {
	if len(c.unsaved) == 0 {
		return
	}
	engines := c.stored()
	maps.Copy(engines, c.unsaved)
	clear(c.unsaved)
	data, _ := json.Marshal(engines) // a map of numbers always encodes
	remember(c.cache, c.platform, data)
}

// Choices returns the timed choices that programs have used, for a checkpoint.
func (b *Backend) Choices() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	data, _ := json.Marshal(record{b.choices.platform, b.choices.used})
	return string(data)
}

// Adopt makes later programs use what Choices returned, and reports whether it
// came from the same model of GPU and the same cuDNN.
func (b *Backend) Adopt(choices string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	var saved record
	if json.Unmarshal([]byte(choices), &saved) != nil || saved.Platform != b.choices.platform {
		return false
	}
	maps.Copy(b.choices.known, saved.Engines)
	return true
}
