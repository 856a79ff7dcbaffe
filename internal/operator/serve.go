package operator

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/k8swatch"
	"github.com/sluice-operator/sluice/store"
)

// status holds the parts that are running now. A process that waits for the Lease has none, or no watcher.
type status struct {
	backends atomic.Pointer[backends]
	watcher  atomic.Pointer[k8swatch.Watcher]
	// standby is set once another process has been seen to hold the Lease.
	standby atomic.Bool
}

type backends struct {
	consumer *dispatcher.Consumer
	redis    *store.Redis
}

// ready is nil for a process that waits its turn for the Lease, or a rolling update could never replace the holder.
func (s *status) ready(ctx context.Context) error {
	var problems []error
	if b := s.backends.Load(); b != nil {
		if !b.consumer.Attached() {
			problems = append(problems, errors.New("NATS JetStream is away"))
		}
		if err := b.redis.Ping(ctx); err != nil {
			problems = append(problems, fmt.Errorf("no answer from Redis: %w", err))
		}
	}
	switch w := s.watcher.Load(); {
	case w == nil && !s.standby.Load():
		problems = append(problems, errors.New("no process is known to hold the Lease and watch the cluster"))
	case w != nil && !w.Synced():
		problems = append(problems, errors.New("the watcher has not listed the cluster's objects yet"))
	}
	return errors.Join(problems...)
}

func (s *status) resources() []*kube.Resource {
	if w := s.watcher.Load(); w != nil {
		return w.Resources()
	}
	return nil
}

// serve offers /metrics, /healthz and /readyz.
func (o *operator) serve(registry *prometheus.Registry) (stop func(), err error) {
	if o.Listen == "" {
		return func() {}, nil
	}
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		applicationCollector{o.status.resources, time.Now})

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 900*time.Millisecond)
		defer cancel()
		if err := o.status.ready(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})

	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return nil, fmt.Errorf("serving metrics (--metrics-listen moves them): %w", err)
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			o.Log.Error("metrics are no longer served", zap.Error(err))
		}
	}()
	o.Log.Info("serving metrics and health checks", zap.Stringer("address", listener.Addr()))
	return func() { _ = server.Close() }, nil
}
