//go:build integration

package integration

import (
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
)

func TestNamespaceLimit(t *testing.T) {
	s := newScene(t)
	second, outside := anotherScene(t), anotherScene(t)
	second.admit(s.namespace)
	outside.admit(s.namespace)
	stranger := outside.create("ledger")
	b := s.startBackends()
	s.start(b.flags("--namespace", second.namespace)...)

	// Not even an event that names it makes Sluice look.
	s.must(bus.Streams{JetStream: b.jetStream(), Instance: instance}.Publish(t.Context(), events.Event{
		Type: events.ResourceChanged, Source: "/test", Data: events.Data{Resource: events.Ref(stranger.ref())},
	}))
	for _, a := range []application{s.create("ledger"), second.create("ledger")} {
		a.awaitRun(1)
	}
	stranger.checkUntouched()
}

func TestS37ANamespaceInScopeCanGo(t *testing.T) {
	t.Parallel()
	t.Run("with the rights in it", func(t *testing.T) {
		newScene(t).outliveANamespace().awaitLog(1, "a namespace is gone")
	})
	t.Run("under an administrator", func(t *testing.T) {
		s := newScene(t)
		s.kubeconfig = shared.Path("kubeconfig")
		s.outliveANamespace()
	})
}

// outliveANamespace returns a Sluice that was started after the deletion.
func (s *scene) outliveANamespace() *sluice {
	t := s.T
	// It is the first in order, so it gets the Lease.
	doomed := &scene{T: t, namespace: "a-" + s.namespace}
	kubectl := func(args ...string) {
		_, err := shared.run(t.Context(), "", "kubectl", args...)
		s.must(err)
	}
	kubectl("create", "namespace", doomed.namespace)
	doomed.admit(s.namespace)
	holds := func(namespace string) error {
		_, err := shared.client.CoordinationV1().Leases(namespace).Get(t.Context(), instance, metav1.GetOptions{})
		return err
	}
	start := func() *sluice {
		o := s.launch("--namespace", doomed.namespace+","+s.namespace)
		// The rights go with the namespace, so its log rightly tells of refusals.
		o.output = func() string { return strings.ReplaceAll(o.process.Output(), "is forbidden: User", "is refused to") }
		o.awaitReadiness(http.StatusOK, "ok")
		return o
	}
	first := start()
	s.must(holds(doomed.namespace))
	a := s.deploy("ledger")

	kubectl("delete", "namespace", doomed.namespace)
	s.eventually("the Lease has moved", func() error { return holds(s.namespace) })
	a.upgrade()

	second := start()
	second.awaitLog(1, "another process holds the Lease")
	first.terminate()
	a.upgrade()
	second.awaitReadiness(http.StatusOK, "ok")
	return second
}

func TestAPIGroupLimit(t *testing.T) {
	s := newScene(t)
	stranger := s.create("ledger")
	s.start("--api-groups", "flink.apache.org")
	witness := s.deployment("session")
	witness.create(apache.FlinkDeployment{Spec: sessionCluster()})
	witness.await("the cluster runs", isStable)
	stranger.checkUntouched()
}

// This one runs in all namespaces, as the very ServiceAccount of the chart.
func TestSelectorLimit(t *testing.T) {
	s := newScene(t)
	s.kubeconfig = s.kubeconfigFor("sluice")
	stranger, b := s.create("stranger", `{"metadata": {"labels": {"team": "other"}}}`), s.startBackends()
	o := s.launch(b.flags("--selector", "team="+s.namespace, "--lease-namespace", "sluice")...)
	o.awaitReadiness(http.StatusOK, "ok")
	selected := `{"metadata": {"labels": {"team": "` + s.namespace + `"}}}`
	a := s.deploy("ledger", selected)

	a.patch(`{"metadata": {"labels": {"team": null}}, "spec": {"restartNonce": "unheard"}}`)
	before := a.get().ResourceVersion
	s.eventually("it is no longer reported", func() error { return differs(o.samples("sluice_application_phase"), nil) })
	s.deploy("witness", selected)
	o.awaitSample(1, "sluice_consumer_waiting_messages", "consumer=dispatcher")
	s.check("the resource's version", differs(a.get().ResourceVersion, before))
	s.check("its job runs on", differs(len(a.runs()) == 1 && a.runs()[0].Processing(), true))

	a.patch(selected)
	a.awaitRun(2)
	a.remove()
	stranger.checkUntouched()

	// The other tests' pods come and go meanwhile.
	for _, message := range b.history() {
		event, err := events.Decode(message.Data)
		s.must(err)
		if !strings.Contains(message.Subject, s.namespace) && event.Data.Child != "ConfigMap" {
			t.Fatalf("an event is about another Sluice's application: %+v", event)
		}
	}
}
