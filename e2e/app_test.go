//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/lab"
	"github.com/sluice-operator/sluice/internal/ledger"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	appName = "ledger"
	// patience bounds each wait. It is far above what any should take.
	patience = 4 * time.Minute
)

type (
	spec   = flinkapplication.Spec
	status = flinkapplication.Status
)

// app is the ledger job as a FlinkApplication, in a namespace of its own.
type app struct {
	t         *testing.T
	namespace string
	// data is the folder that pods see as /data.
	data string
	spec spec
	// generation is that of the last edit.
	generation int64
}

// newApp prepares an application and, apart from it, starts an operator for it.
func newApp(t *testing.T, flinkVersion string) *app {
	t.Helper()
	a := prepareApp(t, flinkVersion)
	// One version is reached through the API server, and the other directly.
	startOperator(t, a.namespace, flinkVersion == lab.Flink2)
	t.Cleanup(a.cleanUp)
	return a
}

func prepareApp(t *testing.T, flinkVersion string) *app {
	t.Helper()
	a := &app{t: t, data: t.TempDir(), namespace: newNamespace(t)}
	must(t, os.Mkdir(a.path("savepoints"), 0o777))
	for _, folder := range []string{a.data, a.path("savepoints")} {
		must(t, os.Chmod(folder, 0o777))
	}
	memory := func(amount string) flinkapplication.PodConfig {
		return flinkapplication.PodConfig{Resources: &corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse(amount),
		}}}
	}
	a.spec = spec{Parallelism: 1, FlinkVersion: flinkVersion, Deployment: flinkapplication.Deployment{
		Image: lab.Image(flinkVersion), ImagePullPolicy: corev1.PullNever,
		JarName: ledger.Jar, EntryClass: new(ledger.Class), ProgramArgs: "--ledger /data/ledger",
		FlinkConfig: dialects.Settings{
			"web.upload.dir":                        "/opt/flink",
			"execution.checkpointing.interval":      "2s",
			"execution.checkpointing.dir":           "file:///data/checkpoints",
			"execution.checkpointing.savepoint-dir": "file:///data/savepoints",
		},
		JobManagerConfig:  flinkapplication.JobManagerConfig{PodConfig: memory("1Gi")},
		TaskManagerConfig: flinkapplication.TaskManagerConfig{PodConfig: memory("1500Mi"), TaskSlots: new(int32(1))},
		Volumes:           []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: a.data}}}},
		VolumeMounts:      []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
	}}
	return a
}

// in returns the same application for a subtest, and keeps its edits.
func (a *app) in(t *testing.T) *app {
	outer := a.t
	a.t = t
	t.Cleanup(func() { a.t = outer })
	return a
}

// step runs one part of a story, and ends the story if that part fails.
func (a *app) step(name string, part func(*app)) {
	if !a.t.Run(name, func(t *testing.T) { part(a.in(t)) }) {
		a.t.FailNow()
	}
}

func (a *app) path(name string) string { return filepath.Join(a.data, name) }

func (a *app) api() dynamic.ResourceInterface {
	return resources.Resource(flinkapplication.Dialect{}.Kind().Resource()).Namespace(a.namespace)
}

// apply changes the manifest and applies it.
func (a *app) apply(edit func(*spec)) {
	a.t.Helper()
	edit(&a.spec)
	kind := flinkapplication.Dialect{}.Kind()
	manifest, err := json.Marshal(flinkapplication.FlinkApplication{
		TypeMeta:   metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: appName}, Spec: a.spec,
	})
	must(a.t, err)
	a.eventually("the manifest is applied", func() bool {
		applied, err := a.api().Patch(a.t.Context(), appName, types.ApplyPatchType, manifest, metav1.PatchOptions{FieldManager: "test"})
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			a.t.Fatal(err)
		}
		if err == nil {
			a.generation = applied.GetGeneration()
		}
		return err == nil
	})
}

