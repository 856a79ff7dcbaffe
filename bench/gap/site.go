package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/minio/minio-go/v7"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/testing/lab/servers"
)

const (
	// patience bounds each wait. It is far above what any should take.
	patience = 4 * time.Minute
	// leisurely is the interval of the waits that are not part of what is measured.
	leisurely = 200 * time.Millisecond
)

// site is where a row runs: a namespace, and a folder that its pods see as /data.
type site struct {
	*bench
	row               row
	namespace, folder string
	// s3 is set for a row whose state is in a bucket. The bucket is named after the namespace.
	s3          *minio.Client
	lastStarted *servers.Process
	// cleanUps run last to first, before the namespace goes.
	cleanUps []func(context.Context) error
}

func (b *bench) newSite(ctx context.Context, r row) (*site, error) {
	folder, err := os.MkdirTemp(b.lab.Dir(), "bench-")
	if err != nil {
		return nil, err
	}
	named := metav1.ObjectMeta{GenerateName: "bench-"}
	namespace, err := b.client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: named}, metav1.CreateOptions{})
	if err := errors.Join(err, os.Chmod(folder, 0o777)); err != nil {
		return nil, errors.Join(err, os.Remove(folder))
	}
	return &site{bench: b, row: r, namespace: namespace.Name, folder: folder}, nil
}

func (s *site) path(name string) string { return filepath.Join(s.folder, name) }

func (s *site) manifest(version int) ([]byte, error) {
	settings := maps.Clone(s.settings)
	if s.row.onS3 {
		maps.Copy(settings, s.bucketSettings())
	}
	return s.row.manifest(version, s.folder, settings)
}

func (s *site) api(object *unstructured.Unstructured) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return s.resources.Resource(resource).Namespace(s.namespace)
}

func await(ctx context.Context, interval time.Duration, what string, holds wait.ConditionWithContextFunc) error {
	if err := wait.PollUntilContextTimeout(ctx, interval, patience, true, holds); err != nil {
		return fmt.Errorf("waiting until %s: %w", what, err)
	}
	return nil
}

func (s *site) pods(ctx context.Context) ([]corev1.Pod, error) {
	list, err := s.client.CoreV1().Pods(s.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// awaitPods waits until there are no more than so many. It cuts short the grace of those that are going.
func (s *site) awaitPods(ctx context.Context, most int) error {
	return await(ctx, leisurely, "the other pods are gone", func(ctx context.Context) (bool, error) {
		pods, err := s.pods(ctx)
		for _, pod := range pods {
			if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace > 1 {
				// It may be gone already. If the call fails otherwise, the next look repeats it.
				_ = s.client.CoreV1().Pods(s.namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(1))
			}
		}
		return len(pods) <= most, err
	})
}

func (s *site) flinkAt(pod corev1.Pod) *flinkclient.Client {
	return flinkclient.New("http://"+net.JoinHostPort(pod.Status.PodIP, "8081"), s.toPods)
}

// jobs lists those of every JobManager that answers, by their ids.
func (s *site) jobs(ctx context.Context, pods []corev1.Pod) map[string]flinkclient.Job {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	all := map[string]flinkclient.Job{}
	for _, pod := range pods {
		listed, _ := s.flinkAt(pod).Jobs(ctx) // A TaskManager refuses the call.
		for _, job := range listed {
			all[job.ID] = job
		}
	}
	return all
}

// keep saves a log, if logs are wanted.
func (s *site) keep(name string, log []byte) error {
	if s.logs == "" {
		return nil
	}
	folder := filepath.Join(s.logs, s.row.name, s.namespace)
	return errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, name+".log"), log, 0o644))
}

func (s *site) keepPodLogs(ctx context.Context) error {
	if s.logs == "" {
		return nil
	}
	pods, err := s.pods(ctx)
	for _, pod := range pods {
		if log, absent := s.client.CoreV1().Pods(s.namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx); absent == nil {
			err = errors.Join(err, s.keep(pod.Name, log))
		}
	}
	return err
}

// vacate frees the machine for the next row.
func (s *site) vacate(ctx context.Context) error {
	err := s.keepPodLogs(ctx)
	for _, cleanUp := range slices.Backward(s.cleanUps) {
		err = errors.Join(err, cleanUp(ctx))
	}
	return errors.Join(err,
		// The namespace's controller would begin only after 5 s.
		s.client.AppsV1().Deployments(s.namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}),
		s.client.CoreV1().Namespaces().Delete(ctx, s.namespace, metav1.DeleteOptions{}),
		s.awaitPods(ctx, 0), os.RemoveAll(s.folder), s.removeBucket(ctx))
}
