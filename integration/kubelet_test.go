//go:build integration

package integration

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// kubelet stands in for the scheduler and the nodes of one namespace. Its pods run the simulated Flink.
type kubelet struct {
	world *flink.World
	api   typedcorev1.PodInterface
	// intercept, if set, sees each request before a JobManager does.
	intercept atomic.Pointer[func(*http.Request)]
	// foreign, if set, starts the containers of pods that Sluice has not made.
	foreign atomic.Pointer[func(*container) error]

	mu         sync.Mutex
	containers map[types.UID]*container
	// listeners stay open to the end, so that a dead JobManager's port never leads to something else.
	listeners []*httptest.Server
}

type container struct {
	pod *corev1.Pod
	// jobManager is the one that the container runs or, for a TaskManager, has registered with.
	jobManager    *flink.JobManager
	address, port string
}

func (c *container) is(role string) bool { return c.pod.Labels[render.RoleLabel] == role }

func (c *container) cluster() string {
	return c.pod.Labels[render.UIDLabel] + "/" + c.pod.Labels[render.IncarnationLabel]
}

func (s *scene) startKubelet() *kubelet {
	k := &kubelet{world: flink.NewWorld(flink.WallClock()), api: shared.client.CoreV1().Pods(s.namespace), containers: map[types.UID]*container{}}
	factory := informers.NewSharedInformerFactoryWithOptions(shared.client, 0, informers.WithNamespace(s.namespace))
	lister := factory.Core().V1().Pods().Lister()
	factory.Start(s.Context().Done())

	var running sync.WaitGroup
	running.Go(func() {
		wait.UntilWithContext(s.Context(), func(ctx context.Context) {
			pods, _ := lister.List(labels.Everything())
			if err := k.sync(ctx, pods); err != nil && ctx.Err() == nil {
				s.Log("the kubelet will try again:", err)
			}
		}, 50*time.Millisecond)
	})
	s.Cleanup(func() {
		running.Wait()
		factory.Shutdown()
		for _, listener := range k.listeners {
			listener.CloseClientConnections()
			listener.Close()
		}
	})
	return k
}

func (k *kubelet) sync(ctx context.Context, pods []*corev1.Pod) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	wanted := map[types.UID]bool{}
	for _, pod := range pods {
		wanted[pod.UID] = pod.DeletionTimestamp == nil
	}
	for uid, c := range k.containers {
		if !wanted[uid] {
			k.stop(c)
		}
	}
	for _, pod := range pods {
		err = errors.Join(err, kube.IgnoreOvertaken(k.advance(ctx, pod)))
	}
	for _, tm := range k.containers {
		for _, jm := range k.containers {
			if tm.is(render.RoleTaskManager) && jm.is(render.RoleJobManager) && tm.cluster() == jm.cluster() {
				tm.jobManager = jm.jobManager
				tm.jobManager.AddTaskManager(tm.pod.Name, taskSlots)
			}
		}
	}
	return err
}

func (k *kubelet) advance(ctx context.Context, pod *corev1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return k.api.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
	case pod.Spec.NodeName == "":
		// A pod without a node would vanish on deletion, without waiting for its container.
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: "node"}}
		return k.api.Bind(ctx, binding, metav1.CreateOptions{})
	case pod.Status.Phase == corev1.PodPending && pod.Labels[render.RoleLabel] == render.RolePreflight:
		return k.end(ctx, pod, `{"verdict": "passed"}`)
	case pod.Status.Phase == corev1.PodPending:
		c, err := k.start(pod)
		if err != nil {
			return err
		}
		// All pods share one address, so each JobManager is given a port of its own.
		_, err = k.api.Patch(ctx, pod.Name, types.MergePatchType, fmt.Appendf(nil, `{
			"metadata": {"annotations": {%q: %q}},
			"status": {"phase": "Running", "podIP": %q, "conditions": [{"type": "Ready", "status": "True"}],
				"containerStatuses": [{"name": %q, "ready": true, "state": {"running": {}}}]}
		}`, render.RESTPortAnnotation, c.port, c.address, pod.Spec.Containers[0].Name), metav1.PatchOptions{}, "status")
		return err
	default:
		return nil
	}
}

// jarsOf returns the jar of every image, under the name that the pod's Secret may give it.
func jarsOf(pod *corev1.Pod) (map[string]string, error) {
	if !render.HidesJar(pod) {
		return map[string]string{"ledger.jar": "LedgerJob"}, nil
	}
	secret, err := shared.client.CoreV1().Secrets(pod.Namespace).Get(context.Background(), pod.Annotations[render.SecretAnnotation], metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return map[string]string{string(secret.Data[model.JarNameVariable]) + ".jar": "LedgerJob"}, nil
}

func (k *kubelet) start(pod *corev1.Pod) (_ *container, err error) {
	if c := k.containers[pod.UID]; c != nil {
		return c, nil
	}
	c := &container{pod: pod, address: "127.0.0.1"}
	if foreign := k.foreign.Load(); foreign != nil && c.is("") {
		err = (*foreign)(c)
	} else if c.is(render.RoleJobManager) {
		owner, _ := render.OwnerOf(pod)
		own, err := jarsOf(pod)
		if err != nil {
			return nil, err
		}
		if c.jobManager, err = k.world.StartJobManager(flink.Config{Name: owner.Name, Settings: settingsOf(pod), Jars: own}); err != nil {
			return nil, err
		}
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if intercept := k.intercept.Load(); intercept != nil {
				(*intercept)(r)
			}
			c.jobManager.ServeHTTP(w, r)
		}))
		k.listeners = append(k.listeners, listener)
		if _, c.port, err = net.SplitHostPort(listener.Listener.Addr().String()); err != nil {
			return nil, err
		}
	}
	k.containers[pod.UID] = c
	return c, err
}

func (k *kubelet) stop(c *container) {
	delete(k.containers, c.pod.UID)
	switch {
	case c.jobManager != nil && !c.is(render.RoleTaskManager):
		c.jobManager.Kill()
	case c.jobManager != nil:
		c.jobManager.RemoveTaskManager(c.pod.Name)
	}
}

func settingsOf(pod *corev1.Pod) map[string]string {
	settings := map[string]string{}
	for _, variable := range pod.Spec.Containers[0].Env {
		for line := range strings.Lines(variable.Value) {
			if key, value, _ := strings.Cut(line, ": "); variable.Name == "FLINK_PROPERTIES" {
				settings[key] = strings.TrimSpace(value)
			}
		}
	}
	return settings
}

// jobManager returns that of an application with one cluster.
func (k *kubelet) jobManager(name string) *flink.JobManager {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, c := range k.containers {
		if owner, _ := render.OwnerOf(c.pod); owner.Name == name && c.is(render.RoleJobManager) {
			return c.jobManager
		}
	}
	return nil
}

// runs returns what truly happened to an application's jobs.
func (k *kubelet) runs(name string) (runs []flink.Run) {
	for _, run := range k.world.Runs() {
		if run.JobManager == name {
			runs = append(runs, run)
		}
	}
	return runs
}
