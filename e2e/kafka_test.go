//go:build e2e

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// kafkaDeployment is a native FlinkDeployment of the Kafka job. After each step, no record may be lost or repeated.
type kafkaDeployment struct {
	deployment
	*pipeline
}

func newKafkaDeployment(t *testing.T, flinkVersion string) kafkaDeployment {
	t.Helper()
	k := kafkaDeployment{deployment: newDeployment(t, apache.Native, flinkVersion, nil)}
	k.pipeline = k.startPipeline()
	k.configure(&k.spec, flinkVersion)
	return k
}

func (k kafkaDeployment) step(name string, part func(kafkaDeployment)) {
	k.run(name, func() {
		part(k)
		k.expectExactlyOnce()
	})
}

// awaitJob waits until the last edit is rolled out, and a job other than the given one runs.
func (k kafkaDeployment) awaitJob(other string) *model.Job {
	k.t.Helper()
	return k.awaitEdit("a new job runs", func(s model.Status) bool {
		if s.Sluice.Phase == model.DeployFailed {
			k.t.Fatalf("the deploy has failed: %s", s.Sluice.Reason)
		}
		return hasJob(s) && s.Sluice.Current.Job.ID != other && s.Sluice.Phase == model.Running && meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady)
	}).Current.Job
}

func (k kafkaDeployment) jobID() string { return k.awaitEdit("it has a job", hasJob).Current.Job.ID }

// upgrade applies an edit, and checks that the next job starts from the given folder of the bucket.
func (k kafkaDeployment) upgrade(folder string, edit func(*deploymentSpec)) {
	k.t.Helper()
	k.expectSuccessor(folder, func() { k.apply(edit) })
}

func (k kafkaDeployment) expectSuccessor(folder string, action func()) {
	k.t.Helper()
	old := k.jobID()
	action()
	if from := k.awaitJob(old).From.Path; !strings.Contains(from, "://"+k.namespace+"/"+folder+"/") {
		k.t.Errorf("the job started from %q, which is not among the %s", from, folder)
	}
}

func withSettings(settings apache.Configuration) func(*deploymentSpec) {
	return func(s *deploymentSpec) { maps.Copy(s.FlinkConfiguration, settings) }
}

func startKafkaJob(k kafkaDeployment) {
	k.apply(unchanged)
	k.awaitJob("")
}

func upgradeBySavepoint(k kafkaDeployment) {
	k.upgrade("savepoints", func(s *deploymentSpec) { s.Job.UpgradeMode, s.RestartNonce = apache.Savepoint, nextNonce() })
}

func upgradeByLastState(k kafkaDeployment) {
	k.upgrade("checkpoints", func(s *deploymentSpec) { s.Job.UpgradeMode, s.RestartNonce = apache.LastState, nextNonce() })
}

func loseJobManager(k kafkaDeployment) {
	k.expectSuccessor("checkpoints", func() { k.killPods(apacheJobManagers) })
}

func loseJobManagerUnderHA(k kafkaDeployment) {
	job := k.jobID()
	k.killPods(apacheJobManagers)
	if k.expectExactlyOnce(); k.jobID() != job {
		k.t.Errorf("job %s has replaced job %s", k.jobID(), job)
	}
}

// TestCoreKafka is the story of this file that CI runs.
func TestCoreKafka(t *testing.T) {
	t.Parallel()
	k := newKafkaDeployment(t, lab.Flink1)
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	k.step("an upgrade by savepoint", upgradeBySavepoint)
	k.step("the JobManager is lost, and the search finds the checkpoint on S3", loseJobManager)
}

func TestKafkaUpgrades(t *testing.T) {
	t.Parallel()
	k := newKafkaDeployment(t, lab.Flink1)
	k.spec.FlinkConfiguration[operatorKey+"deployment.rollback.enabled"] = true
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	k.step("an upgrade by last state", upgradeByLastState)
	k.step("the JobManager is lost, and the search finds the checkpoint on S3", loseJobManager)
	k.step("a suspension by savepoint", func(k kafkaDeployment) {
		k.apply(func(s *deploymentSpec) { s.Job.UpgradeMode, s.Job.State = apache.Savepoint, apache.Suspended })
		k.awaitLifecycle(apache.LifecycleSuspended)
		k.upgrade("savepoints", func(s *deploymentSpec) { s.Job.State = apache.Running })
	})
	k.step("a rescale", func(k kafkaDeployment) { k.upgrade("savepoints", func(s *deploymentSpec) { s.Job.Parallelism = 3 }) })
	k.step("a version that cannot read the state is rolled back", func(k kafkaDeployment) {
		k.apply(func(s *deploymentSpec) { s.Job.Args = append(s.Job.Args, "--uid", "other") })
		k.awaitLifecycle(apache.LifecycleRolledBack)
		k.apply(func(s *deploymentSpec) { s.Job.Args = s.Job.Args[:len(s.Job.Args)-2] })
	})
	k.step("an upgrade to high availability", func(k kafkaDeployment) {
		k.upgrade("savepoints", withSettings(apache.Configuration{"high-availability.type": "kubernetes", "high-availability.storageDir": k.folder("ha")}))
	})
	k.step("the JobManager is lost, and Flink recovers the job", loseJobManagerUnderHA)
	k.step("an upgrade by last state, with high availability", upgradeByLastState)
}

