package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"frost/internal/hub"
	"frost/server/jobs"
)

const (
	shortestLease = 100 * time.Millisecond
	// defaultNice leaves a job about a tenth of a core that previews want too.
	defaultNice, maxNice = 10, 19
)

// storageFlags say where data sets and jobs are kept.
type storageFlags struct{ data, database string }

func (f *storageFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.data, "data", "", "the `folder` of data sets, jobs and named models (default: $FROST_HOME, else ~/.frost)")
	flags.StringVar(&f.database, "database", "", "a PostgreSQL `URL`, for workers on several machines (default: SQLite in the data folder)")
}

func (f *storageFlags) with(ctx context.Context, log *slog.Logger, use func(*jobs.Service) error) error {
	dir := f.data
	if dir == "" {
		dir = hub.Home()
	}
	service, err := jobs.Open(ctx, dir, f.database, log)
	if err != nil {
		return err
	}
	return errors.Join(use(service), service.Close())
}

// workerFlags are those of worker, which serve has too.
type workerFlags struct {
	storageFlags
	lease time.Duration
	nice  int
}

func (f *workerFlags) register(flags *pflag.FlagSet) {
	f.storageFlags.register(flags)
	flags.DurationVar(&f.lease, "lease", jobs.DefaultLease, "how long a silent worker keeps its job")
	flags.IntVar(&f.nice, "nice", defaultNice, "how far a job's priority is lowered, from 0 to 19")
}

func newWorkerCommand(global *globalFlags) *cobra.Command {
	f := &workerFlags{}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run the jobs that frost serve queues",
		Long: "Run the jobs that frost serve queues, one at a time. Start one worker for each device.\n" +
			"Ctrl-C lets the job save, and hands it back to the queue.",
		Example: "  frost worker --database postgres://frost@db/frost --data /mnt/frost --device cuda:0",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd, global) },
	}
	f.register(cmd.Flags())
	return cmd
}

func (f *workerFlags) run(cmd *cobra.Command, global *globalFlags) error {
	// A worker without its device would take every job in turn, and fail it.
	backend, err := global.openBackend()
	if err != nil {
		return err
	}
	device := backend.Describe()
	worker, err := f.worker(global, device.Device)
	if err := errors.Join(err, backend.Close()); err != nil {
		return err
	}
	return f.with(cmd.Context(), global.logger(cmd), func(service *jobs.Service) error {
		if err := global.report(cmd, device, fmt.Sprintf("Taking the jobs of %s on %s (Ctrl-C stops)", service.Dir(), device)); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(cmd.Context())
		group.Go(func() error { service.Rescue(ctx, f.lease); return nil })
		group.Go(func() error { return service.Work(ctx, worker) })
		return group.Wait()
	})
}

// worker runs jobs with this very program, on the device that it has settled on.
func (f *workerFlags) worker(global *globalFlags, device string) (jobs.Worker, error) {
	switch {
	case f.lease < shortestLease:
		return jobs.Worker{}, fmt.Errorf("--lease is %v; it must be at least %v", f.lease, shortestLease)
	case f.nice < 0 || f.nice > maxNice:
		return jobs.Worker{}, fmt.Errorf("--nice is %d; it must be from 0 to %d", f.nice, maxNice)
	}
	program, err := os.Executable()
	flags := []string{"--device=" + device, "--precision=" + global.precision, fmt.Sprint("--threads=", global.threads)}
	return jobs.Worker{Program: program, Flags: flags, Device: device, Nice: f.nice, Lease: f.lease}, err
}

// logger writes key=value lines to standard error, or JSON ones under --json.
func (g *globalFlags) logger(cmd *cobra.Command) *slog.Logger {
	if g.json {
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}
