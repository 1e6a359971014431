package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"frost/model"
)

type exportFlags struct {
	output, direction string
	onnx, overwrite   bool
}

func newExportCommand(global *globalFlags) *cobra.Command {
	f := &exportFlags{}
	cmd := &cobra.Command{
		Use:     "export MODEL",
		Short:   "Write a model as one .safetensors file, or one direction of it as ONNX",
		Example: "  frost models export runs/days2nights\n  frost models export runs/days2nights --onnx --direction b2a",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := f.export(cmd, args[0])
			if err != nil {
				return err
			}
			return global.report(cmd, map[string]string{"model": path}, "wrote "+path)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write (default: NAME.safetensors, or NAME_DIRECTION.onnx)")
	flags.BoolVar(&f.onnx, "onnx", false, "write ONNX, for a cyclegan or fast model (default: if the file's name ends in .onnx)")
	flags.StringVar(&f.direction, "direction", "", "the direction of an ONNX file: a2b or b2a (default: the model's first)")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace the file if it exists")
	return cmd
}

func (f *exportFlags) export(cmd *cobra.Command, name string) (path string, err error) {
	m, err := model.Open(name)
	if err != nil {
		return "", err
	}
	if f.onnx || hasExtension(f.output, ".onnx") {
		return f.exportONNX(cmd, m)
	}
	if f.direction != "" {
		return "", errors.New("--direction goes with --onnx; a .safetensors file holds all of a model's directions")
	}
	if path, err = f.target(m.Info.Name, ".safetensors"); err != nil {
		return "", err
	}
	return path, m.Save(path)
}

func (f *exportFlags) exportONNX(cmd *cobra.Command, m *model.Model) (path string, err error) {
	direction, err := model.ParseDirection(cmp.Or(f.direction, m.Info.Directions[0].String()))
	if err != nil {
		return "", err
	}
	if path, err = f.target(m.Info.Name+"_"+direction.String(), ".onnx"); err != nil {
		return "", err
	}
	return path, m.SaveONNX(cmd.Context(), path, direction)
}

func (f *exportFlags) target(stem, extension string) (string, error) {
	path := cmp.Or(f.output, stem+extension)
	if !hasExtension(path, extension) {
		return "", fmt.Errorf("%s: the model is written as %s; give a name that ends in %s", path, extension[1:], extension)
	}
	if _, err := os.Lstat(path); err == nil && !f.overwrite {
		return "", fmt.Errorf("%s exists; choose another name with -o, or pass --overwrite", path)
	}
	return path, nil
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
