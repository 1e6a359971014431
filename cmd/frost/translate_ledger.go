package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// ledgerName is hidden, so that tools that read the results pass over it.
const ledgerName = ".frost-translated.jsonl"

// ledgerEntry says what a result was made from. Both are digests, so it holds
// wherever the result is moved, and a result that was changed matches none.
type ledgerEntry struct {
	Recipe string  `json:"recipe"`
	Result string  `json:"result"`
	Drift  float64 `json:"drift"`
}

// ledger remembers an output folder's results from one run to the next. It is
// safe for concurrent use. The zero value remembers nothing.
type ledger struct {
	path    string
	earlier map[string]ledgerEntry // by recipe
}

// openLedger passes over whatever it cannot read: that only costs a translation.
func openLedger(folder string, forget bool) ledger {
	l := ledger{filepath.Join(folder, ledgerName), map[string]ledgerEntry{}}
	data, _ := os.ReadFile(l.path)
	for line := range bytes.Lines(data) {
		var entry ledgerEntry
		if json.Unmarshal(line, &entry) == nil && !forget {
			l.earlier[entry.Recipe] = entry
		}
	}
	return l
}

// holds reports whether the file at output is still what recipe once gave.
func (l ledger) holds(output, recipe string) (drift float64, ok bool) {
	entry, known := l.earlier[recipe]
	if !known {
		return 0, false
	}
	file, err := os.ReadFile(output)
	return entry.Drift, err == nil && digest(file) == entry.Result
}

func (l ledger) add(entry ledgerEntry) error {
	if l.path == "" {
		return nil
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(entry), file.Close())
}

func digest(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		sum := sha256.Sum256(part)
		hash.Write(sum[:])
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
