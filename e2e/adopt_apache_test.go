//go:build e2e

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// takeover is a namespace that passes from Apache's operator to Sluice. Both read the same configuration, and both use Sluice's CRDs.
type takeover struct {
	*peer
	config, jar string
}

// newTakeover skips the test unless SLUICE_APACHE has the path of a program that runs that operator.
func newTakeover(t *testing.T) takeover {
	t.Helper()
	program := os.Getenv("SLUICE_APACHE")
	if program == "" {
		t.Skip("SLUICE_APACHE does not name a program that runs Apache's operator")
	}
	jar, err := theLab.LedgerJar(t.Context(), lab.Flink1)
	must(t, err)
	o := takeover{&peer{site: newSite(t), binary: program}, t.TempDir(), jar}
	settings := map[string]string{"my.team": "fleet", "cluster.registration.error-delay": "500"}
	for key, value := range map[string]string{
		"watched.namespaces": o.namespace, "reconcile.interval": "5 s", "observer.progress-check.interval": "2 s", "observer.rest-ready.delay": "2 s",
		"user.artifacts.allowed-schemes": "file", "user.artifacts.base.dir": t.TempDir(),
	} {
		settings[operatorKey+key] = value
	}
	config, err := lab.ConfigureApacheOperator(o.config, settings)
	must(t, err)
	o.env = []string{config, lab.ApacheOperatorInCluster}
	o.start()
	// After a failure, no operator may be left to remove the finalizers.
	t.Cleanup(func() {
		o.process.Kill()
		for name := range strings.FieldsSeq(o.kubectl("get", "flinkdeployments,flinksessionjobs,flinkstatesnapshots", "--output=name")) {
			o.kubectl("patch", name, "--type=merge", "--patch", `{"metadata": {"finalizers": null}}`)
		}
	})
	return o
}

func (o takeover) deployment(name string, base deploymentSpec, edit func(*deploymentSpec)) deployment {
	d := deployment{apacheJob[deploymentSpec]{newManifest[deploymentSpec, apacheStatus](o.site, apache.Deployment{}.Kind(), name)}}
	d.spec = base
	d.spec.Job, d.spec.FlinkConfiguration = ledgerJob(name), maps.Clone(base.FlinkConfiguration)
	d.apply(edit)
	return d
}

func (o takeover) newSessionJob(name string, cluster deployment) sessionJob {
	j := sessionJob{newManifest[sessionJobSpec, apacheStatus](o.site, apache.SessionJob{}.Kind(), name)}
	j.spec = sessionJobSpec{DeploymentName: cluster.name, Job: ledgerJob(name)}
	j.apply(func(s *sessionJobSpec) { s.Job.JarURI = "file://" + o.jar })
	return j
}

func (o takeover) sluiceFlags() []string {
	return []string{"--defaults", o.config, "--jar-sources", "file://" + filepath.Dir(o.jar)}
}

// awaitApache waits until Apache's operator runs a job other than the given one.
func (j apacheJob[Spec]) awaitApache(other string) (jobID string) {
	j.t.Helper()
	jobID = j.await("Apache's operator runs "+j.name, func(s apacheStatus) bool {
		return s.LifecycleState == apache.LifecycleStable && s.JobStatus.State == model.JobRunning && s.JobStatus.JobID != other
	}).JobStatus.JobID
	j.awaitRecords(jobID)
	return jobID
}

// awaitSuspensionByApache does not wait for the JobManager to go, since that operator keeps it for a day.
func (j apacheJob[Spec]) awaitSuspensionByApache() {
	j.t.Helper()
	j.await(j.name+" is suspended", func(s apacheStatus) bool {
		// Sluice lists the savepoint in the status until its FlinkStateSnapshot exists.
		return s.LifecycleState == apache.LifecycleSuspended && s.JobStatus.State == model.JobFinished && s.JobStatus.SavepointInfo.LastSavepoint == nil
	})
}

