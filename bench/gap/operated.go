package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

const (
	// misfit is how Flink says that state belongs to no operator of the job.
	misfit = "Cannot map checkpoint/savepoint state"
	// missing begins the name of a class that no jar has.
	missing = "NoSuchJob"
)

// operated upgrades by editing a resource, and leaves the rest to an operator.
type operated struct {
	*site
	// applied is the resource as the last edit left it.
	applied *unstructured.Unstructured
	version int
}

// status has what Sluice and its peers say of their progress.
type status struct {
	model.Status
	Phase          string `json:"phase"`
	LifecycleState string
	JobStatus      struct{ State model.JobStatus }
	Components     struct{ Job struct{ State string } }
	Revision       struct{ CurrentRevision, NextRevision string }
}

func (o *operated) deploy(ctx context.Context) error {
	// It runs after the operator has ended, which might otherwise put its finalizer back.
	o.CleanUps = append(o.CleanUps, o.release)
	if err := errors.Join(o.AdmitJobManager(ctx), o.startOperator(ctx)); err != nil {
		return err
	}
	if _, err := o.change(ctx, 0); err != nil {
		return err
	}
	return o.settle(ctx)
}

func (o *operated) change(ctx context.Context, version int) (time.Time, error) {
	if o.row.change == lostJobManager && version > 0 {
		return time.Now(), o.Client.CoreV1().Pods(o.Namespace).DeleteCollection(ctx, *metav1.NewDeleteOptions(1),
			metav1.ListOptions{LabelSelector: render.RoleLabel + "=" + render.RoleJobManager})
	}
	manifest, err := o.manifest(version)
	if err != nil {
		return time.Time{}, err
	}
	object := new(unstructured.Unstructured)
	if err := yaml.Unmarshal(manifest, object); err != nil {
		return time.Time{}, err
	}
	began := time.Now()
	applied, err := o.API(object).Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "bench", Force: true})
	if err == nil {
		o.applied, o.version = applied, version
	}
	return began, err
}

func (o *operated) settle(ctx context.Context) error {
	toBeRefused := o.row.change.isRefused() && o.version > 0
	return testbed.Await(ctx, testbed.Leisurely, "the resource settles", func(ctx context.Context) (bool, error) {
		s, err := o.status(ctx)
		switch {
		case err != nil:
			return false, err
		case o.row.way.isLyft():
			return s.Phase == string(model.Running), nil
		case o.row.way == spotifyDefaults:
			return s.Components.Job.State == string(model.Running) && s.Revision.CurrentRevision == s.Revision.NextRevision, nil
		case o.row.change == lostJobManager:
			// Sluice withholds Ready for minutes from a job that keeps losing its JobManager.
			return s.Sluice != nil && s.Sluice.Phase == model.Running, nil
		case s.ObservedGeneration < o.applied.GetGeneration():
			return false, nil
		case o.row.way == apacheDefaults:
			return s.LifecycleState == "STABLE" && s.JobStatus.State == model.JobRunning, nil
		case meta.IsStatusConditionTrue(s.Conditions, model.ConditionStalled):
			reason := meta.FindStatusCondition(s.Conditions, model.ConditionStalled).Message
			if toBeRefused && (strings.Contains(reason, misfit) || strings.Contains(reason, missing)) {
				return true, nil
			}
			return false, fmt.Errorf("it stalled: %s", reason)
		default:
			return !toBeRefused && meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady), nil
		}
	})
}

func (o *operated) status(ctx context.Context) (s status, err error) {
	object, err := o.API(o.applied).Get(ctx, o.applied.GetName(), metav1.GetOptions{})
	if err != nil {
		return s, err
	}
	text, err := json.Marshal(object.Object["status"])
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(text, &s)
}

// release takes the finalizers off the resource and its snapshots, so that the namespace can go without an operator.
func (o *operated) release(ctx context.Context) error {
	if o.applied == nil {
		return nil
	}
	kinds := []*unstructured.Unstructured{o.applied}
	if o.row.kind == deployment {
		snapshot := o.applied.DeepCopy()
		snapshot.SetKind("FlinkStateSnapshot")
		kinds = append(kinds, snapshot)
	}
	for _, kind := range kinds {
		list, err := o.API(kind).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, item := range list.Items {
			patch := []byte(`{"metadata": {"finalizers": null}}`)
			if _, err := o.API(kind).Patch(ctx, item.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				return err
			}
		}
	}
	return nil
}
