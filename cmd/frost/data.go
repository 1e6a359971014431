package main

import "github.com/spf13/cobra"

func newDataCommand(global *globalFlags) *cobra.Command {
	cmd := newCommandGroup("data", "Fetch, build and check data sets")
	cmd.AddCommand(newDataAddCommand(global), newDataCheckCommand(global), newDataPullCommand(global), newDataBDDCommand(global))
	return cmd
}

// newCommandGroup returns a command that only holds others, and refuses a mistyped one.
func newCommandGroup(name, short string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}
