package config

import (
	"fmt"
	"reflect"
	"slices"
)

// Keys whose values are text, and that are known to name no file, repository or
// URL. Any other text key, however new, is kept from remote users.
var (
	choiceKeys   = []string{"model", "train_img_prep", "val_img_prep", "lr_scheduler", "validation_metric"}
	freeTextKeys = []string{"domain_a", "domain_b", "prompt_a", "prompt_b"}
)

// CheckRemote refuses a key that someone without access to this machine may not set.
func CheckRemote(key string) error {
	s, err := new(Config).lookUp(key)
	if err != nil {
		return err
	}
	plain := s.value.CanInt() || s.value.CanUint() || s.value.CanFloat() || s.value.Kind() == reflect.Bool
	if plain && key != "cache_limit_gb" || slices.Contains(choiceKeys, key) || IsFreeText(key) {
		return nil
	}
	return fmt.Errorf("%s concerns the server's own files, so a request cannot set it; leave it out", key)
}

// IsFreeText reports whether a key takes any words.
func IsFreeText(key string) bool { return slices.Contains(freeTextKeys, key) }
