package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"frost/internal/hub"
	"frost/model"
	"frost/model/library"
)

// modelRecord is a model that -m can name.
type modelRecord struct {
	model.Info
	Bundled bool        `json:"bundled"`
	Path    string      `json:"path,omitempty"`
	Bytes   int64       `json:"bytes,omitempty"`
	Origin  *hub.Source `json:"origin,omitempty"`
}

// sourceRecord is something that can be pulled.
type sourceRecord struct {
	hub.Source
	Family string `json:"family,omitempty"`
	Pulled bool   `json:"pulled"`
}

func recordOf(entry library.Entry) modelRecord {
	return modelRecord{Info: entry.Info, Path: entry.Path, Bytes: entry.Bytes, Origin: entry.Origin}
}

func publishedRecord(p library.Published) sourceRecord {
	entry, _ := library.Default().Find(p.Name)
	return sourceRecord{p.Source, p.Family, entry.Origin != nil}
}

func networkRecord(source hub.Source) sourceRecord {
	_, err := hub.Cached(source)
	return sourceRecord{Source: source, Pulled: err == nil}
}

func (m modelRecord) translates() string {
	switch {
	case len(m.Directions) > 1:
		return m.DomainA + " ↔ " + m.DomainB
	case m.Directions[0] == model.B2A:
		return m.DomainB + " → " + m.DomainA
	}
	return m.DomainA + " → " + m.DomainB
}

func (m modelRecord) String() string {
	rows := []string{
		"name\t" + m.Name, "family\t" + m.Family, fmt.Sprintf("translates\t%s %v", m.translates(), m.Directions),
		fmt.Sprintf("scale\t%d pixels", m.Scale),
	}
	for _, direction := range m.Directions {
		if prompt := m.Prompts[direction]; prompt != "" {
			rows = append(rows, fmt.Sprintf("prompt %s\t%q", direction, prompt))
		}
	}
	if m.Prompted {
		rows = append(rows, "base\t"+hub.SDTurbo.At(m.Base).Location)
	}
	if m.Path != "" {
		rows = append(rows, fmt.Sprintf("file\t%s, %s", m.Path, hub.Size(m.Bytes)))
	}
	if m.Origin != nil {
		rows = append(rows, "published at\t"+m.Origin.Location, "licence\t"+m.Origin.Licence)
	}
	return aligned(rows)
}

func (s sourceRecord) String() string {
	return aligned([]string{"name\t" + s.Name, "for\t" + s.Purpose, "published at\t" + s.Location, "licence\t" + s.Licence, "pulled\t" + yesOrNo(s.Pulled)})
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// aligned sets rows of tab-separated cells in columns.
func aligned(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(w, strings.Join(rows, "\n")) // a Builder never fails
	_ = w.Flush()
	return text.String()
}
