package config

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// FuzzParse wants one line for a bad config, and a good one to survive being written into its run.
func FuzzParse(f *testing.F) {
	frost, err := os.ReadFile("../../configs/frost/horse2zebra_fuzzy.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(frost)
	f.Add([]byte("\ufeff---\r\nModel: CycleGAN\r\ndataset_folder: &d 'my data'\r\ndomain_a: *d\r\nlearning_rate: \"1e-5\"\r\nno_flip: Yes\r\n"))
	f.Add([]byte("{folder_a: a, folder_b: b, max_train_time: 1 hour, domain_b: \"no\", seed: ~}"))
	f.Add([]byte("\"a\\nb\": [1]\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		c, _, err := Parse("mine.yaml", text, nil)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("the error is not one line: %q", err)
			}
			return
		}
		var written bytes.Buffer
		if err := c.Encode(&written); err != nil {
			t.Fatal(err)
		}
		if again, _, err := Parse("mine.yaml", written.Bytes(), nil); err != nil || *again != *c {
			t.Errorf("%+v reads back as %+v (%v)", c, again, err)
		}
	})
}
