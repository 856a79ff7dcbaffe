//go:build e2e

package e2e

import (
	"bytes"
	"io/fs"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// credential has what Flink's first file of settings, its entrypoint and Kubernetes would each like to change.
const credential = "hunter #2$$(x)"

// expectNoCredential reads what the role "view" can.
func (s *site) expectNoCredential() {
	s.t.Helper()
	all := s.kubectl("get", "pods,configmaps,deployments,replicasets,statefulsets,jobs,services,controllerrevisions,events", "-o", "yaml")
	if at := strings.Index(all, "hunter"); at >= 0 {
		s.t.Errorf("the role view reads %q", all[max(at-300, 0):at+20])
	}
}

// expectSetting asks the JobManager, which does not hide a setting of this name.
func (s *site) expectSetting(service string) {
	s.t.Helper()
	for _, setting := range ask[[]struct{ Key, Value string }](s, service, "jobmanager/config") {
		if setting.Key == "db.pwd" && setting.Value == credential {
			return
		}
	}
	s.t.Error("the JobManager lacks the credential, or has another value")
}

// expectNoJarTaken does what a user of Flink's web interface would.
func (s *site) expectNoJarTaken(service, jar string) {
	s.t.Helper()
	post := func(path, contentType string, body []byte) string {
		reply, err := client.CoreV1().RESTClient().Post().Namespace(s.namespace).Resource("services").Name(service+":8081").SubResource("proxy").
			Suffix(path).SetHeader("Content-Type", contentType).Body(body).DoRaw(s.t.Context())
		if err == nil {
			s.t.Errorf("%s was accepted: %s", path, reply)
		}
		return string(reply)
	}
	var form bytes.Buffer
	writer := multipart.NewWriter(&form)
	file, err := writer.CreateFormFile("jarfile", "other.jar")
	must(s.t, err)
	_, err = file.Write(append([]byte("PK\x05\x06"), make([]byte, 18)...))
	must(s.t, err)
	must(s.t, writer.Close())
	if reply := post("jars/upload", writer.FormDataContentType(), form.Bytes()); !strings.Contains(reply, "File upload failed") {
		s.t.Errorf("an upload is answered with %.300s", reply)
	}
	if reply := post("jars/"+jar+"/run", "application/json", []byte(`{}`)); !strings.Contains(reply, "does not exist") {
		s.t.Errorf("a run of %s is answered with %.300s", jar, reply)
	}
	if listed := ask[struct{ Files []struct{ ID string } }](s, service, "jars").Files; len(listed) > 0 {
		s.t.Errorf("Flink lists the jars %v", listed)
	}
}

func TestLeaksOfAFlinkApplication(t *testing.T) {
	t.Parallel()
	a := prepareApp(t, lab.Flink1)
	a.spec.FlinkConfig["db.pwd"] = credential
	a.operate(false)
	t.Cleanup(a.cleanUp)
	a.step("S31, S32: Flink has the credential, and the role view does not", func(a *app) {
		a.deploy(unchanged)
		a.expectSetting(a.name)
		a.expectNoCredential()
	})
	a.step("S33: the REST port takes no jar, and runs none", func(a *app) { a.expectNoJarTaken(a.name, ledger.Jar) })
	for environment, cause := range map[string]string{"same": "Cannot have more than one execute()", "other": "dropped all but the first"} {
		a.step("S27: a second job in the "+environment+" environment fails the deploy", func(a *app) {
			a.apply(func(s *spec) { s.ProgramArgs = "--ledger /data/ledger --second-job " + environment })
			if failed := a.awaitPhase(model.DeployFailed); !strings.Contains(failed.Reason, cause) {
				a.t.Errorf("the reason is %q", failed.Reason)
			}
		})
	}
}

func TestLeaksOfAFlinkDeployment(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName, "--note", awkward))
	d.spec.FlinkConfiguration["db.pwd"] = credential
	d.operate(false)
	d.step("S31, S32: Flink has the credential, and the role view does not", func(d deployment) {
		d.deploy(unchanged)
		d.expectNote(awkward)
		d.expectSetting(d.restService())
		d.expectNoCredential()
		log := d.kubectl("logs", "--tail=-1", "--selector", apacheTaskManagers)
		if !strings.Contains(log, "db.pwd, "+credential) {
			d.t.Errorf("the TaskManager has not loaded the credential: %.5000s", log)
		}
	})
	d.step("S32: the search finds state with its settings in a Secret", func(d deployment) {
		d.expectResumption(func() { d.killPods(apacheJobManagers) })
		d.eventually("only the new cluster's Secret is left", func() bool {
			secrets, err := client.CoreV1().Secrets(d.namespace).List(d.t.Context(), metav1.ListOptions{LabelSelector: render.RoleLabel})
			return err == nil && len(secrets.Items) == 1
		})
	})
	d.step("S33: a job that overlaps on a session cluster takes no jar, and runs none", func(d deployment) {
		d.deploy(func(s *deploymentSpec) {
			s.Mode, s.FlinkConfiguration[dialects.RolloutKey], s.FlinkConfiguration["execution.state-recovery.claim-mode"] = apache.Standalone, model.Overlap, "CLAIM"
		})
		d.expectSetting(d.restService())
		d.expectNoCredential()
		d.expectNoJarTaken(d.restService(), dialects.LinkedJar)
	})
	d.step("an exception on a TaskManager does not quote a Secret, nor its value of before an edit", func(d deployment) {
		_, err := client.CoreV1().Secrets(d.namespace).Create(d.t.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: "shop"}, StringData: map[string]string{"PIN": "swordfish"},
		}, metav1.CreateOptions{})
		must(d.t, err)
		d.deploy(func(s *deploymentSpec) {
			s.FlinkConfiguration["kubernetes.env.secretKeyRef"], s.Mode = "env:PIN,secret:shop,key:PIN", apache.Native
			s.Job.Args = append(s.Job.Args, "--fail-if", "/data/swordfish")
			delete(s.FlinkConfiguration, dialects.RolloutKey)
		})
		d.touch("swordfish")
		d.awaitHealth(model.Unhealthy, "failing because /data/${PIN} exists")
		archive := filepath.Join(d.t.TempDir(), "report.tar.gz")
		d.command("report", "--to", archive)
		logs := runIn(d.t, ".", "tar", "-xzOf", archive, "--wildcards", "*/logs/*")
		if strings.Contains(logs, "swordfish") || !strings.Contains(logs, "/data/${PIN} exists") {
			d.t.Errorf("the report's logs have the value, or lack the exception:\n%s", logs)
		}
		d.kubectl("patch", "secret", "shop", "--patch", `{"stringData": {"PIN": "trombone"}}`)
		d.awaitHealth(model.Unhealthy, "Exception: ****** (the message is withheld, since the Secret shop was changed after the pods started)")
		if told := d.kubectl("get", "events", "-o", "yaml") + d.command("status") + d.command("history"); strings.Contains(told, "swordfish") {
			d.t.Errorf("the value is in %s", told)
		}
		must(d.t, os.Remove(d.path("swordfish")))
	})
	d.step("S32: no job that has ended has left the credential in the storage", func(d deployment) {
		must(d.t, filepath.WalkDir(d.path("checkpoints"), func(path string, entry fs.DirEntry, _ error) error {
			// The running job deletes its old checkpoints meanwhile.
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("hunter")) {
				d.t.Errorf("%s has it", entry.Name())
			}
			return nil
		}))
	})
}
