package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
	"github.com/sluice-operator/sluice/store"
)

// filling is how long a job's series of samples takes to reach its full length.
const filling = 10 * time.Minute

// autoscaledAtRest turns every application's autoscaler on, under a load that its job has the right size for.
func (s *site) autoscaledAtRest(ctx context.Context, f *fleet) (usage, error) {
	s.node.world.SetLoad(flink.Load{Rate: func(time.Time) float64 { return 75 }, Cost: 10 * time.Millisecond})
	// A stateless job gets no trial search, whose writes would fall into this time.
	edit := f.merge(`{"flinkConfiguration": {"job.autoscaler.enabled": "true"}, "job": {"upgradeMode": "stateless"}}`)
	before := s.node.submitted(f.names...)
	if err := errors.Join(atOnce(ctx, f.names, edit), idle.Sleep(ctx, filling-settling)); err != nil {
		return usage{}, err
	}
	used, err := s.atRest(ctx)
	if restarted := s.node.submitted(f.names...) - before; restarted > 0 {
		return usage{}, fmt.Errorf("%d jobs were restarted", restarted)
	}
	return used, errors.Join(err, s.checkBalanced(ctx, f))
}

// checkBalanced fails if an autoscaler has no verdict, as one without samples would cost less.
func (s *site) checkBalanced(ctx context.Context, f *fleet) error {
	options, err := redis.ParseURL(s.redis.URL())
	if err != nil {
		return err
	}
	client := redis.NewClient(options)
	defer func() { _ = client.Close() }()
	var refs []model.Ref
	for _, name := range f.names {
		refs = append(refs, model.Ref{Kind: f.kind.Kind, Namespace: f.namespaces[name], Name: name})
	}
	reports, err := store.Samples{Redis: store.NewRedis(client, instance)}.Reports(ctx, refs...)
	for i, report := range reports {
		if report == nil || report.Advice.Verdict != model.Balanced {
			return fmt.Errorf("the autoscaler of %s reports %+v", refs[i], report)
		}
	}
	return err
}
