package operator

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// cluster holds the clients of the API server.
type cluster struct {
	client   kubernetes.Interface
	api      kube.API
	dynamic  dynamic.Interface
	metadata metadata.Interface

	events   record.EventBroadcaster
	recorder record.EventRecorder
}

func connect(config *rest.Config) (*cluster, error) {
	config = rest.CopyConfig(config)
	// The number of workers bounds the load, and the server has its own rules of fairness.
	config.QPS, config.UserAgent = -1, kube.FieldManager
	config.WarningHandler = rest.NoWarnings{}

	var c cluster
	var err error
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	config.Timeout = 15 * time.Second // The two above watch, and so have none.
	if c.client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	c.api = kube.Connect(c.client)

	// The defaults would drop or merge the Events of the third upgrade in a row.
	c.events = record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: 200, QPS: 0.5, MaxEvents: 100}))
	c.events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: c.client.CoreV1().Events(metav1.NamespaceAll)})
	c.recorder = c.events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: kube.FieldManager})
	return &c, nil
}

func (c *cluster) close() { c.events.Shutdown() }

// served returns the dialects whose CRDs the cluster has, so that Sluice can run beside an operator that it does not replace.
func (c *cluster) served(all dialects.Set, log *zap.Logger) (dialects.Set, error) {
	var served dialects.Set
	for _, dialect := range all {
		kind := dialect.Kind()
		group, err := c.client.Discovery().ServerResourcesForGroupVersion(kind.GroupVersion().String())
		switch {
		case err != nil && !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("reaching the API server: %w", err)
		case err == nil && slices.ContainsFunc(group.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.Plural }):
			served = append(served, dialect)
		default:
			log.Warn("a kind is not served, as the cluster lacks its CRD; restart Sluice after adding it", zap.String("kind", kind.Kind))
		}
	}
	if len(served) == 0 {
		return nil, errors.New("the cluster has none of Sluice's CRDs yet: run `sluice install` first")
	}
	return served, nil
}

func (c *cluster) notify(r *kube.Resource, notice model.Notice) {
	severity := corev1.EventTypeNormal
	if notice.Warning {
		severity = corev1.EventTypeWarning
	}
	about := &corev1.ObjectReference{APIVersion: r.APIVersion, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, UID: r.UID}
	c.recorder.Event(about, severity, notice.Reason, notice.Message)
}
