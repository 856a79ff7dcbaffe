//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/kafkajob"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// scripted is the Kafka job as a script in a ConfigMap. The connector comes from a repository, and the topics' names from a Secret.
type scripted struct {
	kafkaDeployment
	stopRepository func()
}

func newScripted(t *testing.T, flinkVersion, key, script string, settings apache.Configuration, functions ...string) scripted {
	t.Helper()
	d := newDeployment(t, apache.Native, flinkVersion, &apache.JobSpec{Parallelism: 1, UpgradeMode: apache.Savepoint})
	s := scripted{kafkaDeployment: kafkaDeployment{d, d.startPipeline()}}
	delete(s.outputs, "the files")
	_, err := client.CoreV1().Secrets(d.namespace).Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "kafka"}, StringData: map[string]string{"BROKERS": lab.KafkaAddress, "INPUT": d.namespace + "-in", "OUTPUT": d.namespace + "-out"},
	}, metav1.CreateOptions{})
	must(t, err)
	s.addVariablesOf("kafka")

	files, coordinates := repositoryOf(t, flinkVersion, functions)
	var repository string
	repository, s.stopRepository = serveToPods(t, files)
	maps.Copy(d.spec.FlinkConfiguration, apache.Configuration{
		key: "counts/script", dialects.JarsKey: strings.Join(coordinates, "\n"), dialects.MavenRepositoryKey: repository,
		operatorKey + "deployment.rollback.enabled": true,
	})
	maps.Copy(d.spec.FlinkConfiguration, settings)
	_, err = client.CoreV1().ConfigMaps(d.namespace).Create(t.Context(), scriptConfigMap(script), metav1.CreateOptions{})
	must(t, err)
	d.operate(false, "--jar-sources", repository, "--poll-interval", "3s")
	t.Cleanup(func() { d.kubectl("delete", "configmap", "counts") })
	return s
}

// repositoryOf lays out the Kafka connector and more jars as a Maven repository. Flink 2 gets the bundled connector, and Flink 1 the plain one.
func repositoryOf(t *testing.T, flinkVersion string, jars []string) (files map[string]string, coordinates []string) {
	t.Helper()
	files = map[string]string{}
	add := func(jar, artifact string) {
		parts := strings.Split(artifact, ":")
		group, name, version := strings.ReplaceAll(parts[0], ".", "/"), parts[1], parts[2]
		files[path.Join("/", group, name, version, name+"-"+version+".jar")], coordinates = jar, append(coordinates, artifact)
	}
	if flinkVersion == lab.Flink2 {
		jar, artifact, err := theLab.KafkaSQLConnector(t.Context())
		must(t, err)
		add(jar, artifact)
	} else {
		connector, err := theLab.KafkaConnector(t.Context(), flinkVersion)
		must(t, err)
		jars = append(connector, jars...)
	}
	for _, jar := range jars {
		add(jar, "lab:"+strings.TrimSuffix(filepath.Base(jar), ".jar")+":1")
	}
	return files, coordinates
}

func (s scripted) addVariablesOf(secret string) {
	var pod corev1.PodTemplateSpec
	must(s.t, json.Unmarshal(s.spec.PodTemplate, &pod))
	flink := &pod.Spec.Containers[0]
	flink.EnvFrom = append(flink.EnvFrom, corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}})
	s.spec.PodTemplate = dialects.Encode(pod)
}

func newPythonJob(t *testing.T, flinkVersion, script string, settings apache.Configuration) scripted {
	t.Helper()
	must(t, theLab.LoadPythonImage(t.Context(), node, flinkVersion))
	s := newScripted(t, flinkVersion, dialects.PythonConfigMapKey, script, settings)
	s.spec.Image, s.spec.JobManager.Resource.Memory, s.spec.TaskManager.Resource.Memory = lab.PythonImage(flinkVersion), "1500m", "2g"
	return s
}

func scriptConfigMap(script string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "counts"}, Data: map[string]string{"script": script}}
}

// edit changes the ConfigMap in place.
func (s scripted) edit(script string) {
	s.t.Helper()
	_, err := client.CoreV1().ConfigMaps(s.namespace).Update(s.t.Context(), scriptConfigMap(script), metav1.UpdateOptions{})
	must(s.t, err)
}

