package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// node stands in for the controllers, the scheduler and the kubelets. A Deployment gets one pod, which runs at once.
type node struct {
	client      kubernetes.Interface
	deployments appslisters.DeploymentLister
	pods        corelisters.PodLister
	queue       workqueue.TypedRateLimitingInterface[cache.ObjectName]
	world       *flink.World
	proxy       *httptest.Server
	stop        func()

	mu sync.Mutex
	// clusters are by the name that both operators give their Deployments before -jm and -tm.
	clusters map[cache.ObjectName]*cluster
	running  map[cache.ObjectName]bool
	// The remaining maps are by the name of the application. Only a native one has a cluster and a server there.
	applications map[string]*cluster
	servers      map[string]*httptest.Server
	submissions  map[string]int
	hanging      map[string]bool
}

func startNode(ctx context.Context, client kubernetes.Interface) (*node, error) {
	factory := informers.NewSharedInformerFactory(client, 0)
	n := &node{
		client: client, deployments: factory.Apps().V1().Deployments().Lister(), world: flink.NewWorld(flink.WallClock()),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedItemBasedRateLimiter[cache.ObjectName]()),
		clusters: map[cache.ObjectName]*cluster{}, running: map[cache.ObjectName]bool{}, submissions: map[string]int{}, hanging: map[string]bool{},
		pods: factory.Core().V1().Pods().Lister(), applications: map[string]*cluster{}, servers: map[string]*httptest.Server{},
	}
	add := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			n.queue.Add(name)
		}
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: add, DeleteFunc: add, UpdateFunc: func(_, now any) { add(now) }}
	// A pod has the name of its Deployment.
	for _, informer := range []cache.SharedIndexInformer{factory.Apps().V1().Deployments().Informer(), factory.Core().V1().Pods().Informer()} {
		if _, err := informer.AddEventHandler(handler); err != nil {
			return nil, err
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	factory.Start(ctx.Done())
	var workers sync.WaitGroup
	for range 16 {
		workers.Go(func() { n.work(ctx) })
	}
	n.proxy = httptest.NewServer(n.lyftProxy())
	n.stop = func() {
		cancel()
		n.queue.ShutDown()
		workers.Wait()
		closeServer(n.proxy)
		for _, c := range n.clusters {
			closeServer(c.server)
		}
		for _, server := range n.servers {
			closeServer(server)
		}
	}
	return n, nil
}

func (n *node) work(ctx context.Context) {
	for {
		name, closed := n.queue.Get()
		if closed {
			return
		}
		if err := n.sync(ctx, name); err != nil {
			n.queue.AddRateLimited(name)
		} else {
			n.queue.Forget(name)
		}
		n.queue.Done(name)
	}
}

func (n *node) sync(ctx context.Context, name cache.ObjectName) error {
	if pod, err := n.pods.Pods(name.Namespace).Get(name.Name); err == nil && pod.Labels[render.RoleLabel] == render.RolePreflight {
		return n.passPreflight(ctx, pod)
	}
	d, missing := n.deployments.Deployments(name.Namespace).Get(name.Name)
	wanted := missing == nil && d.DeletionTimestamp == nil && *d.Spec.Replicas > 0
	n.mu.Lock()
	running := n.running[name]
	n.mu.Unlock()

	var err error
	switch {
	case wanted && !running:
		err = n.startPod(ctx, d)
	case running && !wanted:
		n.endProcess(name)
		err = kube.IgnoreOvertaken(n.client.CoreV1().Pods(name.Namespace).Delete(ctx, name.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))}))
	}
	if err != nil {
		return err
	}
	n.mu.Lock()
	n.running[name] = wanted
	n.mu.Unlock()

	if wanted && isNative(d) {
		return n.launch(ctx, d)
	}
	if missing == nil && d.DeletionTimestamp != nil {
		if err := n.collectGarbage(ctx, d); err != nil {
			return err
		}
		_, err = n.client.AppsV1().Deployments(name.Namespace).Patch(ctx, name.Name, types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
	}
	return kube.IgnoreOvertaken(err)
}

func (n *node) startPod(ctx context.Context, d *appsv1.Deployment) error {
	port, err := n.startProcess(d)
	if err != nil {
		return err
	}
	template := d.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	// All pods share one address, so each JobManager has a port of its own.
	pod.Name, pod.Spec.NodeName, pod.Annotations = d.Name, "node", labels.Merge(pod.Annotations, labels.Set{render.RESTPortAnnotation: strconv.Itoa(port)})
	pods := n.client.CoreV1().Pods(d.Namespace)
	if _, err := pods.Create(ctx, pod, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	if _, err := pods.Patch(ctx, pod.Name, types.MergePatchType, fmt.Appendf(nil, `{"status": {"phase": "Running", "podIP": "127.0.0.1",
		"conditions": [{"type": "Ready", "status": "True"}], "containerStatuses": [{"name": %q, "ready": true, "state": {"running": {}}}]}}`,
		pod.Spec.Containers[0].Name), metav1.PatchOptions{}, "status"); err != nil {
		return err
	}
	_, err = n.client.AppsV1().Deployments(d.Namespace).Patch(ctx, d.Name, types.MergePatchType,
		[]byte(`{"status": {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}}`), metav1.PatchOptions{}, "status")
	return err
}

func (n *node) passPreflight(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.Phase == corev1.PodSucceeded {
		return nil
	}
	_, err := n.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType,
		fmt.Appendf(nil, `{"status": {"phase": "Succeeded", "containerStatuses": [{"name": %q, "state": {"terminated": {"message": %q}}}]}}`,
			pod.Spec.Containers[0].Name, `{"verdict": "passed"}`), metav1.PatchOptions{}, "status")
	return kube.IgnoreOvertaken(err)
}

// clusterOf also reports whether the Deployment is the JobManager's.
func clusterOf(deployment cache.ObjectName) (cache.ObjectName, bool) {
	name, isJobManager := strings.CutSuffix(deployment.Name, "-jm")
	return cache.NewObjectName(deployment.Namespace, strings.TrimSuffix(name, "-tm")), isJobManager
}
