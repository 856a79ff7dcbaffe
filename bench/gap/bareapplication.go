package main

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// bareApplication starts a native application cluster for each version, with no operator.
// The wait for its first record counts from the creation of its objects, once the old cluster is gone.
type bareApplication struct{ bare }

func (b *bareApplication) deploy(ctx context.Context) error {
	if err := b.AdmitJobManager(ctx); err != nil {
		return err
	}
	_, err := b.launch(ctx, 0, "")
	return err
}

func (b *bareApplication) change(ctx context.Context, version int) (time.Time, error) {
	savepoint, err := b.stop(ctx)
	b.spare = b.serving
	if err = errors.Join(err, b.bare.settle(ctx), b.AwaitPods(ctx, 0)); err != nil {
		return time.Time{}, err
	}
	return b.launch(ctx, version, savepoint)
}

func (*bareApplication) settle(context.Context) error { return nil }

// launch gives the JobManager's pod its options from the start.
func (b *bareApplication) launch(ctx context.Context, version int, savepoint string) (began time.Time, err error) {
	if b.serving, err = b.rendered(ctx, version); err != nil {
		return began, err
	}
	b.jobID = newID()
	options := render.Cluster{Cluster: model.Cluster{Native: true}}.LaunchOptions(render.Launch{JobID: b.jobID, Path: savepoint})
	for _, object := range b.serving {
		if object.GetKind() == "Deployment" {
			err = unstructured.SetNestedField(object.Object, options, "spec", "template", "metadata", "annotations", render.LaunchOptionsAnnotation)
		}
	}
	if began = time.Now(); err == nil {
		b.flink, err = b.create(ctx, b.serving)
	}
	return began, err
}