// expectVersion waits until a new job has gone on from the state, and writes under the given name.
func (s scripted) expectVersion(name string, action func()) {
	s.t.Helper()
	old := s.jobID()
	action()
	job := s.awaitEdit("a new job runs", func(status model.Status) bool {
		return hasJob(status) && status.Sluice.Current.Job.ID != old && status.Sluice.Phase == model.Running
	}).Current.Job
	if job.From.Path == "" {
		s.t.Errorf("job %s has started without state", job.ID)
	}
	before, err := s.outputs["the topic"].Committed(s.t.Context())
	must(s.t, err)
	s.eventually("the job writes "+name, func() bool {
		records, _ := s.outputs["the topic"].Committed(s.t.Context())
		return slices.ContainsFunc(records[min(len(before), len(records)):], func(r kafkajob.Record) bool { return r.JobID == name })
	})
}

func (s scripted) expectRefusal(script, words string) {
	s.t.Helper()
	job := s.jobID()
	s.edit(script)
	failed := s.awaitEdit("the deploy fails with "+words, func(status model.Status) bool {
		return status.Sluice.Phase == model.DeployFailed && strings.Contains(status.Sluice.Reason, words) || status.Sluice.Current.Job.ID != job
	})
	if s.t.Log(failed.Reason); failed.Current.Job.ID != job || failed.Current.Job.End != "" {
		s.t.Errorf("job %s has given way to %+v", job, failed.Current.Job)
	}
}

// live takes the job through a good change, refused ones, a rollback and a lost JobManager. The refused scripts are by the words of their causes.
func (s scripted) live(good string, refused map[string]string) {
	step := func(name string, part func()) { s.step(name, func(kafkaDeployment) { part() }) }
	s.step("the job starts", startKafkaJob)
	s.stopRepository()
	step("a good change", func() { s.expectVersion("v2", func() { s.edit(good) }) })
	for _, words := range slices.Sorted(maps.Keys(refused)) {
		step("a refused change", func() { s.expectRefusal(refused[words], words) })
	}
	step("the change is taken back", func() {
		s.edit(good)
		s.awaitEdit("the job is as it should be", func(status model.Status) bool { return status.Sluice.Phase == model.Running })
	})
	step("a rollback", func() { s.expectVersion("v1", func() { s.command("rollback") }) })
	step("the JobManager is lost", func() { s.expectVersion("v1", func() { s.killPods(apacheJobManagers) }) })
}

// goodSQLChange keeps the state, and shows in the output.
var goodSQLChange = strings.NewReplacer("'v1'", "'v2'", "FROM records", "FROM records WHERE place > 0")

var rolloutOn = map[string]model.Rollout{lab.Flink1: model.Replace, lab.Flink2: model.Overlap}

func TestScriptsSQL(t *testing.T) {
	for _, version := range lab.FlinkVersions() {
		t.Run(version, func(t *testing.T) {
			s := newScripted(t, version, dialects.SQLConfigMapKey, kafkajob.SQL, apache.Configuration{dialects.RolloutKey: rolloutOn[version]})
			good := goodSQLChange.Replace(kafkajob.SQL)
			s.live(good, map[string]string{
				"line 15, column 46: Column 'number' not found": strings.Replace(good, "MAX(place)", "MAX(number)", 1),
				"MAX(place), COUNT(*) of input GROUP BY name":   strings.Replace(good, "MAX(place)", "MIN(place)", 1),
			})
		})
	}
}

func TestScriptsPython(t *testing.T) {
	for _, version := range lab.FlinkVersions() {
		t.Run(version, func(t *testing.T) {
			s := newPythonJob(t, version, kafkajob.Python, apache.Configuration{dialects.RolloutKey: rolloutOn[version], dialects.PreflightKey: model.PreflightRestore})
			good := strings.Replace(kafkajob.Python, " v1 ", " v2 ", 1)
			s.live(good, map[string]string{
				`job.py", line 22, in <module>: KeyError: 'BROKER'`: strings.Replace(good, `"BROKERS"`, `"BROKER"`, 1),
				"has no operator": strings.Replace(good, `uid("count")`, `uid("other")`, 1),
			})
		})
	}
}
