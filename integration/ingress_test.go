//go:build integration

package integration

import (
	"cmp"
	"errors"
	"maps"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
)

func TestIngressChangesWithoutANewRevision(t *testing.T) {
	s := newScene(t)
	s.start()
	d, spec := s.deployment("session"), sessionCluster()
	spec.Ingress = &apache.IngressSpec{
		Template: "{{name}}.example.com", ClassName: "first",
		Labels: map[string]string{"old": "label"}, Annotations: map[string]string{"old": "annotation"},
	}
	d.create(apache.FlinkDeployment{Spec: spec})
	revision, running := d.await("the cluster runs", isStable).Status.Sluice.Current.Revision, s.podUIDs("")
	s.awaitIngress(d.name, ingressSummary{
		Address: "session.example.com", Class: "first", Service: "session-rest", Labels: spec.Ingress.Labels, Annotations: spec.Ingress.Annotations,
	})

	api := shared.client.NetworkingV1().Ingresses(s.namespace)
	_, err := api.Patch(t.Context(), d.name, types.MergePatchType, []byte(`{
		"metadata": {"labels": {"foreign": "stays"}, "annotations": {"foreign": "stays"}},
		"spec": {"tls": [{"secretName": "foreign"}]}
	}`), metav1.PatchOptions{})
	s.must(err)
	d.patch(`{"spec": {"ingress": {
		"template": "example.com/{{name}}", "className": null,
		"labels": {"old": null, "new": "label"}, "annotations": {"old": null, "new": "annotation"}
	}}}`)
	s.awaitIngress(d.name, ingressSummary{
		Address: "example.com/session", Service: "session-rest", Certificates: 1,
		Labels: map[string]string{"new": "label", "foreign": "stays"}, Annotations: map[string]string{"new": "annotation", "foreign": "stays"},
	})

	d.patch(`{"spec": {"ingress": null}}`)
	s.eventually("the Ingress is gone", func() error {
		_, err := api.Get(t.Context(), d.name, metav1.GetOptions{})
		return differs(apierrors.IsNotFound(err), true)
	})
	now := d.await("the cluster runs", isStable).Status.Sluice.Current.Revision
	s.check("the cluster", errors.Join(differs(now, revision), differs(s.podUIDs(""), running)))
}

// ingressSummary leaves out Sluice's own marks.
type ingressSummary struct {
	Address, Class, Service string
	Labels, Annotations     map[string]string
	Certificates            int
}

func (s *scene) awaitIngress(name string, want ingressSummary) {
	s.Helper()
	s.eventually("the Ingress is up to date", func() error {
		ingress, err := shared.client.NetworkingV1().Ingresses(s.namespace).Get(s.Context(), name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, entries := range []map[string]string{ingress.Labels, ingress.Annotations} {
			maps.DeleteFunc(entries, func(key, _ string) bool { return strings.HasPrefix(key, "sluice/") })
		}
		rule := ingress.Spec.Rules[0]
		path := rule.HTTP.Paths[0]
		return differs(ingressSummary{
			Address: rule.Host + path.Path, Class: *cmp.Or(ingress.Spec.IngressClassName, new("")), Service: path.Backend.Service.Name,
			Labels: ingress.Labels, Annotations: ingress.Annotations, Certificates: len(ingress.Spec.TLS),
		}, want)
	})
}