// switchOver stops Apache's operator, has the resources edited, and starts Sluice. It returns once all of them are ready.
func (o takeover) switchOver(edit func()) *operator {
	o.t.Helper()
	o.process.Kill()
	edit()
	flags := o.sluiceFlags()
	report, err := o.sluice(append([]string{"migrate", "--check"}, flags...)...)
	if o.t.Log(report); err != nil {
		o.t.Fatalf("the check ended with %v", err)
	}
	sluice := o.operate(true, append(flags, "--adoption-delay=2s")...)
	for _, r := range o.residents {
		state := r.awaitEdit(r.name+" is adopted", func(s model.Status) bool {
			return meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady) || s.Sluice.Stall != ""
		})
		if state.Stall != "" {
			o.t.Fatalf("%s was not adopted: %s", r.name, state.Reason)
		}
	}
	return sluice
}

// expectNoRestart checks that every pod of the site, and every job of the given resources, outlives the action.
func (o takeover) expectNoRestart(jobs map[*resident]string, action func()) {
	o.t.Helper()
	pods, before := o.podIdentities(), map[*resident]int{}
	for r, jobID := range jobs {
		r.awaitRecords(jobID)
		before[r] = len(r.ledger().HandOvers())
	}
	action()
	for r, jobID := range jobs {
		if r.awaitRecords(jobID); len(r.ledger().HandOvers()) > before[r] {
			o.t.Errorf("%s has restarted: %v", r.name, r.ledger().HandOvers())
		}
	}
	if now := o.podIdentities(); !maps.Equal(pods, now) {
		o.t.Errorf("the pods %v have become %v", pods, now)
	}
}

func TestAdoptionFromApacheOfApplications(t *testing.T) {
	t.Parallel()
	o := newTakeover(t)
	base := o.clusterSpec(apache.Native, lab.Flink1)
	native := o.deployment("native", base, unchanged)
	resilient := o.deployment("resilient", base, func(s *deploymentSpec) {
		s.Job.UpgradeMode = apache.LastState
		maps.Copy(s.FlinkConfiguration, apache.Configuration{"high-availability.type": "kubernetes", "high-availability.storageDir": "file:///data/ha"})
	})
	standalone := o.deployment("standalone", base, func(s *deploymentSpec) {
		// Apache's operator hides usrlib in standalone mode.
		s.Mode, s.Job.JarURI = apache.Standalone, "local:///opt/flink/flink-web-upload/"+ledger.Jar
	})
	jobs := map[*resident]string{}
	for _, d := range []deployment{native, resilient, standalone} {
		jobs[d.resident] = d.awaitApache("")
	}
	o.recordAs("apache-applications")

	var sluice *operator
	o.expectNoRestart(jobs, func() { sluice = o.switchOver(func() {}) })
	for d, repeats := range map[*deployment]int64{&native: exactly, &resilient: fromCheckpoint, &standalone: exactly} {
		o.run(d.name+" is upgraded, and keeps the defaults of Apache's operator", func() {
			d.expect(1, repeats, func() { jobs[d.resident] = d.deploy(restartDeployment).JobStatus.JobID })
			d.expectJobManagerSetting("my.team", "fleet")
		})
	}

	o.run("a job goes back as the manual says", func() {
		native.expect(1, exactly, func() {
			native.command("suspend")
			savepoint := native.current().JobStatus.UpgradeSavepointPath
			o.vacate()
			sluice.without(func() {
				o.start()
				defer o.process.Kill()
				native.apply(func(s *deploymentSpec) { s.Job.InitialSavepointPath = savepoint })
				native.awaitApache(jobs[native.resident])
				o.kubectl("delete", "flinkdeployment", native.name)
			})
		})
	})
}

