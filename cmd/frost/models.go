package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"frost/internal/hub"
	"frost/model"
	"frost/model/library"
)

func newModelsCommand(global *globalFlags) *cobra.Command {
	cmd := newCommandGroup("models", "List, fetch, import and export models")
	cmd.AddCommand(
		&cobra.Command{
			Use: "list", Short: "List the models at hand, and what can be pulled", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return listModels(cmd, global) },
		},
		&cobra.Command{
			Use: "info MODEL", Short: "Describe a model, a run's model, a file, or something that can be pulled", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return describeModel(cmd, global, args[0]) },
		},
		&cobra.Command{
			Use: "remove NAME", Short: "Delete a named model", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error { return removeModel(cmd, global, args[0]) },
		},
		newPullCommand(global), newImportCommand(global), newExportCommand(global))
	return cmd
}

type modelListing struct {
	Models    []modelRecord  `json:"models"`
	Published []sourceRecord `json:"published"`
	Networks  []sourceRecord `json:"networks"`
}

func listModels(cmd *cobra.Command, global *globalFlags) error {
	var listing modelListing
	bundled, err := model.Bundled()
	if err != nil {
		return err
	}
	for _, m := range bundled {
		listing.Models = append(listing.Models, modelRecord{Info: m.Info, Bundled: true})
	}
	entries, err := library.Default().List()
	if err != nil {
		newProgress(cmd, 0, "").say("left out %v", err)
	}
	for _, entry := range entries {
		listing.Models = append(listing.Models, recordOf(entry))
	}
	for _, p := range library.Catalogue() {
		listing.Published = append(listing.Published, publishedRecord(p))
	}
	for _, source := range hub.Networks {
		listing.Networks = append(listing.Networks, networkRecord(source))
	}
	return global.report(cmd, listing, listing.String())
}

func (l modelListing) String() string {
	rows := []string{"READY FOR -m\tFAMILY\tTRANSLATES\tSIZE"}
	for _, m := range l.Models {
		size := "bundled"
		if !m.Bundled {
			size = hub.Size(m.Bytes)
		}
		rows = append(rows, strings.Join([]string{m.Name, m.Family, m.translates(), size}, "\t"))
	}
	rows = append(rows, "", "MODELS TO PULL\tFAMILY\tTRANSLATES\tLICENCE")
	for _, p := range l.Published {
		if !p.Pulled {
			rows = append(rows, strings.Join([]string{p.Name, p.Family, p.Purpose, p.Licence}, "\t"))
		}
	}
	rows = append(rows, "", "NETWORKS\tPULLED\tFOR\tLICENCE")
	for _, n := range l.Networks {
		rows = append(rows, strings.Join([]string{n.Name, yesOrNo(n.Pulled), n.Purpose, n.Licence}, "\t"))
	}
	return aligned(rows)
}

func describeModel(cmd *cobra.Command, global *globalFlags, name string) error {
	record, err := findRecord(name)
	if err != nil {
		return err
	}
	return global.report(cmd, record, record.String())
}

// findRecord looks in the order that -m does, and then among what can be pulled.
func findRecord(name string) (fmt.Stringer, error) {
	m, err := model.Open(name)
	if err == nil {
		return openedRecord(name, m), nil
	}
	if p, ok := library.FindPublished(name); ok {
		return publishedRecord(p), nil
	} else if source, ok := library.FindNetwork(name); ok {
		return networkRecord(source), nil
	}
	return nil, err
}

func openedRecord(name string, m *model.Model) modelRecord {
	for _, path := range []string{filepath.Join(name, model.FileName), name} {
		if stat, err := os.Stat(path); err == nil && !stat.IsDir() {
			return modelRecord{Info: m.Info, Path: path, Bytes: stat.Size()}
		}
	}
	if slices.Contains(model.BundledNames(), name) {
		return modelRecord{Info: m.Info, Bundled: true}
	}
	entry, _ := library.Default().Find(name) // it has just opened
	entry.Info = m.Info
	return recordOf(entry)
}

func removeModel(cmd *cobra.Command, global *globalFlags, name string) error {
	err := library.Default().Remove(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no model named %s; frost models list shows them, and a bundled one cannot be removed", library.Default().Dir, name)
	} else if err != nil {
		return err
	}
	return global.report(cmd, map[string]string{"removed": name}, "removed "+name)
}
