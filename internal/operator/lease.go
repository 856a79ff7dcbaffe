package operator

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"time"

	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// lead does the work whenever this process holds the Lease, until the context ends or the work fails.
func (o *operator) lead(ctx context.Context, do work) error {
	host, _ := os.Hostname() // It only helps whoever reads the Lease.
	namespaces := o.Scope.Namespaces
	if o.LeaseNamespace != "" || len(namespaces) == 0 {
		namespaces = []string{cmp.Or(o.LeaseNamespace, metav1.NamespaceDefault)}
	}
	lock := newLeaseLock(o.cluster.client.CoordinationV1(), namespaces, o.Instance, host+"_"+rand.Text()[:8])
	for ctx.Err() == nil {
		if err := o.serveTerm(ctx, lock, do); err != nil {
			return err
		}
	}
	return nil
}

func (o *operator) serveTerm(ctx context.Context, lock resourcelock.Interface, do work) error {
	terms := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, ReleaseOnCancel: true,
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { terms <- term },
			OnStoppedLeading: func() {},
			OnNewLeader: func(holder string) {
				if holder != lock.Identity() && holder != "" {
					o.status.standby.Store(true)
					o.Log.Info("another process holds the Lease", zap.String("lease", lock.Describe()), zap.String("holder", holder))
				}
			},
		},
	})
	if err != nil {
		return err
	}

	// The campaign outlasts the context, so that the Lease is given up only after the work has ended.
	campaign, resign := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		elector.Run(campaign)
	}()
	defer func() { <-ended }()
	defer resign()

	select {
	case <-ctx.Done():
		return nil
	case term := <-terms:
		o.status.standby.Store(false)
		term, stop := context.WithCancel(term)
		defer stop()
		defer context.AfterFunc(ctx, stop)()
		err := do(term)
		if err == nil && ctx.Err() == nil {
			o.Log.Warn("the Lease is lost; waiting to hold it again", zap.String("lease", lock.Describe()))
		}
		return err
	}
}
