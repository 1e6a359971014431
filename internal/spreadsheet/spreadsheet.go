// Package spreadsheet keeps users' words from running as formulas when a CSV file is opened.
package spreadsheet

import "strings"

// Text returns a cell that a spreadsheet shows as the text.
func Text(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
