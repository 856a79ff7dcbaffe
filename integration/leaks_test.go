//go:build integration

package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

var secrets = corev1.SchemeGroupVersion.WithResource("secrets")

// checkNotViewable looks for a text in all that Sluice makes and the role "view" reads.
func (s *scene) checkNotViewable(text string) {
	s.Helper()
	for _, served := range []schema.GroupVersionResource{
		deployments, replicaSets, revisions, pods, services, configMaps, ingresses, corev1.SchemeGroupVersion.WithResource("events"),
	} {
		list, err := shared.dynamic.Resource(served).Namespace(s.namespace).List(s.Context(), metav1.ListOptions{})
		s.must(err)
		for _, object := range list.Items {
			encoded, err := object.MarshalJSON()
			if s.must(err); strings.Contains(string(encoded), text) {
				s.Errorf("%s/%s has %q", served.Resource, object.GetName(), text)
			}
		}
	}
}

// Sluice runs with the chart's role, which does not let it change or delete a Secret.
func TestS31AndS32CredentialsReachOnlySecrets(t *testing.T) {
	s := newScene(t)
	s.start()
	a := s.deploy("ledger", `{"spec": {"programArgs": "--note hunter0", "flinkConfig": {"web.upload.dir": "/opt/flink", "s3.secret-key": "hunter0"}}}`)
	first := a.children(secrets)
	a.patch(`{"spec": {"programArgs": "", "flinkConfig": {"s3.secret-key": "hunter 1"}}}`)
	a.awaitRun(2)
	s.eventually("the Secret goes with its cluster", func() error {
		now := a.children(secrets)
		return errors.Join(differs(len(first), 1), differs(len(now), 1), differs(fmt.Sprint(now) == fmt.Sprint(first), false))
	})

	guest := custom[apache.FlinkSessionJob]{s, apache.SessionJob{}.Kind(), "guest"}
	guest.create(apache.FlinkSessionJob{Spec: apache.SessionJobSpec{
		DeploymentName:     "absent",
		FlinkConfiguration: apache.Configuration{"kubernetes.operator.user.artifacts.http.header": "Authorization:hunter2"},
		Job:                &apache.JobSpec{JarURI: "https://jars.invalid/job.jar", Parallelism: 1, Args: []string{"--db-password", "hunter3"}},
	}})
	s.eventually("the session job's revision is stored", func() error {
		list, err := shared.client.AppsV1().ControllerRevisions(s.namespace).List(s.Context(), metav1.ListOptions{
			LabelSelector: render.ApplicationLabels(model.Ref{Kind: apache.SessionJobKind, Name: guest.name}).String(),
		})
		return errors.Join(err, below(len(list.Items), 1))
	})
	s.checkNotViewable("hunter")

	s.says(0, "rollback ledger"+s.as(getApplication, patchApplication, getRevisions))
	s.check("the arguments after a rollback", differs(a.get().Spec.ProgramArgs, "--note hunter0"))
}

func TestAnExceptionDoesNotQuoteASecretOfThePods(t *testing.T) {
	s := newScene(t)
	o := s.start("--refresh-interval", "1ms")
	_, err := shared.client.CoreV1().Secrets(s.namespace).Create(s.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "shop"}, StringData: map[string]string{"PIN": "hunter2\n"},
	}, metav1.CreateOptions{})
	s.must(err)
	a := s.deploy("ledger", `{"spec": {"taskManagerConfig": {"envConfig": {"envFrom": [{"secretRef": {"name": "shop"}}]}}}}`)

	s.kubelet.jobManager(a.name).FailJob(a.runs()[0].JobID, "the shop refuses hunter2")
	s.eventually("the status has the cause", func() error {
		return lacks(string(dialects.Encode(a.get().Status)), "the shop refuses ${PIN}")
	})
	s.checkNotViewable("hunter")
	s.check("the log", differs(strings.Contains(o.output(), "hunter"), false))
}

func TestADeletedSecretComesBackWhenAPodWaitsForIt(t *testing.T) {
	s := newScene(t)
	s.start()
	a := s.deploy("ledger", `{"spec": {"flinkConfig": {"s3.secret-key": "hunter0"}}}`)
	s.must(shared.client.CoreV1().Secrets(s.namespace).DeleteCollection(s.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	for name := range s.podUIDs(render.RoleLabel + "=" + render.RoleTaskManager) {
		_, err := shared.client.CoreV1().Pods(s.namespace).Patch(s.Context(), name, types.MergePatchType,
			[]byte(`{"status": {"containerStatuses": [{"name": "taskmanager", "state": {"waiting": {"reason": "CreateContainerConfigError"}}}]}}`), metav1.PatchOptions{}, "status")
		s.must(err)
	}
	s.eventually("the Secret is back", func() error { return differs(len(a.children(secrets)), 1) })
}

func TestS22DiffAndWaitAgreeThatALabelOfHelmDeploysNothing(t *testing.T) {
	s := newScene(t)
	s.start("--scheduler-name", "default-scheduler")
	chart := func(version, more string) string {
		file := filepath.Join(t.TempDir(), "manifest.json")
		s.must(os.WriteFile(file, s.manifest("ledger", `{"metadata": {"labels": {"helm.sh/chart": "ledger-`+version+`"}}}`, more), 0o600))
		return file
	}
	s.kubectlApply(chart("1", `{}`))
	a := application{s, "ledger"}
	a.awaitRun(1)

	reader, next := s.as(getApplication, getRevisions), chart("2", `{}`)
	s.says(1, "diff -f "+next+reader, "ledger: nothing", "helm.sh/chart")
	told := s.says(1, "diff -f "+chart("2", `{"spec": {"image": "other"}}`)+reader, "ledger: upgrade", "because  spec.image")
	s.check("the causes", differs(strings.Count(told, "because"), 1))

	s.kubectlApply(next)
	s.eventually("Sluice has seen the label", func() error {
		object, err := s.applications().Get(s.Context(), a.name, metav1.GetOptions{})
		s.must(err)
		return lacks(fmt.Sprint(object.Object["status"]), "alias:")
	})
	s.says(0, "wait ledger"+reader)
	a.awaitRun(1)
}

func TestS36ALargeSpecIsDeployedOrRefused(t *testing.T) {
	s := newScene(t)
	s.start()
	d, spec := s.deployment("large"), sessionCluster()
	spec.LogConfiguration = map[string]string{"log4j-console.properties": strings.Repeat("x", 570_000)}
	d.create(apache.FlinkDeployment{Spec: spec})
	d.await("it is stable", isStable)

	d.patch(`{"spec": {"logConfiguration": {"log4j-console.properties": "` + strings.Repeat("x", dialects.MaxSpecBytes) + `"}}}`)
	d.await("it is refused", func(d apache.FlinkDeployment) error { return lacks(d.Status.Error, "may have at most 768 KiB") })
}
