package config

import "fmt"

// Record returns, by key, the settings that bear on the trained model.
func (c *Config) Record() map[string]string {
	record := map[string]string{}
	for _, s := range c.settings() {
		if s.tag.Get("resume") != "free" && s.belongsTo(c.Model) {
			record[s.key] = s.String()
		}
	}
	return record
}

// ChangesSince describes each setting that differs from an earlier Record. It
// fails on one that a run cannot change once it has begun.
func (c *Config) ChangesSince(record map[string]string) ([]string, error) {
	var changes []string
	for _, s := range c.settings() {
		before, recorded := record[s.key]
		if !recorded || before == s.String() {
			continue
		}
		change := fmt.Sprintf("%s changed from %q to %q", s.key, before, s)
		if s.tag.Get("resume") == "fixed" {
			return nil, fmt.Errorf("%s, which a run cannot do halfway; set it back, or start again in another output_dir", change)
		}
		changes = append(changes, change)
	}
	return changes, nil
}
