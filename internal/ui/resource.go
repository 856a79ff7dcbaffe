package ui

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/view"
)

// resourceUpdate is all that the page of one resource shows. What a pointer leads to is never changed.
type resourceUpdate struct {
	Ref    events.Ref   `json:"ref"`
	Detail *view.Detail `json:"detail,omitempty"`
	// Problem says why the Detail is missing or out of date.
	Problem    string           `json:"problem,omitempty"`
	History    *historyUpdate   `json:"history,omitempty"`
	Autoscaler *view.Autoscaler `json:"autoscaler,omitempty"`
	// AutoscalerProblem says why its figures are missing.
	AutoscalerProblem string `json:"autoscalerProblem,omitempty"`

	missing bool
}

// resourceFeed follows one resource for one page.
type resourceFeed struct {
	mu     sync.Mutex
	latest resourceUpdate
}

func (s Server) follow(ctx context.Context, ref events.Ref) *resourceFeed {
	feed := &resourceFeed{latest: resourceUpdate{Ref: ref}}
	if err := ref.Validate(); err != nil {
		feed.latest.Problem = "This cannot be the name of a resource: " + err.Error()
		return feed
	}
	go feed.followHistory(ctx, s.History, ref)
	go feed.pollDetail(ctx, s.Describe, model.Ref(ref))
	go feed.pollAutoscaler(ctx, s, model.Ref(ref))
	return feed
}

// autoscalerInterval is a little shorter than the time between two samples.
const autoscalerInterval = 10 * time.Second

func (s *resourceFeed) pollAutoscaler(ctx context.Context, server Server, ref model.Ref) {
	for more := true; more; more = idle.For(ctx, autoscalerInterval) {
		shown, err := server.DescribeAutoscaler(ctx, ref)
		s.change(func(update *resourceUpdate) {
			if update.Autoscaler, update.AutoscalerProblem = shown, ""; err != nil {
				update.AutoscalerProblem = "The autoscaler's figures cannot be read: " + err.Error()
			}
		})
	}
}

func (s *resourceFeed) pollDetail(ctx context.Context, describe Describer, ref model.Ref) {
	for {
		detail, err := describe(ctx, ref)
		s.change(func(update *resourceUpdate) {
			switch update.missing, update.Problem = errors.Is(err, view.ErrNotFound), ""; {
			case err == nil:
				update.Detail = &detail
			case update.missing:
				update.Detail = nil
			default:
				update.Problem = "The resource cannot be read: " + err.Error()
			}
		})
		if !idle.For(ctx, probeInterval) {
			return
		}
	}
}

func (s *resourceFeed) change(edit func(*resourceUpdate)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.latest)
}

func (s *resourceFeed) update(current outage) resourceUpdate {
	s.mu.Lock()
	defer s.mu.Unlock()
	update := s.latest
	if update.Problem != "" {
		current = outage{Label: "The resource cannot be read"}
	}
	if update.Detail != nil && current != (outage{}) {
		update.Detail = new(update.Detail.Unconfirmed(current.Label))
	}
	if update.missing {
		update.Problem = "This resource does not exist."
		if past := update.History; past != nil && len(past.Rollouts) > 0 {
			update.Problem, update.History = "This resource has been deleted.", &historyUpdate{Timeline: past.Clone(), Problem: past.Problem}
			update.History.EndWithDeletion()
		}
	}
	return update
}
