package main

import (
	"fmt"
	"strings"

	"frost/train/eval"
)

var scoreRows = []struct {
	title    string
	decimals int
	of       func(*eval.Scores) *float64
}{
	{"FID", 4, func(s *eval.Scores) *float64 { return s.FID }},
	{"KID", 5, func(s *eval.Scores) *float64 { return s.KID }},
	{"DINO-Struct", 5, func(s *eval.Scores) *float64 { return s.DINOStructMean }},
	{"FD-DINOv2", 4, func(s *eval.Scores) *float64 { return s.FDDINOv2 }},
	{"KID-DINOv2", 5, func(s *eval.Scores) *float64 { return s.KIDDINOv2 }},
	{"DINOv2 structure", 6, func(s *eval.Scores) *float64 { return s.DINOv2StructMean }},
	{"generated pictures", 0, func(s *eval.Scores) *float64 { return new(float64(s.Generated)) }},
	{"real pictures", 0, func(s *eval.Scores) *float64 { return new(float64(s.Real)) }},
}

// scoreTable has a column for each set of scores that is not nil, and a row for each score taken.
func scoreTable(titles []string, columns []*eval.Scores) string {
	const firstColumn, column = "%-18s", "%12s"
	header, cells := fmt.Sprintf(firstColumn, "lower is better"), make([]string, len(scoreRows))
	for i, scores := range columns {
		if scores == nil {
			continue
		}
		header += fmt.Sprintf(column, titles[i])
		for r, row := range scoreRows {
			if value := row.of(scores); value != nil {
				cells[r] += fmt.Sprintf(column, fmt.Sprintf("%.*f", row.decimals, *value))
			}
		}
	}
	lines := []string{strings.TrimSpace(header)}
	for r, row := range scoreRows {
		if cells[r] != "" {
			lines = append(lines, fmt.Sprintf(firstColumn, row.title)+cells[r])
		}
	}
	return strings.Join(lines, "\n")
}
