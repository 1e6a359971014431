package main

import (
	"strings"
	"testing"
)

func TestCompletionKnowsModelsAndChoices(t *testing.T) {
	s := newShell(t)
	s.put("g.pth", s.fixture("model/cyclegan/testdata/resnet.pth"))
	s.run("models import g.pth --name stripes")
	for line, want := range map[string]string{
		"translate -m stri": "stripes", "serve --model stri": "stripes", "train --from stri": "stripes", "models export stri": "stripes",
		"models pull rainy": "rainy_to_clear", "data pull hors": "horse2zebra", "study --set lambda_gr": "lambda_granular=",
		"eval --direction b": "b2a", "translate --mask-mode fuzzy_": "fuzzy_rough", "models list --precision f": "fp32",
	} {
		if got := s.run("__complete " + line); !strings.HasPrefix(got, want+"\n:") {
			t.Errorf("%s completes to %q, want only %s", line, got, want)
		}
	}
}

func TestVersionIsTheChangelogsNewest(t *testing.T) {
	s := newShell(t)
	_, entries, _ := strings.Cut(string(s.fixture("CHANGELOG.md")), "\n## ")
	s.run("--version", "frost version "+strings.Fields(entries)[0])
}