func TestKafkaOverlap(t *testing.T) {
	t.Parallel()
	k := newKafkaDeployment(t, lab.Flink2)
	k.spec.FlinkConfiguration[dialects.RolloutKey] = "overlap"
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	k.step("an upgrade whose job the launcher holds back", func(k kafkaDeployment) { k.upgrade("savepoints", restartDeployment) })
	k.step("J16 an upgrade with the restore preflight, whose abort main() catches", func(k kafkaDeployment) {
		k.upgrade("savepoints", func(s *deploymentSpec) {
			s.FlinkConfiguration[dialects.PreflightKey], s.Job.Args = "restore", k.args("--catch-all", "true")
		})
	})
	k.step("the restore preflight refuses a version, and leaves the job alone", func(k kafkaDeployment) {
		job := k.jobID()
		k.apply(func(s *deploymentSpec) { s.Job.Args = k.args("--uid", "other") })
		failed := k.awaitEdit("the deploy fails", func(s model.Status) bool { return s.Sluice.Phase == model.DeployFailed })
		if k.expectOutput(failed.Reason, "has no operator"); failed.Current.Job.ID != job {
			k.t.Errorf("job %s has replaced job %s", failed.Current.Job.ID, job)
		}
	})
	k.step("an upgrade by last state, to the adaptive scheduler", func(k kafkaDeployment) {
		k.upgrade("checkpoints", func(s *deploymentSpec) {
			s.Job.Args, s.Job.UpgradeMode = k.args(), apache.LastState
			s.FlinkConfiguration[dialects.PreflightKey], s.FlinkConfiguration["jobmanager.scheduler"] = "plan", "adaptive"
		})
	})
	k.step("a rescale in place", func(k kafkaDeployment) {
		job := k.jobID()
		k.apply(func(s *deploymentSpec) { s.Job.Parallelism = 3 })
		if now := k.awaitJob(""); now.ID != job || k.countingVertex(job).Parallelism != 3 {
			k.t.Errorf("job %s has become job %s, with %+v", job, now.ID, k.countingVertex(now.ID))
		}
	})
}

// TestKafkaOutages runs alone, since it pauses the servers that all stories share.
func TestKafkaOutages(t *testing.T) {
	k := newKafkaDeployment(t, lab.Flink1)
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	for _, service := range []lab.Service{lab.S3, lab.Kafka} {
		k.step(string(service)+" is away while the job is stopped with a savepoint", func(k kafkaDeployment) {
			job := k.jobID()
			k.without(service, func() { k.apply(restartDeployment) })
			k.awaitJob(job)
		})
		k.step(string(service)+" is away while the next job starts", func(k kafkaDeployment) {
			job := k.jobID()
			k.apply(restartDeployment)
			k.awaitEdit("the old job has stopped", func(s model.Status) bool { return s.Sluice.Phase == model.ClusterStarting })
			k.without(service, func() {})
			k.awaitJob(job)
		})
	}
	k.step("s3 is away while Sluice searches for the state of a lost job", func(k kafkaDeployment) {
		k.expectSuccessor("checkpoints", func() { k.without(lab.S3, func() { k.killPods(apacheJobManagers) }) })
	})
}

// TestKafkaMistakes deploys each mistake over a job that runs. The status has to name it, and its correction resumes the job.
func TestKafkaMistakes(t *testing.T) {
	t.Parallel()
	k := newKafkaDeployment(t, lab.Flink1)
	k.createS3Secret("wrong", "not-the-secret-key")
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	for _, mistake := range []struct {
		name, words string
		edit        func(*deploymentSpec)
	}{
		{"a wrong bucket", "NoSuchBucket", withSettings(apache.Configuration{"execution.checkpointing.dir": "s3://no-such-bucket/checkpoints"})},
		{"bad credentials", "Status Code: 403", func(s *deploymentSpec) { s.PodTemplate = s3Pod(s3Plugin("hadoop", lab.Flink1), "wrong") }},
		{"a missing plugin", "scheme 's3'", func(s *deploymentSpec) { s.PodTemplate = s3Pod("", s3Secret) }},
		{"an unreachable broker", "bootstrap", func(s *deploymentSpec) { s.Job.Args = k.args("--brokers", "no-such-broker:9092") }},
	} {
		k.step(mistake.name, func(k kafkaDeployment) {
			k.apply(mistake.edit)
			k.t.Log(k.awaitEdit("the status names the cause", func(s model.Status) bool {
				return strings.Contains(s.Sluice.Reason, mistake.words) && !meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady)
			}).Reason)
			k.apply(func(s *deploymentSpec) { k.configure(s, lab.Flink1) })
			k.awaitEdit("the job runs again", func(s model.Status) bool { return meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady) })
		})
	}
}

