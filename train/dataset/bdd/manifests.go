package bdd

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"frost/internal/atomicfile"
	"frost/train/dataset"
)

// distribution counts frames by weather and by scene.
type distribution struct {
	Weather map[string]int `json:"weather"`
	Scene   map[string]int `json:"scene"`
}

// writeManifests records the selection, without times or paths, so that every file is reproducible.
func writeManifests(root string, parts []*Part, seed int) error {
	byList, distributions := map[string]*Part{}, map[string]map[string]distribution{}
	files := map[string][]byte{"AUDIT.md": audit(parts, seed)}
	for _, p := range parts {
		byList[p.List], files[p.List+".txt"] = p, p.listing()
		distributions[p.List] = map[string]distribution{"pool": distributionOf(p.Sizes), "selected": distributionOf(p.Quotas)}
	}
	files["weather_scene_distributions.json"] = asJSON(distributions)
	files["selection_config.json"] = asJSON(map[string]any{"seed": seed, "prompts": prompts, "select_meta": byList})
	digests := map[string]string{}
	for name, content := range files {
		digests[name] = fmt.Sprintf("%x", sha256.Sum256(content))
	}
	files["manifest_sha256.json"] = asJSON(digests)
	for name, content := range files {
		if err := atomicfile.WriteBytes(filepath.Join(root, "manifests", name), content); err != nil {
			return err
		}
	}
	return dataset.WritePrompts(root, prompts)
}

func asJSON(value any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ") // these are maps of strings and whole numbers
	return append(text, '\n')
}

func distributionOf(counts map[stratum]int) distribution {
	d := distribution{map[string]int{}, map[string]int{}}
	for s, count := range counts {
		d.Weather[s.weather] += count
		d.Scene[s.scene] += count
	}
	return d
}

func audit(parts []*Part, seed int) []byte {
	text := fmt.Appendf(nil, "# BDD100K day and night\n\n"+
		"Each folder keeps its pool's shares of weather and scene. Within a share, it has the pictures with the lowest SHA-256 of `%d:<file name>`. "+
		"Every picture decoded, and none is in two folders.\n\n"+
		"| Folder | List | Pool | Taken | SHA-256 of the list | Same as FROST's |\n|---|---|---|---|---|---|\n", seed)
	for _, p := range parts {
		text = fmt.Appendf(text, "| %s | %s.txt | %d | %d | `%s` | %t |\n", p.Folder, p.List, p.Pool, p.Target, p.SHA256, p.SameAsFROST)
	}
	return text
}
