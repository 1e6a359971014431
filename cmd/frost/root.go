package main

import (
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"frost/internal/supervise"
)

// maxThreads refuses a mistyped count, which would bring the machine to a halt.
const maxThreads = 256

// globalFlags are the settings that every command takes.
type globalFlags struct {
	device    string
	precision string
	threads   int
	json      bool
	// supervised is set by a worker, which runs each job as a command.
	supervised bool
}

func newRootCommand() *cobra.Command {
	global := &globalFlags{}
	root := &cobra.Command{
		Use:               "frost",
		Short:             "Unpaired image translation: train on two folders, translate in one pass",
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return global.apply(cmd) },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&global.device, "device", "auto", "where networks run: auto, cpu or cuda[:N]")
	flags.StringVar(&global.precision, "precision", "auto", "arithmetic: auto, fp32 or bf16")
	flags.IntVar(&global.threads, "threads", runtime.GOMAXPROCS(0), "CPU threads to use")
	flags.BoolVar(&global.json, "json", false, "print results as JSON")
	flags.BoolVar(&global.supervised, supervise.Flag, false, "report to a worker on standard output")
	flags.Lookup(supervise.Flag).Hidden = true
	root.AddCommand(newMasksCommand(global))
	root.AddCommand(newTranslateCommand(global))
	root.AddCommand(newTrainCommand(global))
	root.AddCommand(newStudyCommand(global))
	root.AddCommand(newModelsCommand(global))
	root.AddCommand(newDataCommand(global))
	root.AddCommand(newEvalCommand(global))
	root.AddCommand(newServeCommand(global))
	root.AddCommand(newWorkerCommand(global))
	root.AddCommand(newDoctorCommand(global))
	addCompletions(root)
	return root
}

func (g *globalFlags) apply(cmd *cobra.Command) error {
	if most := max(maxThreads, runtime.NumCPU()); g.threads < 1 || g.threads > most {
		return fmt.Errorf("--threads is %d; it must be from 1 to %d, and this machine has %d cores", g.threads, most, runtime.NumCPU())
	}
	runtime.GOMAXPROCS(g.threads)
	if g.supervised {
		cmd.SetContext(supervise.Attach(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout()))
	}
	return nil
}

// report prints a command's result: value under --json, else text.
func (g *globalFlags) report(cmd *cobra.Command, value any, text string) error {
	if g.json {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}
