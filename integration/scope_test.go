//go:build integration

package integration

import (
	"net/http"
	"strings"
	"testing"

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
