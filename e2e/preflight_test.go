//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// expectRefused checks that the edit fails its deploy with these words, and that the job's stream has no break.
func (m *manifest[Spec, Status]) expectRefused(words string, edit func(*Spec)) {
	m.t.Helper()
	good, err := json.Marshal(m.spec)
	must(m.t, err)
	records := m.expect(0, exactly, func() {
		m.apply(edit)
		failed := m.awaitEdit("the deploy fails", func(s model.Status) bool { return s.Sluice.Phase == model.DeployFailed })
		if m.t.Log(failed.Reason); !strings.Contains(failed.Reason, words) {
			m.t.Errorf("the reason lacks %q", words)
		}
		m.spec = *new(Spec)
		must(m.t, json.Unmarshal(good, &m.spec))
		m.apply(unchanged)
		m.awaitRecords(m.awaitEdit("the old version is asked for again", func(s model.Status) bool { return s.Sluice.Phase == model.Running }).Current.Job.ID)
	})
	if breaks := records.HandOvers(); len(breaks) > 0 {
		m.t.Errorf("the stream was interrupted: %v", breaks)
	}
}

func refusedClass(d deployment) {
	d.expectRefused("ClassNotFoundException: NoSuchJob", func(s *deploymentSpec) { s.Job.EntryClass = "NoSuchJob" })
}

func TestPreflightPod(t *testing.T) {
	t.Parallel()
	d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName))
	d.spec.FlinkConfiguration["jobmanager.scheduler"] = "adaptive"
	d.operate(true)
	d.step("the job starts", func(d deployment) { d.deploy(unchanged) })
	for _, bad := range []struct {
		name, words string
		edit        func(*deploymentSpec)
	}{
		{"a missing jar", "ledger.jar.missing", func(s *deploymentSpec) { s.Job.JarURI += ".missing" }},
		{"two garbage collectors", "collector", withSettings(apache.Configuration{"env.java.opts.taskmanager": "-XX:+UseG1GC -XX:+UseParallelGC"})},
		{"an init container that fails", "container fetch ends with exit code 7", func(s *deploymentSpec) {
			s.JobManager.PodTemplate = dialects.Encode(corev1.PodTemplateSpec{Spec: corev1.PodSpec{InitContainers: []corev1.Container{
				{Name: "fetch", Image: s.Image, ImagePullPolicy: corev1.PullNever, Command: []string{"sh", "-c", "exit 7"}},
			}}})
		}},
		{"state that does not fit", "has no operator", func(s *deploymentSpec) {
			s.Job, s.FlinkConfiguration[dialects.PreflightKey] = ledgerJob(appName, "--uid", "other"), model.PreflightRestore
		}},
	} {
		d.step(bad.name+" leaves the job alone", func(d deployment) { d.expectRefused(bad.words, bad.edit) })
	}
	d.step("an upgrade goes on if a quota has no room for the pod", func(d deployment) {
		d.kubectl("create", "quota", "one-cluster", "--hard=pods=2")
		d.expect(1, exactly, func() { d.expectOutput(strings.Join(d.deploy(restartDeployment).Warnings, "\n"), "one-cluster") })
	})
}

func TestPreflightPodOfAFlinkCluster(t *testing.T) {
	t.Parallel()
	c := newFlinkCluster(t, fc.Detached, lab.Flink2)
	c.step("the job starts", func(c flinkCluster) {
		c.apply(unchanged)
		c.awaitRunning()
	})
	c.step("a missing class leaves the job alone", func(c flinkCluster) {
		c.expectRefused("NoSuchJob", func(s *fc.Spec) { s.Job.ClassName = "NoSuchJob" })
	})
}

func TestPreflightPodOfASessionJob(t *testing.T) {
	t.Parallel()
	s := prepareSession(t, lab.Flink2)
	s.first.spec.Job.JarURI = serveJarToPods(t, lab.Flink2)
	s.operate(false, localJars...)
	s.step("the job starts", func(s session) {
		s.apply(unchanged)
		s.first.deploy(unchanged)
	})
	s.step("a missing class leaves the job alone", func(s session) {
		s.first.expectRefused("NoSuchJob", func(s *sessionJobSpec) { s.Job.EntryClass = "NoSuchJob" })
	})
	s.step("a session cluster with a missing plugin is not replaced", func(s session) {
		s.first.expectUndisturbed(func() {
			s.apply(withSettings(apache.Configuration{"execution.checkpointing.dir": "s3://bucket/checkpoints"}))
			s.awaitEdit("the deploy fails", func(s model.Status) bool {
				return s.Sluice.Phase == model.DeployFailed && strings.Contains(s.Sluice.Reason, "scheme 's3'")
			})
		})
	})
}