func TestAdoptionFromApacheOfTheOtherKinds(t *testing.T) {
	t.Parallel()
	o := newTakeover(t)
	base := o.clusterSpec(apache.Native, lab.Flink1)
	suspended := o.deployment("suspended", base, unchanged)
	cluster := o.deployment("session", base, func(s *deploymentSpec) { s.Job, s.FlinkConfiguration["taskmanager.numberOfTaskSlots"] = nil, 2 })
	plain, edited := o.newSessionJob("plain", cluster), o.newSessionJob("edited", cluster)
	p := pair{newManifest[apache.BlueGreenSpec, apache.BlueGreenStatus](o.site, apache.BlueGreen{}.Kind(), "pair")}
	p.spec.Template.Spec = base
	p.apply(func(s *apache.BlueGreenSpec) { s.Template.Spec.Job = ledgerJob(p.name) })

	suspended.awaitApache("")
	suspended.apply(func(s *deploymentSpec) { s.Job.State = apache.Suspended })
	suspended.awaitSuspensionByApache()
	jobs := map[*resident]string{plain.resident: plain.awaitApache("")}
	edited.awaitApache("")
	o.eventually("blue is active", func() bool {
		var status apache.BlueGreenStatus
		_ = p.read(&status) // An error leaves it empty.
		return status.BlueGreenState == "ACTIVE_BLUE"
	})
	jobs[p.resident] = p.lastWriter()
	o.recordAs("apache-other-kinds")

	o.expectNoRestart(jobs, func() {
		edited.expect(1, exactly, func() {
			o.switchOver(func() { edited.apply(func(s *sessionJobSpec) { s.Job.Args = append(s.Job.Args, "--note", "pending") }) })
			edited.awaitRunning()
		})
	})
	o.run("J7 the edit that was pending has been rolled out", func() { edited.expectNote("pending") })
	o.run("the session job is upgraded", func() {
		plain.expect(1, exactly, func() { plain.deploy(func(s *sessionJobSpec) { s.RestartNonce = nextNonce() }) })
	})
	o.run("the suspended job is resumed", func() {
		suspended.expect(1, exactly, func() { suspended.deploy(func(s *deploymentSpec) { s.Job.State = apache.Running }) })
	})
	o.run("the blue/green deployment switches", func() {
		p.apply(func(s *apache.BlueGreenSpec) { s.Template.Spec.RestartNonce = nextNonce() })
		green := p.await("green is active", func(s apache.BlueGreenStatus) bool { return s.BlueGreenState == "ACTIVE_GREEN" }).JobStatus.JobID
		p.awaitRecords(green)
		for _, record := range p.ledger() {
			if record.JobID == green && record.Count == 1 {
				t.Error("green has started empty")
			}
		}
	})
}

func TestAdoptionFromApacheOfAnAutoscaledJob(t *testing.T) {
	t.Parallel()
	o := newTakeover(t)
	d := o.deployment("autoscaled", o.clusterSpec(apache.Native, lab.Flink1), func(s *deploymentSpec) {
		s.Job.Parallelism = 3
		maps.Copy(s.FlinkConfiguration, apache.Configuration{
			"jobmanager.scheduler": "adaptive", "taskmanager.numberOfTaskSlots": 3, autoscalerKey + "enabled": true, autoscalerKey + "vertex.min-parallelism": 2,
			autoscalerKey + "stabilization.interval": "5 s", autoscalerKey + "metrics.window": "20 s", autoscalerKey + "scale-down.interval": "0 s",
			autoscalerKey + "vertex.max-parallelism": 2,
		})
	})
	o.eventually("Apache's autoscaler has shrunk the job", func() bool {
		return strings.Contains(o.kubectl("get", "configmaps", "--selector=component=autoscaler", "--output=jsonpath={..parallelismOverrides}"), flink.VertexID+":2")
	})
	jobID := d.awaitApache("")
	d.awaitParallelism(jobID, 2)
	d.awaitApache("")

	o.expectNoRestart(map[*resident]string{d.resident: jobID}, func() { o.switchOver(func() {}) })
	steps := d.awaitEdit("it has a job", hasJob).Autoscaler.Steps
	if len(steps) != 1 || steps[0].Result != model.StepAdopted || steps[0].Changes[0].To != 2 {
		t.Errorf("the history is %+v", steps)
	}
	o.run("the next job starts at that size", func() {
		if next := d.deploy(restartDeployment).JobStatus.JobID; d.countingVertex(next).Parallelism != 2 {
			t.Errorf("it has %+v", d.countingVertex(next))
		}
	})
}
