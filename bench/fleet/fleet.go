package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// fleet is the applications of a site, as their user sees them.
type fleet struct {
	kind kube.Kind
	api  dynamic.NamespaceableResourceInterface
	// specOf returns the spec of an application, as JSON.
	specOf func(name string) (string, error)
	// namespaces has that of each application.
	namespaces map[string]string
	names      []string

	mu sync.Mutex
	// deployed has the hash or the job that each application runs, while it is settled.
	deployed map[string]string
	// givenUp has those whose deploy is being rolled back, or has been.
	givenUp map[string]bool
}

func (s *site) newFleet(ctx context.Context, size int) (*fleet, error) {
	client := dynamic.NewForConfigOrDie(s.kubernetes.Admin)
	kind := s.name.kinds()[0]
	f := &fleet{
		kind: kind, api: client.Resource(kind.Resource()), specOf: applicationSpec,
		namespaces: map[string]string{}, deployed: map[string]string{}, givenUp: map[string]bool{},
	}
	if s.name.isNative() {
		f.specOf = s.node.deploymentSpec
	}
	for i := range size {
		name, namespace := fmt.Sprint("app-", i), fmt.Sprint("team-", i/s.perNamespace)
		if f.names, f.namespaces[name] = append(f.names, name), namespace; i%s.perNamespace > 0 {
			continue
		}
		if _, err := s.kubernetes.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
	}

	informer := dynamicinformer.NewFilteredDynamicInformer(client, kind.Resource(), metav1.NamespaceAll, 0, nil, nil).Informer()
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: f.note, UpdateFunc: func(_, now any) { f.note(now) }})
	ctx, cancel := context.WithCancel(ctx)
	s.cleanUps = append(s.cleanUps, cancel)
	go informer.RunWithContext(ctx)
	return f, err
}

// note goes by the fields of the status that Sluice and the kind's own operator write alike.
func (f *fleet) note(object any) {
	application, ok := object.(*unstructured.Unstructured)
	if !ok {
		return
	}
	status := func(path ...string) string {
		value, _, _ := unstructured.NestedString(application.Object, append([]string{"status"}, path...)...)
		return value
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	name, phase := application.GetName(), cmp.Or(status("lifecycleState"), status("phase"))
	switch {
	case phase == "Running":
		f.deployed[name] = status("deployHash")
	case phase == "STABLE" && status("jobStatus", "state") == "RUNNING":
		f.deployed[name] = status("jobStatus", "jobId")
	default:
		delete(f.deployed, name)
	}
	f.givenUp[name] = slices.Contains([]string{"RollingBackJob", "DeployFailed", "FAILED"}, phase)
}

func (f *fleet) snapshot() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.deployed)
}

// lagging counts those of the applications that do not run another hash than before: some may yet, and some never will.
func (f *fleet) lagging(before map[string]string, names []string) (pending, givenUp int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if hash := f.deployed[name]; f.givenUp[name] {
			givenUp++
		} else if hash == "" || hash == before[name] {
			pending++
		}
	}
	return pending, givenUp
}

func applicationSpec(string) (string, error) {
	settings, err := json.Marshal(flinkSettings)
	return fmt.Sprintf(`{"image": "ledger", "flinkVersion": "1.20", "jarName": %q, "entryClass": %q, "parallelism": 1, "flinkConfig": %s,
		"volumes": %s, "volumeMounts": %s, "taskManagerConfig": {"taskSlots": 1}}`, ledger.Jar, ledger.Class, settings, volumes, volumeMounts), err
}

const (
	volumes      = `[{"name": "state", "hostPath": {"path": "/state"}}]`
	volumeMounts = `[{"name": "state", "mountPath": "/checkpoints"}, {"name": "state", "mountPath": "/savepoints"}]`
)

func (f *fleet) create(ctx context.Context, name string) error {
	spec, err := f.specOf(name)
	if err != nil {
		return err
	}
	var application unstructured.Unstructured
	manifest := fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"name": %q}, "spec": %s}`, f.kind.GroupVersion(), f.kind.Kind, name, spec)
	if err := application.UnmarshalJSON(manifest); err != nil {
		return err
	}
	_, err = f.api.Namespace(f.namespaces[name]).Create(ctx, &application, metav1.CreateOptions{})
	return err
}

// upgradeTo returns an edit that gives an application that image.
func (f *fleet) upgradeTo(image string) func(context.Context, string) error {
	return f.merge(fmt.Sprintf(`{"image": %q}`, image))
}

// merge returns an edit that merges JSON into an application's spec.
func (f *fleet) merge(spec string) func(context.Context, string) error {
	patch := fmt.Appendf(nil, `{"spec": %s}`, spec)
	return func(ctx context.Context, name string) error {
		_, err := f.api.Namespace(f.namespaces[name]).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	}
}

func atOnce(ctx context.Context, names []string, edit func(context.Context, string) error) error {
	editing, ctx := errgroup.WithContext(ctx)
	editing.SetLimit(16)
	for _, name := range names {
		editing.Go(func() error { return edit(ctx, name) })
	}
	return editing.Wait()
}
