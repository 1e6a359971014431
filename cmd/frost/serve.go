package main

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"frost/frontend"
	"frost/model"
	"frost/server"
	"frost/server/jobs"
)

type serveFlags struct {
	workerFlags
	noWorker  bool
	datasetGB float64
	addr      string
	models    []string
	token     string
	hosts     []string
}

func newServeCommand(global *globalFlags) *cobra.Command {
	var serve serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web app and the HTTP API",
		Long: "Serve the web app and the HTTP API, with the bundled models and any given with -m. It runs the jobs too, one at a time.\n" +
			"On an address other than loopback the API needs a token, which is made and printed if none is given.",
		Example: "  frost serve\n  frost serve -m runs/day2night --addr :8080 --allow-host studio.example.com",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return serve.run(cmd, global) },
	}
	flags := cmd.Flags()
	flags.StringVar(&serve.addr, "addr", "127.0.0.1:8080", "address to listen on; port 0 picks a free one")
	flags.StringArrayVarP(&serve.models, "model", "m", nil, "a run folder or model file to serve as well; the first is the default (repeatable)")
	flags.StringVar(&serve.token, "token", "", "token that API requests must carry")
	flags.StringSliceVar(&serve.hosts, "allow-host", nil, "a host name that the server is reached under, as through a proxy (repeatable)")
	serve.register(flags)
	flags.BoolVar(&serve.noWorker, "no-worker", false, "leave the jobs to frost worker")
	flags.Float64Var(&serve.datasetGB, "max-dataset-gb", float64(server.DefaultLimits().DatasetBytes)/1e9, "the largest data set that can be uploaded, packed or unpacked")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, global *globalFlags) (err error) {
	config := server.Config{Limits: server.DefaultLimits(), Log: global.logger(cmd)}
	if !(f.datasetGB > 0 && f.datasetGB < 1e9) {
		return fmt.Errorf("--max-dataset-gb is %g; it must be above 0 and below a billion", f.datasetGB)
	}
	config.Limits.DatasetBytes = int64(f.datasetGB * 1e9)
	if config.Models, err = f.openModels(); err != nil {
		return err
	}
	if config.App, err = frontend.App(); err != nil {
		return err
	}
	if config.Backend, err = global.openBackend(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, config.Backend.Close()) }()
	return f.with(cmd.Context(), config.Log, func(service *jobs.Service) error {
		config.Jobs = service
		return f.listenAndServe(cmd, global, config)
	})
}

// openModels puts the user's models first, since the first is the default.
func (f *serveFlags) openModels() ([]*model.Model, error) {
	var models []*model.Model
	for _, name := range f.models {
		m, err := model.Open(name)
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	bundled, err := model.Bundled()
	named := func(m *model.Model) bool { return slices.Contains(f.models, m.Info.Name) }
	return append(models, slices.DeleteFunc(bundled, named)...), err
}

func (f *serveFlags) listenAndServe(cmd *cobra.Command, global *globalFlags, config server.Config) error {
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another --addr, such as 127.0.0.1:8081", err)
	}
	defer listener.Close()
	addr, err := netip.ParseAddrPort(listener.Addr().String())
	if err != nil {
		return err
	}
	page := f.pageAddress(addr)
	if config.Access, err = server.NewAccess(addr.Addr(), page.Host, f.token, f.hosts); err != nil {
		return err
	}
	web, err := server.New(config)
	if err != nil {
		return err
	}
	worker, err := f.worker(global, config.Backend.Describe().Device)
	if err != nil {
		return err
	}
	if err := f.announce(cmd, global, page, config.Access.Token()); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error { return web.Serve(ctx, listener) })
	group.Go(func() error { config.Jobs.Rescue(ctx, f.lease); return nil })
	if !f.noWorker {
		group.Go(func() error { return config.Jobs.Work(ctx, worker) })
	}
	return group.Wait()
}

// pageAddress keeps the host that the user named, with the port that was bound.
func (f *serveFlags) pageAddress(bound netip.AddrPort) url.URL {
	host, _, _ := net.SplitHostPort(f.addr) // Listen has accepted it
	if bound.Addr().IsUnspecified() {
		host = "localhost"
	}
	return url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(int(bound.Port()))), Path: "/"}
}

// announce prints the token only if it was made here: the user's own stays out of logs.
func (f *serveFlags) announce(cmd *cobra.Command, global *globalFlags, page url.URL, token string) error {
	result := map[string]string{"url": page.String()}
	text := fmt.Sprintf("Serving at %s (Ctrl-C stops)", &page)
	if token != f.token {
		result["token"] = token
		text = fmt.Sprintf("Serving at %s#token=%s (Ctrl-C stops)\nToken: %[2]s", &page, token)
	}
	return global.report(cmd, result, text)
}
