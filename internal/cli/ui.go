package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"
	"k8s.io/klog/v2"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/ui"
	"github.com/sluice-operator/sluice/internal/view"
)

type uiFlags struct {
	history historyFlags
	groups  groupFlags
	address string
}

func uiCommand() *cobra.Command {
	var f uiFlags
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve a dashboard of all resources and their rollouts on localhost",
		Long: `Serve a read-only dashboard on localhost. It lists all resources, each with its status and a live timeline of its rollouts.

The dashboard reads with your kubeconfig, and finds the history as sluice history does.`,
		Example: "  sluice ui\n  sluice ui -n shop --address 127.0.0.1:0",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return untilSignalled(cmd.Context(), func(ctx context.Context) error { return f.serve(ctx, cmd) })
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.history.name.register(flags)
	flags.Lookup("namespace").Usage = "`namespace` to show; by default all"
	flags.BoolP("all-namespaces", "A", false, "show every namespace, even with -n")
	flags.StringVar(&f.address, "address", "127.0.0.1:7480", "loopback `address` to serve on; port 0 takes a free one")
	f.groups.register(flags)
	f.history.registerSource(flags)
	f.history.name.completeFlags(cmd)
	return cmd
}

func (f *uiFlags) serve(ctx context.Context, cmd *cobra.Command) error {
	listener, err := ui.Listen(f.address)
	if err != nil {
		return fmt.Errorf("--address: %w", err)
	}
	defer listener.Close()

	namespace := f.history.name.namespace
	if all, _ := cmd.Flags().GetBool("all-namespaces"); all {
		namespace = ""
	}
	dashboard, err := f.watch(ctx, namespace)
	if err != nil {
		return err
	}
	source, disconnect, err := f.history.source()
	if err != nil {
		return err
	}
	defer disconnect()
	dashboard.History = source

	server := &http.Server{Handler: dashboard.Handler(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	fmt.Fprintf(cmd.OutOrStdout(), "The dashboard is at http://%s/ until you press Ctrl-C.\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (f *uiFlags) watch(ctx context.Context, namespace string) (ui.Server, error) {
	set, err := f.groups.choose(dialects.Options{})
	if err != nil {
		return ui.Server{}, err
	}
	target, err := f.history.name.cluster.load()
	if err != nil {
		return ui.Server{}, err
	}
	// The page reports what the client would log.
	klog.SetLogger(logr.Discard())
	target.config.QPS = -1
	client, err := dynamic.NewForConfig(target.config)
	if err != nil {
		return ui.Server{}, err
	}
	scope := "all namespaces"
	if namespace != "" {
		scope = "namespace " + namespace
	}
	if server, err := url.Parse(target.config.Host); err == nil && server.Host != "" {
		scope = server.Host + " · " + scope
	}
	a, err := f.history.name.connect()
	if err != nil {
		return ui.Server{}, err
	}
	describe := func(ctx context.Context, ref model.Ref) (view.Detail, error) {
		r, err := a.Find(ctx, ref)
		if err != nil {
			return view.Detail{}, err
		}
		return a.describe(ctx, r), nil
	}
	search, err := f.history.search()
	if err != nil {
		return ui.Server{}, err
	}
	describeAutoscaler := func(ctx context.Context, ref model.Ref) (*view.Autoscaler, error) {
		r, err := a.Find(ctx, ref)
		if err != nil {
			return nil, err
		}
		return a.describeAutoscaler(ctx, search, r)
	}
	fleet, err := ui.Watch(ctx, client, set.Kinds(), namespace)
	return ui.Server{Fleet: fleet, Describe: describe, DescribeAutoscaler: describeAutoscaler, Scope: scope}, err
}
