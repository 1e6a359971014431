package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"frost/model"
)

// translateReport is the result of the translate command.
type translateReport struct {
	Model      string           `json:"model"`
	Direction  string           `json:"direction"`
	Translated int              `json:"translated"`
	Kept       int              `json:"kept"`
	Skipped    int              `json:"skipped"`
	Seconds    float64          `json:"seconds"`
	Sheet      string           `json:"sheet,omitempty"`
	Images     []plannedPicture `json:"images"`
}

func newTranslateReport(name string, direction model.Direction, pictures []plannedPicture) translateReport {
	report := translateReport{Model: name, Direction: direction.String(), Images: pictures}
	for _, picture := range pictures {
		switch {
		case picture.Error != "":
			report.Skipped++
		case picture.Kept:
			report.Kept++
		default:
			report.Translated++
		}
	}
	return report
}

// print shows the report, and returns an error if any picture was skipped.
func (r translateReport) print(cmd *cobra.Command, global *globalFlags, folder string) error {
	if r.Translated+r.Kept > 0 || global.json {
		if err := global.report(cmd, r, r.text(folder)); err != nil {
			return err
		}
	}
	switch {
	case r.Skipped == 0:
		return nil
	case len(r.Images) == 1:
		return errors.New(r.Images[0].Error)
	}
	return fmt.Errorf("skipped %d of %d pictures; each is named above", r.Skipped, len(r.Images))
}

func (r translateReport) text(folder string) string {
	text := fmt.Sprintf("translated %d of %d pictures into %s", r.Translated, len(r.Images), folder)
	if len(r.Images) == 1 && r.Translated == 1 {
		text = fmt.Sprintf("translated %s to %s", r.Images[0].Input, r.Images[0].Output)
	}
	text += fmt.Sprintf(" with %s (%s) in %.1f s", r.Model, r.Direction, r.Seconds)
	if r.Kept > 0 {
		text += fmt.Sprintf("\nkept %d already done with the same model and settings; --overwrite does them again", r.Kept)
	}
	if r.Sheet != "" {
		text += "\ncontact sheet: " + r.Sheet
	}
	return text
}
