package render_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
)

// Every credential below has "hunter" in it.
const (
	settings = `state.checkpoints.dir: "file:///c", state.savepoints.dir: "file:///s", s3.secret-key: "hunter#1", fs.azure.account.key.x: "hunter$$2$(x)",
		db.url: "jdbc:postgresql://app:hunter3@db/app", env.java.opts.all: "-Da=b -Djavax.net.ssl.keyStorePassword=hunter4"`
	variables   = `[{name: API_TOKEN, value: hunter5}]`
	arguments   = `[--db-password, hunter6, --token=hunter7]`
	application = `{kind: FlinkApplication, spec: {image: flink, flinkVersion: "1.20", jarName: job.jar, entryClass: Job, parallelism: 1, programArgs: --db-password hunter6,
		taskManagerConfig: {envConfig: {env: ` + variables + `}}, flinkConfig: {` + settings + `, MORE}}}`
	deployment = `{kind: FlinkDeployment, spec: {image: flink, serviceAccount: flink, FIELDS, flinkConfiguration: {` + settings + `, MORE},
		jobManager: {resource: {cpu: 1, memory: 2g}}, taskManager: {resource: {cpu: 1, memory: 2g}},
		podTemplate: {spec: {containers: [{name: flink-main-container, env: ` + variables + `}]}},
		job: {jarURI: "local:///job.jar", entryClass: Job, parallelism: 1, upgradeMode: savepoint, args: ` + arguments + `}}}`
	flinkCluster = `{kind: FlinkCluster, spec: {image: {name: flink}, flinkVersion: "1.20", envVars: ` + variables + `, flinkProperties: {` + settings + `, MORE},
		job: {FIELDS, jarFile: /job.jar, className: Job, args: ` + arguments + `}}}`
	overlap = "sluice.rollout: overlap"
)

func clusterOf(t *testing.T, manifest, fields, more string) render.Cluster {
	t.Helper()
	var r kube.Resource
	if err := yaml.Unmarshal([]byte(strings.NewReplacer("FIELDS", fields, "MORE", more, "\t", " ").Replace(manifest)), &r); err != nil {
		t.Fatal(err)
	}
	r.Namespace, r.Name, r.UID = "shop", "orders", "u1"
	options := dialects.Options{Timing: model.DefaultTiming()}
	spec := append(dialects.Set{flinkapplication.Dialect{Options: options}, flinkcluster.Dialect{Options: options}}, apache.Dialects(options)...).For(r.Kind).Translate(&r)
	if spec.Intent.Invalid != "" {
		t.Fatal(spec.Intent.Invalid)
	}
	c := model.Cluster{ID: spec.Intent.Revision, Revision: spec.Intent.Revision, Incarnation: 1, Launch: spec.Intent.Launch, Native: spec.Intent.Native, NamedByID: spec.Intent.NamedByID}
	return render.Cluster{Owner: &r, Cluster: c, Layout: spec.Layout(c), Secrets: spec.Secrets, Key: "key"}
}

func templateOf(w render.Workload) corev1.PodTemplateSpec {
	if w.StatefulSet != nil {
		return w.StatefulSet.Spec.Template
	}
	return w.Deployment.Spec.Template
}

// readable returns all of a cluster that the role "view" can read, and the pods among it.
func readable(t *testing.T, c render.Cluster) (string, []corev1.PodSpec) {
	t.Helper()
	jobManager := c.Workload(render.RoleJobManager, 1)
	objects, pods := []any{c.ConfigMaps(), jobManager, c.Service(), c.StableService()}, []corev1.PodSpec{templateOf(jobManager).Spec}
	if c.Native {
		var pod corev1.Pod
		if err := json.Unmarshal([]byte(c.ConfigMaps()[1].Data[render.TaskManagerTemplate]), &pod); err != nil {
			t.Fatal(err)
		}
		pods = append(pods, pod.Spec)
	} else {
		taskManagers := c.Workload(render.RoleTaskManager, 1)
		objects, pods = append(objects, taskManagers), append(pods, templateOf(taskManagers).Spec)
	}
	if c.Launch == model.LaunchBySubmitter {
		submitter := c.Submitter("1", render.Launch{})
		objects, pods = append(objects, submitter), append(pods, submitter.Spec.Template.Spec)
	}
	text, err := json.Marshal(objects)
	if err != nil {
		t.Fatal(err)
	}
	return string(text), pods
}

// started returns the command line and the variables that the kubelet gives to Flink's container, but for those that only carry a credential.
func started(t *testing.T, pod corev1.PodSpec, secret *corev1.Secret) []string {
	t.Helper()
	values := map[string]string{}
	expand := func(text string) string {
		return regexp.MustCompile(`\$\$|\$\([^)]*\)`).ReplaceAllStringFunc(text, func(match string) string {
			if value, known := values[strings.Trim(match, "$()")]; known {
				return value
			}
			return strings.Replace(match, "$$", "$", 1)
		})
	}
	var all []string
	for _, variable := range pod.Containers[0].Env {
		if values[variable.Name] = expand(variable.Value); variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
			if from := variable.ValueFrom.SecretKeyRef; secret == nil || from.Name != secret.Name || secret.Data[from.Key] == nil {
				t.Fatalf("%s refers to %v, which is not there", variable.Name, from)
			}
			values[variable.Name] = string(secret.Data[variable.ValueFrom.SecretKeyRef.Key])
		} else if variable.Name != "FLINK_CONF_DIR" {
			all = append(all, variable.Name+"="+values[variable.Name])
		}
	}
	for _, word := range slices.Concat(pod.Containers[0].Command, pod.Containers[0].Args) {
		all = append(all, expand(word))
	}
	return all
}

