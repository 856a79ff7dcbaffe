//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/model"
)

const knativeServices = "knative/functions.yaml"

// TestKnativeServing has a job deployed and upgraded by functions that Serving scales from zero and back.
func TestKnativeServing(t *testing.T) {
	s := newServerless(t)
	s.installServing()
	s.installRelay("knative/values.yaml")
	s.run("the webhook refuses mistakes in the Services", s.refuseMistakenServices)
	s.applyServices()
	t.Cleanup(s.cleanUp)
	s.standInForTrigger()

	s.run("queue-proxy waits for the longest call", s.expectPatientQueueProxy)
	s.run("a request deploys the job", func() {
		s.request("deploy", "-f", s.writeManifest())
		s.awaitRunning()
	})
	s.run("a request upgrades it through a function that scales from zero and back", func() {
		s.scalingFromZero(func() { s.upgradeOnRequest("knative") })
	})
	s.run("only the relay is served", func() { s.expectOnlyTheRelayIsServed("http://" + serviceHost(rolloutFunction, s.home)) })
	s.run("one function samples the job, and the other rescales it", s.autoscale)
}

// autoscale relies on the ledger job's source, which is always busy.
func (s *serverlessRelease) autoscale() {
	s.spec.FlinkConfig["jobmanager.scheduler"], s.spec.FlinkConfig[autoscalerKey+"enabled"] = "adaptive", "true"
	s.expect(1, fromCheckpoint, func() {
		s.request("deploy", "-f", s.writeManifest())
		grown := s.awaitStatus("the job has grown", func(status model.Status) bool { return status.Sluice.Autoscaler.LastStep().Took > 0 })
		if size := grown.Current.Autoscaled; size.Slots != 2 || len(s.pods(taskManagers)) != 2 {
			s.t.Errorf("the job has %+v on %d TaskManagers, want two slots on two", size, len(s.pods(taskManagers)))
		}
		s.awaitRecords(grown.Current.Job.ID)
	})
}

func (s *serverlessRelease) installServing() {
	s.t.Helper()
	folder, err := theLab.KnativeServing(s.t.Context())
	must(s.t, err)
	knativePart{
		namespace: "knative-serving", folder: folder, manifests: []string{"."},
		settings: map[string]map[string]string{
			// The lab's images are in no registry.
			"config-deployment": {"registries-skipping-tag-resolving": name.DefaultRegistry},
			// By default an idle function stays for a minute and a half.
			"config-autoscaler": {"stable-window": "6s", "scale-to-zero-grace-period": "6s"},
		},
	}.install(s.t)
	s.atHome().standInForIngress()
}

// services gives the functions the flags that installRelay gives the relay.
func (s *serverlessRelease) services() string {
	const last = "--instance=sluice"
	return strings.ReplaceAll(s.localized(knativeServices), last, last+", --namespace="+s.namespace+", --stability-window="+stabilityWindow)
}

// admit is stricter than the webhook in one way: a warning counts as a refusal.
func (s *serverlessRelease) admit(services string) (output string, refusal error) {
	return tryKubectl(s.t, "apply", "--dry-run=server", "--warnings-as-errors", "-f", s.write("trial.yaml", services))
}

func (s *serverlessRelease) refuseMistakenServices() {
	if output, err := s.admit(s.services()); err != nil {
		s.t.Fatalf("the Services are refused: %v\n%s", err, output)
	}
	for _, mistake := range []struct{ right, wrong, complaint string }{
		{"containerConcurrency:", "containerConcurency:", `unknown field "spec.template.spec.containerConcurency"`},
		{"timeoutSeconds: 370", "timeoutSeconds: 601", "timeoutSeconds"},
		{"name: SLUICE_NATS_FILE", "name: PORT", "reserved environment variable"},
		{"serviceAccountName: sluice", "securityContext: {runAsUser: 1}", "must not set the field(s)"},
		{`min-scale: "1"`, `min-scale: "11"`, "max-scale=10 is less than min-scale=11"},
		{"runAsNonRoot: true", "", "runAsNonRoot"},
	} {
		output, err := s.admit(strings.Replace(s.services(), mistake.right, mistake.wrong, 1))
		if err == nil || !strings.Contains(output, mistake.complaint) {
			s.t.Errorf("with %q for %q, the refusal is %v: %s", mistake.wrong, mistake.right, err, output)
		}
	}
}

func (s *serverlessRelease) applyServices() {
	s.t.Helper()
	file := s.write("functions.yaml", s.services())
	mustKubectl(s.t, "apply", "-f", file)
	s.atHome().showLogsOnFailure(functionPods)
	mustKubectl(s.t, "wait", "--for=condition=Ready", "--timeout", patience.String(), "-f", file)
}

func (s *serverlessRelease) expectPatientQueueProxy() {
	deployments, err := client.AppsV1().Deployments(s.home).List(s.t.Context(), metav1.ListOptions{LabelSelector: functionPods})
	if err != nil || len(deployments.Items) != 2 {
		s.t.Fatalf("Serving made %d Deployments, want 2: %v", len(deployments.Items), err)
	}
	for _, deployment := range deployments.Items {
		containers := deployment.Spec.Template.Spec.Containers
		variables := containers[slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "queue-proxy" })].Env
		for _, name := range []string{"REVISION_TIMEOUT_SECONDS", "REVISION_RESPONSE_START_TIMEOUT_SECONDS"} {
			seconds := variables[slices.IndexFunc(variables, func(v corev1.EnvVar) bool { return v.Name == name })].Value
			expectOutlastsACall(s.t, deployment.Name+": "+name, seconds+"s")
		}
	}
}

// scalingFromZero expects the rollout function to have a pod only for the action, and the other to keep its pod.
func (s *serverlessRelease) scalingFromZero(action func()) {
	s.t.Helper()
	const podsOf = "serving.knative.dev/service="
	home := s.atHome()
	home.awaitPods(podsOf+rolloutFunction, 0)
	settled := home.awaitPods(podsOf+settledFunction, 1)[0]
	action()
	// queue-proxy drains for half a minute, so the pod is still there.
	if len(home.pods(podsOf+rolloutFunction)) == 0 {
		s.t.Errorf("%s was not started", rolloutFunction)
	}
	home.awaitPods(podsOf+rolloutFunction, 0)
	if now := home.awaitPods(podsOf+settledFunction, 1)[0]; now.UID != settled.UID {
		s.t.Errorf("the pod %s was replaced by %s", settled.Name, now.Name)
	}
}
