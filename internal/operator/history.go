package operator

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/locate"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/store"
)

// historyConfig says how the commands reach the history. With the zero value, it is not served.
type historyConfig struct {
	// InPod serves it where a port-forward leads.
	InPod bool
	// AddressDir is the folder in which a process outside the cluster records its address and a token.
	AddressDir string
}

// serveHistory listens on loopback only. It is no reason to stop if that fails.
func (o *operator) serveHistory() (stop func(), err error) {
	if o.History == (historyConfig{}) {
		return func() {}, nil
	}
	handler, port := history.Server{Source: o.historyOf, AutoscalerReport: o.autoscalerReport}, locate.PodPort
	if !o.History.InPod {
		handler.Token, port = rand.Text(), 0
	}
	server, unregister := &http.Server{Handler: handler}, func() {}
	address, err := listen(server, fmt.Sprintf("127.0.0.1:%d", port), "histories", o.Log)
	if err == nil && !o.History.InPod {
		unregister, err = locate.Register(o.History.AddressDir, o.Instance, history.Client{Address: address.String(), Token: handler.Token})
	}
	if err != nil {
		o.Log.Warn("`sluice history` will not find this process", zap.Error(err))
	}
	return func() {
		unregister()
		_ = server.Close()
	}, nil
}

func (o *operator) historyOf(ctx context.Context, ref events.Ref) history.Source {
	b := o.status.backends.Load()
	if b == nil || !o.Scope.Covers(ref.Namespace) || ref.Kind != "" && o.Dialects.For(ref.Kind) == nil {
		return nil
	}
	_, _ = b.streams.Ensure(ctx, bus.History) // Before the first decision it is missing. Any other failure is met again in reading.
	return history.Store{Streams: b.streams}
}

func (o *operator) autoscalerReport(ctx context.Context, ref events.Ref) (*samples.Report, error) {
	b := o.status.backends.Load()
	if b == nil {
		return nil, history.ErrNotHere
	}
	return store.Samples{Redis: b.redis}.Report(ctx, model.Ref(ref))
}
