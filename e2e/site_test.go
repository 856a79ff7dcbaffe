//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	appName = "ledger"
	// patience bounds each wait. It is far above what any should take.
	patience = 4 * time.Minute
)

// site is where a story takes place: a namespace, and a folder that its pods share with the test.
type site struct {
	// t is that of the step under way.
	t         *testing.T
	namespace string
	// data is the folder that pods see as /data.
	data      string
	residents []*resident
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, data: t.TempDir(), namespace: newNamespace(t)}
	must(t, os.Mkdir(s.path("savepoints"), 0o777))
	for _, folder := range []string{s.data, s.path("savepoints")} {
		must(t, os.Chmod(folder, 0o777))
	}
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.data, name) }

var dataMount = corev1.VolumeMount{Name: "data", MountPath: "/data"}

func (s *site) dataVolume() corev1.Volume {
	return corev1.Volume{Name: dataMount.Name, VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: s.data}}}
}

// provision stands in for a provisioner: it offers the folder as one volume of the storage class.
func (s *site) provision(folder, class string, mode corev1.PersistentVolumeAccessMode) {
	s.t.Helper()
	t, volumes := s.t, client.CoreV1().PersistentVolumes()
	volume, err := volumes.Create(t.Context(), &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName: class, AccessModes: []corev1.PersistentVolumeAccessMode{mode},
			Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("4Gi")},
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}},
		},
	}, metav1.CreateOptions{})
	must(t, err)
	t.Cleanup(func() { must(t, volumes.Delete(context.Background(), volume.Name, metav1.DeleteOptions{})) })
}

// run runs one step of a story, and ends the story if that step fails.
func (s *site) run(name string, step func()) {
	if !s.try(name, step) {
		s.t.FailNow()
	}
}

// try runs one step of a story, which goes on even if that step fails.
func (s *site) try(name string, step func()) (passed bool) {
	story := s.t
	defer func() { s.t = story }()
	return story.Run(name, func(t *testing.T) {
		s.t = t
		step()
	})
}

func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	err := wait.PollUntilContextTimeout(context.Background(), 200*time.Millisecond, patience, true,
		func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		s.t.Fatalf("waited in vain until %s: %v", what, s.residents)
	}
}

// awaitEvent returns the message of the newest Kubernetes Event with the reason.
func (s *site) awaitEvent(reason string) string {
	s.t.Helper()
	return s.awaitEventWith("reason=" + reason)
}

func (s *site) awaitEventWith(fields string) (message string) {
	s.t.Helper()
	s.eventually("there is an Event with "+fields, func() bool {
		events, err := client.CoreV1().Events(s.namespace).List(s.t.Context(), metav1.ListOptions{FieldSelector: fields})
		if err != nil || len(events.Items) == 0 {
			return false
		}
		message = events.Items[len(events.Items)-1].Message
		return true
	})
	return message
}

func (s *site) awaitEmpty() {
	s.t.Helper()
	var left []string
	defer func() {
		if len(left) > 0 {
			s.t.Logf("these are left: %v", left)
		}
	}()
	s.eventually("nothing is left", func() bool { left = s.leftovers(); return len(left) == 0 })
}

// vacate frees the node for the next test. The operator must still be there.
func (s *site) vacate() {
	if s.t.Failed() {
		s.dumpPods()
	}
	for _, r := range slices.Backward(s.residents) {
		if err := r.api().Delete(context.Background(), r.name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			must(s.t, err)
		}
	}
	for _, r := range s.residents {
		r.awaitGone()
	}
	s.awaitEmpty()
}
