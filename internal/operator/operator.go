// Package operator puts the watcher, the bus, the locks and the dispatcher together in one process.
package operator

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/k8swatch"
	"github.com/sluice-operator/sluice/store"
)

// callGrace is how long a call to a job's main() may delay the end of the process. It is safe to repeat.
const callGrace = 10 * time.Second

// Config is all that an operator is told.
type Config struct {
	Kubernetes *rest.Config
	Dialects   dialects.Set
	Scope      kube.Scope
	Timing     model.Timing

	// Instance names the Lease, the stream and the keys in Redis. Replicas of one Sluice share it.
	Instance       string
	LeaseNamespace string
	NATS           NATSConfig
	Redis          RedisConfig
	Flink          FlinkAccess
	Jars           dispatcher.Jars

	Workers      int
	ResyncPeriod time.Duration
	// Listen is the address for metrics and health checks. Empty means none.
	Listen string
	Log    *zap.Logger
}

type operator struct {
	Config
	cluster *cluster
	metrics *dispatcher.Metrics
	status  status
}

// Run operates until the context ends, and then finishes the steps under way.
func Run(ctx context.Context, config Config) error {
	cluster, err := connect(config.Kubernetes)
	if err != nil {
		return err
	}
	defer cluster.close()
	if config.Dialects, err = cluster.served(config.Dialects, config.Log); err != nil {
		return err
	}

	o, registry := &operator{Config: config, cluster: cluster}, prometheus.NewRegistry()
	o.metrics = dispatcher.NewMetrics(registry)
	stopServing, err := o.serve(registry)
	if err != nil {
		return err
	}
	defer stopServing()
	defer context.AfterFunc(ctx, func() { o.Log.Info("finishing the steps under way") })()

	// An embedded server cannot be shared, so then only the holder of the Lease does anything.
	if o.NATS.URL == "" || o.Redis.URL == "" {
		return o.lead(ctx, func(ctx context.Context) error { return o.operate(ctx, always) })
	}
	return o.operate(ctx, o.lead)
}

type work func(context.Context) error

func always(ctx context.Context, do work) error { return do(ctx) }

// operate makes steps, and runs the watcher whenever it is this process's turn.
func (o *operator) operate(ctx context.Context, inTurn func(context.Context, work) error) error {
	redisClient, closeRedis, err := o.Redis.open()
	if err != nil {
		return fmt.Errorf("setting up Redis: %w", err)
	}
	defer closeRedis()
	jetStream, closeNATS, err := o.NATS.open(o.Log)
	if err != nil {
		return fmt.Errorf("setting up NATS: %w", err)
	}
	defer closeNATS()

	locks := store.NewRedis(redisClient, o.Instance)
	stream := events.Stream{JetStream: jetStream, Instance: o.Instance, Replicas: o.NATS.Replicas}
	calls := new(errgroup.Group)
	calls.SetLimit(4 * o.Workers)
	defer awaitBriefly(calls)

	consumer := &dispatcher.Consumer{Stream: stream, Workers: o.Workers, Dispatcher: &dispatcher.Dispatcher{
		Dialects: o.Dialects, Scope: o.Scope, Timing: o.Timing,
		Kubernetes: o.cluster.api, Flink: o.Flink, Jars: o.Jars, Locks: locks, Bus: stream, Calls: calls,
		Notify: o.cluster.notify, Now: time.Now, Log: o.Log, Metrics: o.metrics,
	}}
	o.status.backends.Store(&backends{consumer: consumer, redis: locks})
	defer o.status.backends.Store(nil)

	ctx, stop := context.WithCancel(ctx)
	var consuming sync.WaitGroup
	consuming.Go(func() { consumer.Run(ctx) })
	defer consuming.Wait()
	defer stop()

	o.Log.Info("operating", zap.String("instance", o.Instance),
		zap.Bool("embeddedNATS", o.NATS.URL == ""), zap.Bool("embeddedRedis", o.Redis.URL == ""))
	return inTurn(ctx, func(ctx context.Context) error {
		watcher := &k8swatch.Watcher{
			Kinds: o.Dialects.Kinds(), Scope: o.Scope, Dynamic: o.cluster.dynamic, Metadata: o.cluster.metadata,
			Bus: stream, Waiting: locks, ResyncPeriod: o.ResyncPeriod, Log: o.Log,
		}
		o.status.watcher.Store(watcher)
		defer o.status.watcher.Store(nil)
		return watcher.Run(ctx)
	})
}

func awaitBriefly(calls *errgroup.Group) {
	done := make(chan error, 1)
	go func() { done <- calls.Wait() }()
	select {
	case <-done:
	case <-time.After(callGrace):
	}
}
