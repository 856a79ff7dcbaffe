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
	"github.com/sluice-operator/sluice/dispatcher/consumer"
	"github.com/sluice-operator/sluice/dispatcher/effects"
	"github.com/sluice-operator/sluice/dispatcher/metrics"
	"github.com/sluice-operator/sluice/dispatcher/requests"
	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/dispatcher/serverless"
	"github.com/sluice-operator/sluice/dispatcher/sink"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/otheroperators"
	"github.com/sluice-operator/sluice/k8swatch"
	"github.com/sluice-operator/sluice/store"
)

const (
	// callGrace is how long a call to a job's main() may delay the end of the process. It is safe to repeat.
	callGrace = 10 * time.Second
	// callsPerWorker is how many such calls can be open for each step that can.
	callsPerWorker = 4
)

// Engine configures the reconcile steps.
type Engine struct {
	Kubernetes *rest.Config
	Dialects   dialects.Set
	Scope      kube.Scope
	Timing     model.Timing
	Defaults   func() flinkconf.Defaults

	// Instance names the Lease, the streams and the keys in Redis. Replicas of one Sluice share it.
	Instance string
	NATS     NATSConfig
	Redis    redisConfig
	Flink    FlinkAccess
	Jars     effects.Jars
	// MaxUpgrades caps the concurrent upgrades. Zero is no limit.
	MaxUpgrades int
	// OtherOperatorNamespaces are where other operators are looked for. Empty means all.
	OtherOperatorNamespaces []string
	Log                     *zap.Logger
}

// Config configures an operator.
type Config struct {
	Engine
	// Relay, unless nil, sends the steps to functions.
	Relay *serverless.Relay

	// LeaseNamespace, if empty, is the first in scope that can hold the Lease, or else default.
	LeaseNamespace string
	Workers        int
	ResyncPeriod   time.Duration
	// Listen is the address for metrics and health checks. Empty means none.
	Listen  string
	Events  eventsConfig
	Webhook webhookConfig
	Sink    sinkConfig
	History historyConfig
}

type operator struct {
	Config
	cluster        *cluster
	metrics        *metrics.Metrics
	requestMetrics *requests.Metrics
	sink           *sink.Sink
	status         status
}

// Run operates until the context ends, and then finishes the steps under way.
func Run(ctx context.Context, config Config) error {
	cluster, err := config.connect()
	if err != nil {
		return err
	}
	defer cluster.close()

	registry := prometheus.NewRegistry()
	o := &operator{Config: config, cluster: cluster, metrics: metrics.New(registry), requestMetrics: requests.NewMetrics(registry)}
	if o.sink, err = o.openSink(); err != nil {
		return fmt.Errorf("setting up the sink: %w", err)
	}
	for _, serve := range []func() (func(), error){func() (func(), error) { return o.serveMetrics(registry) }, o.serveEvents, o.serveHistory, o.serveWebhook} {
		stop, err := serve()
		if err != nil {
			return err
		}
		defer stop()
	}
	defer context.AfterFunc(ctx, func() { o.Log.Info("finishing the steps in progress") })()

	// An embedded server cannot be shared, so then only the holder of the Lease does anything.
	if o.NATS.URL == "" || o.Redis.URL == "" {
		return o.lead(ctx, func(ctx context.Context) error { return o.operate(ctx, always) })
	}
	return o.operate(ctx, o.lead)
}

type work func(context.Context) error

func always(ctx context.Context, do work) error { return do(ctx) }

// operate runs steps, and runs the watcher whenever this process holds the Lease.
func (o *operator) operate(ctx context.Context, whileLeading func(context.Context, work) error) error {
	servers, err := o.open()
	if err != nil {
		return err
	}
	defer servers.close()

	calls := new(errgroup.Group)
	calls.SetLimit(callsPerWorker * o.Workers)
	defer awaitBriefly(calls)
	engine := o.dispatcher(o.cluster, servers, o.metrics)
	engine.Calls, engine.Notify, engine.Memory = calls, o.cluster.notify, dispatcher.NewMemory()

	running := &backends{connections: servers, requestService: &requests.Service{
		Resources: &engine.Reader, Streams: servers.streams, Timing: o.Timing, Now: time.Now, Log: o.Log, Metrics: o.requestMetrics,
	}}
	running.consumers = o.consumers(engine, running)
	o.status.backends.Store(running)
	defer o.status.backends.Store(nil)

	ctx, stop := context.WithCancel(ctx)
	var consuming sync.WaitGroup
	defer consuming.Wait()
	defer stop()
	for _, consumer := range running.consumers {
		consuming.Go(func() { consumer.Run(ctx) })
	}

	o.Log.Info("operating", zap.String("instance", o.Instance),
		zap.Bool("embeddedNATS", o.NATS.URL == ""), zap.Bool("embeddedRedis", o.Redis.URL == ""))
	return whileLeading(ctx, func(ctx context.Context) error {
		watcher := &k8swatch.Watcher{
			Kinds: o.Dialects.Kinds(), Scope: o.Scope, Dynamic: o.cluster.dynamic, Metadata: o.cluster.metadata,
			Bus: servers.streams, Waiting: servers.redis, ResyncPeriod: o.ResyncPeriod, Log: o.Log,
		}
		o.status.watcher.Store(watcher)
		defer o.status.watcher.Store(nil)
		return watcher.Run(ctx)
	})
}

