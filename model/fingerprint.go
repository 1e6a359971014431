package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"frost/model/turbo"
)

// Fingerprint changes with whatever of a model changes its results. Its name and place do not count.
func (m *Model) Fingerprint() string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, m.Info.Family, m.Info.Scale, m.Info.Prompts) // a hash never fails
	if generator := m.turbo(); generator != nil {
		_, _ = fmt.Fprintln(hash, turbo.Source(m.Info.Base).Location)
		tensors := generator.Tensors()
		for _, name := range slices.Sorted(maps.Keys(tensors)) {
			_ = binary.Write(hash, binary.LittleEndian, tensors[name].Values())
		}
	} else {
		for _, param := range m.params() {
			_ = binary.Write(hash, binary.LittleEndian, param.Data)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
