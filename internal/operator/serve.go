package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/dispatcher/requests"
)

// eventsConfig says where requests are taken by HTTP.
type eventsConfig struct {
	// Listen is empty for nowhere.
	Listen string
	// TLS has no CA. It is empty for plain HTTP.
	TLS TLSFiles
}

func (o *operator) serveMetrics(registry *prometheus.Registry) (stop func(), err error) {
	if o.Listen == "" {
		return func() {}, nil
	}
	registry.MustRegister(applicationCollector{o.status.resources, time.Now, o.status.autoscalerReports})
	server := &http.Server{Handler: probes(registry, o.status.ready)}
	if _, err := listen(server, o.Listen, "metrics and health checks", o.Log); err != nil {
		return nil, fmt.Errorf("serving metrics (--metrics-listen sets the address): %w", err)
	}
	return func() { _ = server.Close() }, nil
}

func (o *operator) serveEvents() (stop func(), err error) {
	if o.Events.Listen == "" {
		return func() {}, nil
	}
	endpoint := requests.Endpoint{Service: o.status.requestService, Reviewer: o.cluster.client}
	server := &http.Server{Handler: endpoint.Handler(), MaxHeaderBytes: 64 << 10}
	// Once it serves, the server writes to its own TLSConfig.
	encryption, err := o.Events.TLS.serverConfig()
	if server.TLSConfig = encryption; err == nil {
		_, err = listen(server, o.Events.Listen, "requests", o.Log)
	}
	if err != nil {
		return nil, fmt.Errorf("serving --events-listen: %w", err)
	}
	if encryption == nil {
		o.Log.Warn("callers' tokens travel unencrypted, unless something in front of --events-listen adds TLS; see --events-cert")
	}
	return func() { _ = server.Close() }, nil
}

// probes offers /metrics, /healthz and /readyz.
func probes(registry *prometheus.Registry, ready func(context.Context) error) *http.ServeMux {
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.Handle("GET /healthz", probe(nil))
	mux.Handle("GET /readyz", probe(ready))
	return mux
}

// probe answers 200, unless there is a check and that fails.
func probe(check func(context.Context) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 900*time.Millisecond)
		defer cancel()
		if check != nil {
			if err := check(ctx); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
		}
		_, _ = fmt.Fprintln(w, "ok")
	}
}

// listen runs the server in the background.
func listen(server *http.Server, address, what string, log *zap.Logger) (net.Addr, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	if server.TLSConfig != nil {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	server.ReadTimeout, server.IdleTimeout = 10*time.Second, 2*time.Minute
	server.ErrorLog, _ = zap.NewStdLogAt(log, zap.DebugLevel) // The level is one that it knows.
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error(what+" are no longer served", zap.Error(err))
		}
	}()
	log.Info("serving "+what, zap.Stringer("address", listener.Addr()))
	return listener.Addr(), nil
}
