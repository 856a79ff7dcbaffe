package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/render"
)

// Neither is longer than Sluice's shortest interval for the same wait.
const (
	savepointPoll = 10 * time.Millisecond
	clusterPoll   = 100 * time.Millisecond
)

// bare upgrades by REST calls, with no operator. Its clusters are the objects that `sluice render` prints.
type bare struct {
	*site
	flink *flinkclient.Client
	jobID string
	// serving are the objects of the job's cluster, and spare those of the one before.
	serving, spare []*unstructured.Unstructured
}

func (b *bare) deploy(ctx context.Context) (err error) {
	if b.serving, err = b.rendered(ctx, 0); err != nil {
		return err
	}
	if b.flink, err = b.start(ctx, b.serving); err != nil {
		return err
	}
	if err := b.submit(ctx, 0, ""); err != nil {
		return err
	}
	if b.row.way == bareWarm {
		// A cluster is warm once it has been through a stop and a restore.
		_, err = b.round(ctx, b, 0)
	}
	return err
}

func (b *bare) change(ctx context.Context, version int) (began time.Time, err error) {
	next := b.flink
	var starting time.Duration
	if b.row.way == bareCold {
		b.spare = b.serving
		if b.serving, err = b.rendered(ctx, version); err != nil {
			return began, err
		}
		began = time.Now()
		if next, err = b.start(ctx, b.serving); err != nil {
			return began, err
		}
		starting = time.Since(began)
	}
	savepoint, err := b.stop(ctx)
	if err != nil {
		return began, err
	}
	// The yardstick is a start plus a submission, so the stop between them does not count.
	began, b.flink = time.Now().Add(-starting), next
	return began, b.submit(ctx, version, savepoint)
}

func (b *bare) settle(ctx context.Context) (err error) {
	for _, object := range b.spare {
		err = errors.Join(err, b.API(object).Delete(ctx, object.GetName(), metav1.DeleteOptions{}))
	}
	return err
}

// rendered returns the workloads of a version's cluster, and the Service by which they find each other.
func (b *bare) rendered(ctx context.Context, version int) (objects []*unstructured.Unstructured, err error) {
	manifest, err := b.manifest(version)
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, b.sluice, "render", "--namespace", b.Namespace, "-f", "-")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(manifest), &complaints
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("sluice render: %w\n%s", err, &complaints)
	}
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(output)); ; {
		object := new(unstructured.Unstructured)
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if role := object.GetLabels()[render.RoleLabel]; role != "" && role != render.RoleStableService {
			objects = append(objects, object)
		}
	}
}

// start creates a cluster, and returns when its TaskManager has registered.
func (b *bare) start(ctx context.Context, objects []*unstructured.Unstructured) (flink *flinkclient.Client, err error) {
	if flink, err = b.create(ctx, objects); err != nil {
		return nil, err
	}
	return flink, testbed.Await(ctx, clusterPoll, "the cluster has a slot", func(ctx context.Context) (bool, error) {
		registered, silent := flink.TaskManagers(ctx)
		return silent == nil && len(registered) > 0 && registered[0].FreeSlots > 0, nil
	})
}

// create returns when the cluster's JobManager has an address.
func (b *bare) create(ctx context.Context, objects []*unstructured.Unstructured) (flink *flinkclient.Client, err error) {
	for _, object := range objects {
		if _, err := b.API(object).Create(ctx, object, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
	}
	jobManager := labels.Set{render.ClusterLabel: objects[0].GetLabels()[render.ClusterLabel], render.RoleLabel: render.RoleJobManager}
	err = testbed.Await(ctx, clusterPoll, "the JobManager has an address", func(ctx context.Context) (bool, error) {
		pods, err := b.Client.CoreV1().Pods(b.Namespace).List(ctx, metav1.ListOptions{LabelSelector: jobManager.String()})
		if err == nil && len(pods.Items) > 0 && pods.Items[0].Status.PodIP != "" {
			flink = b.FlinkAt(pods.Items[0])
		}
		return flink != nil, err
	})
	return flink, err
}

func (b *bare) stop(ctx context.Context) (path string, err error) {
	if b.row.handOver == byCheckpoint {
		return b.cancel(ctx)
	}
	request := flinkclient.SavepointRequest{TriggerID: newID(), Native: b.row.handOver == byNativeSavepoint}
	if _, err := b.flink.Stop(ctx, b.jobID, request); err != nil {
		return "", err
	}
	var savepoint flinkclient.Savepoint
	err = testbed.Await(ctx, savepointPoll, "the savepoint is taken", func(ctx context.Context) (_ bool, err error) {
		savepoint, err = b.flink.Savepoint(ctx, b.jobID, request.TriggerID)
		return savepoint.Done, err
	})
	if savepoint.Failure != "" {
		return "", errors.New(savepoint.Failure)
	}
	return savepoint.Path, err
}

// cancel ends the job after a new checkpoint, and takes the path of the newest one from the storage.
func (b *bare) cancel(ctx context.Context) (path string, err error) {
	request := flinkclient.CheckpointRequest{TriggerID: newID(), Incremental: true}
	if err := b.flink.TriggerCheckpoint(ctx, b.jobID, request); err != nil {
		return "", err
	}
	err = errors.Join(testbed.Await(ctx, savepointPoll, "the checkpoint is taken", func(ctx context.Context) (bool, error) {
		checkpoint, err := b.flink.CheckpointProgress(ctx, b.jobID, request.TriggerID)
		return checkpoint.Done, err
	}), b.flink.Cancel(ctx, b.jobID), testbed.Await(ctx, savepointPoll, "the job is cancelled", func(ctx context.Context) (bool, error) {
		jobs, err := b.flink.Jobs(ctx)
		return !slices.ContainsFunc(jobs, func(job flinkclient.Job) bool { return !job.State.Terminal() }), err
	}))
	retained, _ := filepath.Glob(b.Path("checkpoints/" + b.jobID + "/chk-*/_metadata")) // The pattern is well formed.
	if err != nil || len(retained) != 1 {
		return "", errors.Join(err, fmt.Errorf("the job has left %d checkpoints", len(retained)))
	}
	return "file:///data" + strings.TrimPrefix(filepath.Dir(retained[0]), b.Folder), nil
}

func (b *bare) submit(ctx context.Context, version int, savepoint string) error {
	b.jobID = newID()
	return b.flink.Run(ctx, flinkclient.Submission{Program: b.row.program(version), JobID: b.jobID, SavepointPath: savepoint})
}

func newID() string {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // It never fails.
	return hex.EncodeToString(id)
}
