package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// resources holds the one custom resource of a run, and implements kube.Resources.
type resources struct {
	table[kube.Resource, *kube.Resource]
	// earlier holds the last few versions, for stale reads.
	earlier []*kube.Resource
}

func (r *resources) current() *kube.Resource {
	resource, _ := r.find(appName)
	return resource
}

func (r *resources) remember(resource *kube.Resource) {
	const kept = 4
	r.earlier = append(r.earlier[max(len(r.earlier)-kept, 0):], resource)
}

// change is an edit of anything but the status, which the watcher reports.
func (r *resources) change(edit func(*kube.Resource)) {
	resource := r.edit(appName, edit)
	if resource != nil && resource.DeletionTimestamp != nil && len(resource.Finalizers) == 0 {
		r.remove(appName)
		r.tell("cluster", "the resource is gone")
	}
	r.bus.watch(events.ResourceChanged)
}

// Get may answer a step's first read from the past, as a cache would.
func (r *resources) Get(ctx context.Context, _ kube.Kind, namespace, name string) (*kube.Resource, error) {
	t := r.working
	resource, err := r.table.Get(ctx, namespace, name)
	if t.reads++; t.reads == 1 && err == nil && r.suffers(staleRead, 0.5) {
		return pick(r.world, r.earlier), nil
	}
	return resource, err
}

func (r *resources) SetStatus(_ context.Context, _ kube.Kind, seen *kube.Resource, status json.RawMessage) (written *kube.Resource, err error) {
	err = r.call(true, func() error {
		if r.suffers(writeConflict, 1) {
			r.edit(appName, func(*kube.Resource) {})
		}
		if err := r.stillAs(seen); err != nil {
			return err
		}
		before := r.current()
		written = r.edit(appName, func(resource *kube.Resource) { resource.Status = status })
		r.statusWrites++
		r.checkEdge(phaseIn(before.Status), phaseIn(status))
		if r.timeline != nil {
			r.tellStatus(before, written)
		}
		return nil
	})
	return written, err
}

func (r *resources) SetFinalizers(_ context.Context, _ kube.Kind, seen *kube.Resource, finalizers []string) error {
	return r.write("set the finalizer", seen, func() error {
		err := r.stillAs(seen)
		if err == nil {
			r.change(func(resource *kube.Resource) { resource.Finalizers = slices.Clone(finalizers) })
		}
		return err
	})
}

// phaseIn finds the phase without decoding the status, which would double the cost of a write.
func phaseIn(status []byte) model.Phase {
	_, rest, found := bytes.Cut(status, []byte(`"phase":"`))
	if !found {
		return model.New
	}
	phase, _, _ := bytes.Cut(rest, []byte(`"`))
	return model.Phase(phase)
}

func (w *world) checkEdge(from, to model.Phase) {
	if from == to {
		return
	}
	w.coverage[edgeItem(functions.Edge{From: from, To: to})]++
	if !functions.Legal(from, to) {
		w.violate("there is no edge from %s to %s", from, to)
	}
	w.ambush(to)
}

func (w *world) tellStatus(before, after *kube.Resource) {
	old, now := w.stateOf(before), w.stateOf(after)
	if old.Phase != now.Phase || old.Reason != now.Reason {
		w.tell("status", "%s %s: %s", now.Phase, now.Stall, now.Reason)
	}
}
