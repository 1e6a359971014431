// Command bench times frost and its peers in turn, on the same cores, weights and
// inputs, checks that they agree, and prints a Markdown table. It runs on Linux,
// from the repository's root: see `make bench`.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"

	"github.com/spf13/cobra"
)

type options struct {
	rows, peers                 string
	data, python, frost, dir    string
	device, profiles, turboBase string
	threads                     int
	seconds                     float64
	resume, unchecked, listing  bool
}

func newCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time frost against its peers, and check that they agree",
		Example: `  bench --data horse2zebra
  bench --rows '^forward-256' --peers none --no-check --profiles profiles`,
		Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.rows, "rows", "", "run the rows whose names match this regular expression")
	flags.BoolVar(&o.listing, "list", false, "print the rows' names and stop")
	flags.StringVar(&o.peers, "peers", "", "run the peers whose names match this regular expression, or none: "+peerNames())
	flags.StringVar(&o.data, "data", "", "a data set with trainA and trainB, which the rows of whole commands need")
	flags.StringVar(&o.turboBase, "turbo-base", "", "SD-Turbo's folder for the turbo rows, instead of seeded weights")
	flags.BoolVar(&o.resume, "resume", false, "keep the saved times of jobs whose code, inputs and settings are unchanged")
	flags.BoolVar(&o.unchecked, "no-check", false, "skip the comparisons of results")
	flags.StringVar(&o.profiles, "profiles", "", "write a CPU profile of frost's networks and masks to ROW.prof in this folder")
	flags.Float64Var(&o.seconds, "seconds", 2, "how long to repeat each job after its first run; three times this for training, five for turbo")
	flags.IntVar(&o.threads, "threads", runtime.GOMAXPROCS(0), "threads for each side; choose the cores with taskset")
	flags.StringVar(&o.device, "device", "cpu", "where networks run")
	flags.StringVar(&o.python, "python", "python3", "an interpreter with the packages of bench/requirements.txt")
	flags.StringVar(&o.frost, "frost", "bin/frost", "the program that the rows of whole commands run")
	flags.StringVar(&o.dir, "dir", ".tools/bench", "the folder for inputs, results and compiled code")
	cmd.AddCommand(newWorkerCommand())
	cmd.CompletionOptions.DisableDefaultCmd = true
	return cmd
}

func (o options) run(ctx context.Context) error {
	if o.seconds <= 0 || o.threads < 1 {
		return fmt.Errorf("--seconds is %v and --threads is %d; both must be above 0", o.seconds, o.threads)
	}
	rows, err := selectRows(o.rows)
	if err != nil {
		return err
	}
	if o.listing {
		for _, r := range rows {
			fmt.Printf("%-30s %s\n", r.name, r.title())
		}
		return nil
	}
	peers, err := selectPeers(o.peers)
	if err != nil {
		return err
	}
	report := table{options: o}
	for _, r := range rows {
		line, err := o.contest(ctx, r, peers)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		report.lines = append(report.lines, line)
	}
	fmt.Print(report.markdown())
	return report.failure()
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
