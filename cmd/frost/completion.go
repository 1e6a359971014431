package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"frost/internal/hub"
	"frost/model"
	"frost/model/library"
	"frost/train/config"
	"frost/train/dataset/standard"
)

// addCompletions teaches the shell the values of flags and arguments. A flag's
// name means the same in every command, and anything not listed is a path.
func addCompletions(root *cobra.Command) {
	flags := map[string]cobra.CompletionFunc{
		"device":    oneOf("auto", "cpu", "cuda"),
		"precision": oneOf("auto", "fp32", "bf16"),
		"direction": oneOf("a2b", "b2a"),
		"size":      oneOf("auto", "native"),
		"mask-mode": oneOf("none", "binary", "fuzzy", "fuzzy_rough"),
		"format":    oneOf("png", "jpeg"),
		"networks":  oneOf("inception", "dino", "dinov2"),
		"model":     completeModel,
		"set":       completeSetting,
		"sweep":     completeSetting,
	}
	arguments := map[string]cobra.CompletionFunc{
		"frost eval":          completeModel,
		"frost models info":   completeModel,
		"frost models export": completeModel,
		"frost models remove": namesFrom(model.NamedModels),
		"frost models pull":   namesFrom(pullableModels),
		"frost data pull":     namesFrom(pullableData),
	}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.ValidArgsFunction = arguments[cmd.CommandPath()]
		register := func(flag *pflag.Flag) {
			complete := flags[flag.Name]
			if flag.Name == "from" && cmd.Name() == "train" { // elsewhere it is a file or a URL
				complete = completeModel
			}
			if complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a flag that is absent or has one
			}
		}
		cmd.Flags().VisitAll(register)
		cmd.PersistentFlags().VisitAll(register)
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
}

func oneOf(values ...string) cobra.CompletionFunc {
	return namesFrom(func() []string { return values })
}

func namesFrom(list func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, list()), cobra.ShellCompDirectiveNoFileComp
	}
}

func startingWith(typed string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) })
}

// completeModel leaves the shell to offer paths where no name fits.
func completeModel(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return startingWith(typed, slices.Concat(model.BundledNames(), model.NamedModels())), cobra.ShellCompDirectiveDefault
}

func completeSetting(_ *cobra.Command, _ []string, typed string) (keys []string, _ cobra.ShellCompDirective) {
	for _, key := range config.Keys() {
		keys = append(keys, key+"=")
	}
	return startingWith(typed, keys), cobra.ShellCompDirectiveNoSpace
}

func pullableModels() (names []string) {
	for _, published := range library.Catalogue() {
		names = append(names, published.Name)
	}
	for _, network := range hub.Networks {
		names = append(names, network.Name)
	}
	return names
}

func pullableData() (names []string) {
	for _, set := range standard.Sets {
		names = append(names, set.Name)
	}
	return names
}