func TestKafkaRollbackFromAWrongBucket(t *testing.T) {
	t.Parallel()
	k := newKafkaDeployment(t, lab.Flink1)
	k.spec.FlinkConfiguration[operatorKey+"deployment.rollback.enabled"] = true
	k.operate(true)
	k.step("the job starts", startKafkaJob)
	k.step("the deploy is rolled back with no help", func(k kafkaDeployment) {
		k.apply(withSettings(apache.Configuration{"execution.checkpointing.dir": "s3://no-such-bucket/checkpoints"}))
		k.awaitLifecycle(apache.LifecycleRolledBack)
	})
	k.step("a quota that refuses the search pod is named", func(k kafkaDeployment) {
		k.kubectl("create", "quota", "no-pods", "--hard=pods=0")
		k.killPods(apacheJobManagers)
		k.expectOutput(k.awaitStall(string(model.StallStateNotFound)), "no-pods")
		k.kubectl("delete", "quota", "no-pods")
	})
}

// TestKafkaBlueGreen is S28: two jobs with one transactional id prefix would lose records.
func TestKafkaBlueGreen(t *testing.T) {
	t.Parallel()
	p := pair{newManifest[apache.BlueGreenSpec, apache.BlueGreenStatus](newSite(t), apache.BlueGreen{}.Kind(), appName)}
	flow := p.startPipeline()
	p.spec.Template.Spec = p.clusterSpec(apache.Native, lab.Flink1)
	flow.configure(&p.spec.Template.Spec, lab.Flink1)
	p.operate(true)

	var job string
	for _, step := range []string{"the job starts", "an upgrade runs one job at a time"} {
		p.run(step, func() {
			p.apply(func(s *apache.BlueGreenSpec) { s.Template.Spec.RestartNonce = nextNonce() })
			job = p.await("a new job runs", func(s apache.BlueGreenStatus) bool {
				return s.JobStatus.JobID != job && s.JobStatus.State == model.JobRunning && meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady)
			}).JobStatus.JobID
			flow.expectExactlyOnce()
		})
	}
	p.awaitEvent("UpgradingInPlace")
}

// TestKafkaSessionJob also shows J5: the operator fetches the job's jar from a bucket. It sets variables, and so runs alone.
func TestKafkaSessionJob(t *testing.T) {
	for name, value := range map[string]string{"AWS_ENDPOINT_URL": "http://" + lab.S3Address, "AWS_ACCESS_KEY_ID": lab.S3AccessKey, "AWS_SECRET_ACCESS_KEY": lab.S3SecretKey} {
		t.Setenv(name, value)
	}
	cluster := newKafkaDeployment(t, lab.Flink1)
	jar, err := theLab.KafkaJobJar(t.Context(), lab.Flink1)
	must(t, err)
	_, err = cluster.s3.FPutObject(t.Context(), cluster.namespace, "jars/job.jar", jar, minio.PutObjectOptions{})
	must(t, err)
	job := newManifest[sessionJobSpec, apacheStatus](cluster.deployment.site, apache.SessionJob{}.Kind(), "counts")
	job.spec.DeploymentName, job.spec.Job, cluster.spec.Job = cluster.name, cluster.spec.Job, nil
	job.spec.Job.JarURI = cluster.folder("jars/job.jar")
	cluster.operate(true, "--jar-sources", cluster.folder("jars"))
	cluster.apply(unchanged)

	var id string
	awaitNewJob := func() {
		id = job.await("a new job runs", func(s apacheStatus) bool {
			return s.JobStatus.JobID != id && meta.IsStatusConditionTrue(s.Conditions, model.ConditionReady)
		}).JobStatus.JobID
	}
	for _, name := range []string{"the job starts", "an upgrade by savepoint"} {
		cluster.step(name, func(kafkaDeployment) {
			job.apply(func(s *sessionJobSpec) { s.RestartNonce = nextNonce() })
			awaitNewJob()
		})
	}
	cluster.step("the session cluster's JobManager is lost", func(k kafkaDeployment) {
		k.killPods(apacheJobManagers)
		awaitNewJob()
	})
}
