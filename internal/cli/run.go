package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/operator"
)

type runFlags struct {
	operator.Config
	cluster     clusterFlags
	dialect     dialectFlags
	log         logFlags
	namespaces  []string
	selector    string
	flinkAccess string
	flinkTLS    operator.TLSFiles
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Operate the Flink resources of a cluster",
		Long: `Operate the Flink resources of a cluster.

With no flags, NATS and Redis are embedded, and a Lease keeps all processes but one waiting.
With both --nats and --redis, any number of processes share the work.
SIGTERM finishes the steps under way. Jobs run on while Sluice is down.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(f.checkNumbers(cmd.Flags()), f.complete()); err != nil {
				return err
			}
			// Only this command has anything to finish; a signal ends the others at once, as a second one does here.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop)
			return operator.Run(ctx, f.Config)
		},
	}
	f.register(cmd.Flags())
	return cmd
}

func (f *runFlags) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	f.cluster.register(flags)
	flags.StringSliceVarP(&f.namespaces, "namespace", "n", nil, "`namespaces` to operate in; by default all")
	flags.StringVarP(&f.selector, "selector", "l", "", "label `selector` of the resources to operate; by default all")
	flags.StringVar(&f.Instance, "instance", "", "`name` of the Lease, the stream and the keys in Redis; by default sluice, with a digest of any limits above")
	flags.StringVar(&f.LeaseNamespace, "lease-namespace", "", "`namespace` of the Lease; by default the pod's own, else the first one operated in, else default")
	flags.StringVar(&f.flinkAccess, "flink-access", "auto", "`way` to JobManagers: direct, proxy (through the API server), or auto for direct inside the cluster")
	registerTLS(flags, "flink", "JobManagers", &f.flinkTLS)
	flags.IntVar(&f.Workers, "workers", 16, "steps that are made at the same time")

	flags.StringVar(&f.NATS.URL, "nats", "", "`URL` of NATS servers, separated by commas, with any user:password@ or token@; by default one is embedded")
	flags.StringVar(&f.NATS.CredentialsFile, "nats-creds", "", "NATS credentials `file`")
	registerTLS(flags, "nats", "NATS", &f.NATS.TLS)
	flags.IntVar(&f.NATS.Replicas, "nats-replicas", 1, "servers that hold the stream, when it is created")
	flags.StringVar(&f.NATS.DataDir, "data-dir", "", "`folder` for the embedded server's event log; by default one in the user's cache folder")
	flags.StringVar(&f.Redis.URL, "redis", "", "`URL` of Redis: redis[s]://, redis[s]+sentinel:// or redis[s]+cluster://; by default one is embedded")
	registerTLS(flags, "redis", "Redis", &f.Redis.TLS)

	f.dialect.register(flags)
	timing := &f.dialect.Timing
	flags.DurationVar(&timing.Progress, "progress-timeout", timing.Progress, "time for one stage of a rollout")
	flags.DurationVar(&timing.TasksStart, "tasks-timeout", timing.TasksStart, "time for all tasks of a submitted job to run")
	flags.DurationVar(&timing.Stability, "stability-window", timing.Stability, "time for which they must then run without a restart")
	flags.DurationVar(&timing.Poll, "poll-interval", timing.Poll, "interval at which a settled application is looked at")
	flags.DurationVar(&timing.Refresh, "refresh-interval", timing.Refresh, "least time between two writes to a status that only move counters")
	flags.DurationVar(&timing.BaseBackoff, "base-backoff", timing.BaseBackoff, "delay after a first failure")
	flags.DurationVar(&timing.MaxBackoff, "max-backoff", timing.MaxBackoff, "longest delay after a failure")
	flags.DurationVar(&f.ResyncPeriod, "resync-period", 10*time.Second, "interval at which applications whose event was lost are woken")

	flags.StringVar(&f.Listen, "metrics-listen", ":10254", "`address` for /metrics, /healthz and /readyz; empty turns them off")
	f.log.register(flags)
}

func registerTLS(flags *pflag.FlagSet, prefix, server string, files *operator.TLSFiles) {
	flags.StringVar(&files.CA, prefix+"-ca", "", "`file` of the CA that signed the certificate of "+server)
	flags.StringVar(&files.Cert, prefix+"-cert", "", "`file` of a client certificate for "+server)
	flags.StringVar(&files.Key, prefix+"-key", "", "`file` of that certificate's key")
}

func (f *runFlags) checkNumbers(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		duration, notDuration := flags.GetDuration(flag.Name)
		count, notCount := flags.GetInt(flag.Name)
		mayBeZero := flag.Name == "stability-window"
		if notDuration == nil && (duration < 0 || duration == 0 && !mayBeZero) || notCount == nil && count < 1 {
			err = errors.Join(err, fmt.Errorf("--%s is %s, and must be above zero", flag.Name, flag.Value))
		}
	})
	if f.NATS.URL == "" && (f.NATS.Replicas > 1 || f.NATS.CredentialsFile != "" || f.NATS.TLS != operator.TLSFiles{}) {
		err = errors.Join(err, errors.New("the --nats-* flags need --nats"))
	}
	if f.Redis.URL == "" && f.Redis.TLS != (operator.TLSFiles{}) {
		err = errors.Join(err, errors.New("the --redis-* flags need --redis"))
	}
	return err
}

// complete fills in the parts of the configuration that follow from the flags.
func (f *runFlags) complete() (err error) {
	if f.Log, err = f.log.logger(); err != nil {
		return err
	}
	if f.Dialects, err = f.dialect.dialects(); err != nil {
		return err
	}
	if f.Scope, err = f.scope(); err != nil {
		return err
	}
	f.Timing, f.Jars, f.Instance = f.dialect.Timing, f.dialect.Jars, cmp.Or(f.Instance, defaultInstance(f.Scope))
	if len(validation.IsDNS1123Label(f.Instance)) > 0 {
		return fmt.Errorf("--instance is %q, and must be 1 to 63 lower-case letters, digits and '-'", f.Instance)
	}
	if !slices.Contains([]string{"auto", "direct", "proxy"}, f.flinkAccess) {
		return fmt.Errorf("--flink-access is %q, and must be auto, direct or proxy", f.flinkAccess)
	}

	target, err := f.cluster.load()
	if err != nil {
		return err
	}
	f.Kubernetes = target.config
	f.LeaseNamespace = cmp.Or(f.LeaseNamespace, defaultLeaseNamespace(target, f.Scope))
	f.NATS.DataDir = cmp.Or(f.NATS.DataDir, defaultDataDir(f.Instance, target.config.Host))
	if f.flinkAccess == "direct" || f.flinkAccess == "auto" && target.inside {
		f.Flink, err = operator.Direct(f.flinkTLS)
		return err
	}
	if f.flinkTLS != (operator.TLSFiles{}) {
		return errors.New("--flink-ca, --flink-cert and --flink-key need --flink-access=direct, as the API server's proxy makes its own connection")
	}
	f.Flink, err = operator.Proxied(target.config)
	return err
}

func (f *runFlags) scope() (kube.Scope, error) {
	scope := kube.Scope{Namespaces: slices.Compact(slices.Sorted(slices.Values(f.namespaces)))}
	for _, namespace := range scope.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return scope, fmt.Errorf("--namespace: %q is not the name of a namespace", namespace)
		}
	}
	var err error
	if scope.Selector, err = labels.Parse(f.selector); err != nil {
		return scope, fmt.Errorf("--selector: %w", err)
	}
	return scope, nil
}

// defaultInstance keeps processes with different scopes from waiting for one Lease, or taking each other's events.
func defaultInstance(scope kube.Scope) string {
	if len(scope.Namespaces) == 0 && scope.Selector.Empty() {
		return "sluice"
	}
	return "sluice-" + model.Digest(8, append([]string{scope.Selector.String()}, scope.Namespaces...)...)
}

// defaultLeaseNamespace ignores the kubeconfig's namespace, so that two people's processes find each other.
func defaultLeaseNamespace(target target, scope kube.Scope) string {
	switch {
	case target.inside:
		return target.namespace
	case len(scope.Namespaces) > 0:
		return scope.Namespaces[0]
	default:
		return "default"
	}
}

func defaultDataDir(instance, server string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "sluice", instance+"-"+model.Digest(8, server))
}
