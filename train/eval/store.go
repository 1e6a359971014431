package eval

import (
	"encoding/binary"
	"sync"

	"frost/internal/diskcache"
	"frost/train/dataset"
)

// storeBytes holds the keys of about 1,500 square pictures for both transformers.
const storeBytes = 4e9

// store keeps real pictures' features and keys on disk. It only saves time, so
// its failure is said once and scoring goes on.
type store struct {
	cache    *diskcache.Cache // nil if there is no place for one
	progress dataset.Progress
	warned   sync.Once
}

func openStore(dir string, progress dataset.Progress) *store {
	cache, err := diskcache.Open(dir, "feature", storeBytes)
	s := &store{cache: cache, progress: progress}
	s.note(err)
	return s
}

func (s *store) note(err error) {
	if err != nil {
		s.warned.Do(func() { s.progress.Say("features are not being cached: " + err.Error()) })
	}
}

// An entry is the number of columns, then the values.
const headerBytes, floatBytes = 4, 4

func (s *store) get(key diskcache.Key) (m matrix, ok bool) {
	if s.cache == nil || !s.cache.Claim(key) {
		return m, false
	}
	data, err := s.cache.Get(key)
	if err != nil || len(data) <= headerBytes {
		return m, false
	}
	m = matrix{make([]float32, (len(data)-headerBytes)/floatBytes), int(binary.LittleEndian.Uint32(data))}
	_, err = binary.Decode(data[headerBytes:], binary.LittleEndian, m.values)
	return m, err == nil
}

func (s *store) put(key diskcache.Key, m matrix) {
	if s.cache != nil {
		header := binary.LittleEndian.AppendUint32(nil, uint32(m.columns))
		data, _ := binary.Append(header, binary.LittleEndian, m.values) // fails only for types of no fixed size
		s.note(s.cache.Put(key, data))
	}
}

func (s *store) close() {
	if s.cache != nil {
		s.note(s.cache.Trim())
	}
}