// deploy applies an edit and waits until its job runs.
func (a *app) deploy(edit func(*spec)) status {
	a.t.Helper()
	a.apply(edit)
	return a.awaitRunning()
}

func unchanged(*spec) {}

func restart(s *spec) { s.RestartNonce += "x" }

func decodeStatus(object *unstructured.Unstructured) (status, error) {
	var decoded flinkapplication.FlinkApplication
	encoded, err := object.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(encoded, &decoded)
	}
	return decoded.Status, err
}

func (a *app) status() (status, error) {
	object, err := a.api().Get(context.Background(), appName, metav1.GetOptions{})
	if err != nil {
		return status{}, err
	}
	return decodeStatus(object)
}

func (a *app) eventually(what string, holds func() bool) {
	a.t.Helper()
	err := wait.PollUntilContextTimeout(context.Background(), 200*time.Millisecond, patience, true,
		func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		last, _ := a.status()
		a.t.Fatalf("waited in vain until %s; the phase is %s: %s", what, last.Phase, last.Reason)
	}
}

// await returns the first status of the last edit that satisfies the condition.
func (a *app) await(what string, holds func(status) bool) (last status) {
	a.t.Helper()
	a.eventually(what, func() bool {
		var err error
		last, err = a.status()
		return err == nil && last.ObservedGeneration >= a.generation && holds(last)
	})
	return last
}

// awaitPhase waits until the application settles, which has to be in that phase.
func (a *app) awaitPhase(phase model.Phase) status {
	a.t.Helper()
	settled := a.await("it settles in "+string(phase), func(s status) bool {
		return !meta.IsStatusConditionTrue(s.Conditions, model.ConditionReconciling) &&
			(s.Phase != string(model.Running) || phase != model.Finished && phase != model.Failed)
	})
	if settled.Phase != string(phase) {
		a.t.Fatalf("it settled in %s, not in %s: %s", settled.Phase, phase, settled.Reason)
	}
	return settled
}

func (a *app) awaitRunning() status {
	a.t.Helper()
	running := a.awaitPhase(model.Running)
	a.awaitRecords(running.JobStatus.JobID)
	return running
}

// awaitReason waits until the status gives a reason with all the words.
func (a *app) awaitReason(words ...string) {
	a.t.Helper()
	a.await("the reason mentions "+strings.Join(words, " and "), func(s status) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s.Reason, word) })
	})
}

// awaitEvent returns the message of the newest Kubernetes Event with the reason.
func (a *app) awaitEvent(reason string) (message string) {
	a.t.Helper()
	a.eventually("there is an Event "+reason, func() bool {
		events, err := client.CoreV1().Events(a.namespace).List(a.t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
		if err != nil || len(events.Items) == 0 {
			return false
		}
		message = events.Items[len(events.Items)-1].Message
		return true
	})
	return message
}

// delete returns when the resource and all its children are gone.
func (a *app) delete(propagation metav1.DeletionPropagation) {
	a.t.Helper()
	must(a.t, a.api().Delete(a.t.Context(), appName, metav1.DeleteOptions{PropagationPolicy: &propagation}))
	a.awaitGone()
}

func (a *app) awaitGone() {
	a.t.Helper()
	a.eventually("nothing is left", func() bool {
		_, err := a.status()
		return apierrors.IsNotFound(err) && len(a.leftovers()) == 0
	})
	a.generation = 0
}

// cleanUp frees the node for the next test, while the operator is still there.
func (a *app) cleanUp() {
	ctx := context.Background()
	if a.t.Failed() {
		a.dumpPods()
	}
	if _, err := a.api().Patch(ctx, appName, types.MergePatchType, []byte(`{"spec":{"deleteMode":"None"}}`), metav1.PatchOptions{}); err == nil {
		must(a.t, a.api().Delete(ctx, appName, metav1.DeleteOptions{}))
		a.awaitGone()
	}
}