// mountedSettings returns the file that a pod takes from a Secret.
func mountedSettings(pod corev1.PodSpec, secret *corev1.Secret) string {
	for _, volume := range pod.Volumes {
		if volume.Projected != nil && volume.Projected.Sources[0].Secret != nil && volume.Projected.Sources[0].Secret.Name == secret.Name {
			return string(secret.Data[volume.Projected.Sources[0].Secret.Items[0].Key])
		}
	}
	return ""
}

func TestS32CredentialsAreInASecretAndNowhereElse(t *testing.T) {
	for name, row := range map[string]struct{ manifest, fields, more string }{
		"FlinkApplication":                   {application, "", "web.upload.dir: /opt/flink"},
		"FlinkDeployment, native":            {deployment, "flinkVersion: v1_20", ""},
		"FlinkDeployment, native on Flink 2": {deployment, "flinkVersion: v2_0", ""},
		"FlinkDeployment, standalone":        {deployment, "flinkVersion: v1_20, mode: standalone", ""},
		"FlinkDeployment, overlapping":       {deployment, "flinkVersion: v1_20", overlap},
		"FlinkCluster, with a submitter":     {flinkCluster, "mode: Detached", ""},
		"FlinkCluster, in application mode":  {flinkCluster, "mode: Application", ""},
		"FlinkCluster, overlapping":          {flinkCluster, "mode: Detached", overlap},
	} {
		t.Run(name, func(t *testing.T) {
			c := clusterOf(t, row.manifest, row.fields, row.more)
			text, pods := readable(t, c)
			searcher, searcherSecret := c.Search("id", search.Request{JobID: "job"})
			searcherText, err := json.Marshal(searcher)
			if err != nil {
				t.Fatal(err)
			}
			if found := regexp.MustCompile(`.{0,60}hunter.{0,10}`).FindAllString(text+string(searcherText), -1); found != nil {
				t.Errorf("can be read: %q", found)
			}

			// Flink is started just as it would be without a Secret.
			exposed := c
			exposed.Exposed = true
			exposedText, exposedPods := readable(t, exposed)
			if !strings.Contains(exposedText, "hunter#1") {
				t.Error("what is restored of an earlier cluster lacks the credentials that its pods expect")
			}
			for i, pod := range pods {
				want := started(t, exposedPods[i], exposed.Secret())
				if at := slices.Index(want, "s3.secret-key=hunter#1"); at > 0 && c.Native {
					// Flink would pass this on to the TaskManagers as an argument, so the file has to carry it.
					want = slices.Delete(want, at-1, at+1)
					want[slices.Index(want, "sluice-launch")+1] = "3"
				}
				if diff := cmp.Diff(want, started(t, pod, c.Secret())); diff != "" {
					t.Errorf("pod %d (-without a Secret +with one)\n%s", i, diff)
				}
				if file := mountedSettings(pod, c.Secret()); c.Layout.Config != nil && !strings.Contains(file, "hunter$$2$(x)") {
					t.Errorf("pod %d has the settings %q", i, file)
				}
			}
			if given := strings.Join(started(t, searcher.Spec, searcherSecret), "\n") + mountedSettings(searcher.Spec, searcherSecret); !strings.Contains(given, "hunter#1") {
				t.Errorf("the search pod has %q", given)
			}
		})
	}
}

func TestAClusterWithoutCredentialsHasNoSecret(t *testing.T) {
	manifest := strings.NewReplacer(settings, `state.savepoints.dir: "file:///s", state.checkpoints.dir: "file:///c",
		s3.secret-key: "${S3_KEY}", kubernetes.secrets: "keys:/keys", fs.s3a.aws.credentials.provider: a.Provider`, variables, "[]", arguments, "[]").Replace(deployment)
	if secret := clusterOf(t, manifest, "flinkVersion: v1_20", "").Secret(); secret != nil {
		t.Errorf("it has %v", secret)
	}
}

func TestS33AJobManagerTakesNoUploadAndHidesItsJar(t *testing.T) {
	for name, row := range map[string]struct {
		manifest, fields, more string
		guarded                bool
	}{
		"FlinkApplication":                   {application, "", "web.upload.dir: /opt/flink", true},
		"FlinkDeployment":                    {deployment, "flinkVersion: v1_20, mode: standalone", overlap + ", execution.state-recovery.claim-mode: CLAIM", true},
		"FlinkCluster":                       {flinkCluster, "mode: Detached", overlap, true},
		"one that asks for uploads":          {application, "", `web.upload.dir: /opt/flink, web.submit.enable: "true"`, false},
		"one whose image names their folder": {application, "", "", false},
	} {
		c := clusterOf(t, row.manifest, row.fields, row.more)
		text, pods := readable(t, c)
		readOnly := slices.ContainsFunc(pods[0].Containers[0].VolumeMounts, func(m corev1.VolumeMount) bool {
			return m.ReadOnly && m.MountPath == c.Layout.JobManager.Pod.Settings["web.upload.dir"]+"/flink-web-upload"
		})
		jar := strings.TrimSuffix(render.JarName(c.Key), ".jar")
		hidden := render.HidesJar(&corev1.Pod{Spec: pods[0]}) && string(c.Secret().Data[model.JarNameVariable]) == jar && !strings.Contains(text, jar)
		if readOnly != row.guarded || hidden != row.guarded {
			t.Errorf("%s: the upload folder is read-only: %t; the jar is hidden: %t", name, readOnly, hidden)
		}
	}
}