func (o *operator) consumers(engine *dispatcher.Dispatcher, b *backends) []*consumer.Consumer {
	driver := &dispatcher.Driver{Steps: engine, Waiting: b.redis, Scope: o.Scope, Timing: o.Timing, Now: time.Now, Log: o.Log, Metrics: o.metrics}
	// One wake-up for each application does all that the whole log would.
	steps := &consumer.Consumer{Name: "dispatcher", Topic: bus.Log, Latest: true, Handle: driver.Handle, Workers: o.Workers}
	if engine.StandIn = steps.StandIn; o.Relay != nil {
		// A function answers only after its call to main(), so each of those takes a worker.
		driver.Steps, steps.Workers, steps.Grace = o.Relay, (1+callsPerWorker)*o.Workers, callGrace
		o.Relay.MaxCalls = callsPerWorker * o.Workers
	}
	all := []*consumer.Consumer{
		steps,
		{Name: "requests", Topic: bus.Requests, InOrder: true, Handle: b.requestService.HandleRequest, Workers: 1},
		{Name: "outcomes", Topic: bus.Outcomes, Handle: b.requestService.HandleOutcome, Workers: (o.Workers + 3) / 4},
	}
	if o.sink != nil {
		// A sink that is new is not sent the past.
		now := time.Now()
		for _, topic := range []bus.Topic{bus.Log, bus.Outcomes} {
			all = append(all, &consumer.Consumer{Name: "sink-" + string(topic), Topic: topic, From: &now, InOrder: true, Handle: o.sink.Handle, Workers: 1})
		}
	}
	for _, c := range all {
		c.Streams, c.Log, c.Metrics = b.streams, o.Log, o.metrics
	}
	return all
}

// connections lead to NATS and Redis.
type connections struct {
	streams bus.Streams
	redis   *store.Redis
	// embedded is nil with a NATS of the user's.
	embedded *embeddedNATS
	close    func()
}

func (e *Engine) open() (*connections, error) {
	redisClient, closeRedis, err := e.Redis.open()
	if err != nil {
		return nil, fmt.Errorf("setting up Redis: %w", err)
	}
	c := &connections{streams: bus.Streams{Instance: e.Instance, Replicas: e.NATS.Replicas}, redis: store.NewRedis(redisClient, e.Instance)}
	if e.NATS.URL == "" {
		c.embedded = &embeddedNATS{folder: dataDir(e.NATS.DataDir), instance: e.Instance, log: e.Log}
		c.streams.Capacity = c.embedded.capacity.Load
	}
	jetStream, closeNATS, err := e.NATS.open(c.embedded, e.Log)
	if err != nil {
		closeRedis()
		return nil, fmt.Errorf("setting up NATS: %w", err)
	}
	c.streams.JetStream, c.close = jetStream, func() {
		closeNATS()
		closeRedis()
	}
	return c, nil
}

// dispatcher returns one that still lacks Calls and Notify.
func (e *Engine) dispatcher(c *cluster, s *connections, measured *metrics.Metrics) *dispatcher.Dispatcher {
	d := &dispatcher.Dispatcher{
		Reader: resource.Reader{Dialects: e.Dialects, Scope: e.Scope, Kubernetes: c.api, Defaults: e.Defaults}, Flink: e.Flink, Jars: e.Jars,
		Locks: s.redis, Samples: store.Samples{Redis: s.redis}, Bus: s.streams, History: history.Store{Streams: s.streams}, Now: time.Now, Log: e.Log, Metrics: measured,
		OtherOperators: &otheroperators.Finder{Client: c.client, Namespaces: e.OtherOperatorNamespaces, Own: e.Scope.Namespaces},
	}
	if e.MaxUpgrades > 0 {
		d.Upgrades = s.redis.Queue(e.MaxUpgrades, time.Minute+2*e.Timing.Poll)
	}
	return d
}

func awaitBriefly(calls *errgroup.Group) {
	done := make(chan error, 1)
	go func() { done <- calls.Wait() }()
	select {
	case <-done:
	case <-time.After(callGrace):
	}
}
