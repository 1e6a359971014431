package diskcache

import (
	"os"
	"testing"
)

func TestEntryThatAPowerCutDamagedIsNotReturned(t *testing.T) {
	cache, err := Open(t.TempDir(), "test", 1<<20)
	if err != nil || cache.Put(Key{}, []byte("content")) != nil {
		t.Fatalf("cannot store an entry (%v)", err)
	}
	whole, err := os.ReadFile(cache.path(Key{}))
	if got, _ := cache.Get(Key{}); err != nil || string(got) != "content" {
		t.Fatalf("got %q (%v)", got, err)
	}
	for name, left := range map[string][]byte{"empty": nil, "short": whole[:len(whole)-1], "zeroed": make([]byte, len(whole))} {
		if err := os.WriteFile(cache.path(Key{}), left, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := cache.Get(Key{}); err == nil {
			t.Errorf("the %s entry gave %q", name, got)
		}
	}
}
