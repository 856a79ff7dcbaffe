package cli

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/runner"
)

const (
	query            = "CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'password' = 'hunter2', 'user' = '${USER}');\nINSERT INTO t SELECT 1;"
	scriptDeployment = `{image: flink, flinkVersion: v1_20, serviceAccount: flink, jobManager: {resource: {memory: 2g}}, taskManager: {resource: {memory: 2g}},
		job: {parallelism: 1, upgradeMode: stateless%s}, flinkConfiguration: SETTINGS}`
)

// scriptSpecs has a spec of each kind that has a job, with SETTINGS in place of its Flink settings.
var scriptSpecs = map[string]string{
	apache.DeploymentKind: fmt.Sprintf(scriptDeployment, ""),
	apache.BlueGreenKind:  "{template: {spec: " + fmt.Sprintf(scriptDeployment, "") + "}}",
	apache.SessionJobKind: "{deploymentName: cluster, job: {parallelism: 1}, flinkConfiguration: SETTINGS}",
	flinkcluster.Kind:     "{image: {name: flink}, flinkVersion: '1.20', job: {}, flinkProperties: SETTINGS}",
	"FlinkApplication":    "{image: flink, flinkVersion: '1.20', parallelism: 1, flinkConfig: SETTINGS}",
}

func scriptDialect(kind string) dialects.Dialect {
	options := dialects.Options{Timing: model.DefaultTiming(), Jars: artifact.DefaultPolicy()}
	return append(apache.Dialects(options), flinkcluster.Dialect{Options: options}, flinkapplication.Dialect{Options: options}).For(kind)
}

func withScriptKeys(t *testing.T, kind, spec string, keys ...string) *kube.Resource {
	t.Helper()
	settings := map[string]string{}
	for pair := range slices.Chunk(keys, 2) {
		settings[pair[0]] = pair[1]
	}
	encoded, err := yaml.YAMLToJSON([]byte(strings.Replace(spec, "SETTINGS", string(dialects.Encode(settings)), 1)))
	if err != nil {
		t.Fatal(err)
	}
	r := &kube.Resource{Spec: encoded}
	r.Kind, r.Namespace, r.Name = kind, "shop", "totals"
	return r
}

func translateValid(t *testing.T, r *kube.Resource) model.Spec {
	t.Helper()
	spec := scriptDialect(r.Kind).Translate(r)
	if spec.Intent.Invalid != "" {
		t.Fatal(spec.Intent.Invalid)
	}
	return spec
}

func jobIn(t *testing.T, jar []byte) (job runner.Job) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	if err != nil {
		t.Fatal(err)
	}
	file, err := archive.Open("sluice/job.json")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(file); err != nil || json.Unmarshal(text, &job) != nil {
		t.Fatalf("the jar has %q: %v", text, err)
	}
	return job
}

func TestAScriptIsPartOfTheRevisionOfEveryKind(t *testing.T) {
	for kind, spec := range scriptSpecs {
		t.Run(kind, func(t *testing.T) {
			resource := func(keys ...string) *kube.Resource { return withScriptKeys(t, kind, spec, keys...) }
			revision := func(r *kube.Resource) string { return translateValid(t, r).Intent.Revision }
			first := resource(dialects.SQLKey, query)
			for name, c := range map[string]struct {
				keys []string
				same bool
			}{
				"a comment":     {[]string{dialects.SQLKey, "-- Totals.\r\n" + query}, true},
				"a preflight":   {[]string{dialects.SQLKey, query, dialects.PreflightKey, "none"}, true},
				"no use for it": {[]string{dialects.SQLKey, query, dialects.MavenRepositoryKey, "https://example.com"}, true},
				"a query":       {[]string{dialects.SQLKey, query + "INSERT INTO t SELECT 2"}, false},
				"a jar":         {[]string{dialects.SQLKey, query, dialects.JarsKey, "a:b:1"}, false},
			} {
				if same := revision(resource(c.keys...)) == revision(first); same != c.same {
					t.Errorf("with %s, the revision is the same: %t", name, same)
				}
			}

			named := resource(dialects.SQLConfigMapKey, "queries/totals.sql")
			if source := translateValid(t, named).ScriptSource; source != (model.ScriptSource{ConfigMap: "queries", Key: "totals.sql"}) {
				t.Errorf("the script is taken from %+v", source)
			}
			named.Script = &kube.Script{Text: query}
			stored := named.WithSpec(translateValid(t, named).Inlined())
			if revision(named) != revision(first) || revision(stored) != revision(first) {
				t.Error("the script has another revision in a ConfigMap, or as it is stored")
			}
			named.Script = &kube.Script{Text: query + "INSERT INTO t SELECT 2"}
			if back := named.WithSpec(scriptDialect(kind).Revert(named.Spec, stored.Spec)); revision(back) != revision(first) {
				t.Errorf("a rollback gives %s", back.Spec)
			}
			named.Script = &kube.Script{Problem: "is gone"}
			if invalid := scriptDialect(kind).Translate(named).Intent.Invalid; !strings.Contains(invalid, "is gone") {
				t.Errorf("without its ConfigMap, the manifest is refused with %q", invalid)
			}
		})
	}
}

func TestOnlyASecretHasTheScript(t *testing.T) {
	for _, kind := range []string{apache.DeploymentKind, flinkcluster.Kind, "FlinkApplication"} {
		r := withScriptKeys(t, kind, scriptSpecs[kind], dialects.SQLKey, query)
		spec, mounts := translateValid(t, r), 0
		if spec.Intent.PreflightPod != model.PreflightRestore || !slices.Equal(spec.Secrets, []string{"hunter2"}) {
			t.Errorf("%s has the preflight %q, and the secrets %q", kind, spec.Intent.PreflightPod, spec.Secrets)
		}
		for _, object := range render.FirstDeploy(r, &spec) {
			text := string(dialects.Encode(object))
			if secret, is := object.(*corev1.Secret); is && len(jobIn(t, secret.Data["job.jar"]).SQL.Statements) != 2 || strings.Contains(text, "hunter2") {
				t.Errorf("%s has the object %s", kind, text)
			}
			mounts += strings.Count(text, `"mountPath":"/sluice/job"`)
		}
		if mounts != 1 {
			t.Errorf("%s mounts the jar in %d pods", kind, mounts)
		}
	}
}

func TestJarsOfAScript(t *testing.T) {
	sum := strings.Repeat("a", 64)
	r := withScriptKeys(t, apache.DeploymentKind, scriptSpecs[apache.DeploymentKind], dialects.SQLKey, query, dialects.MavenRepositoryKey, "https://example.com/maven/",
		dialects.JarsKey, "org.shop:udf:1.0:all#sha256="+strings.ToUpper(sum)+",\r\n https://me:letmein@example.org/a.jar?sig=abcdef; local:///opt/b.jar\n")
	spec := translateValid(t, r)
	want := []runner.Jar{
		{Name: "org.shop:udf:1.0:all", URL: "https://example.com/maven/org/shop/udf/1.0/udf-1.0-all.jar", SHA256: sum},
		{Name: "https://example.org/a.jar", URL: "https://me:letmein@example.org/a.jar?sig=abcdef"}, {Name: "local:///opt/b.jar", URL: "local:///opt/b.jar"},
	}
	if got := jobIn(t, spec.Program.Runner()).Jars; !slices.Equal(got, want) || !slices.Contains(spec.Secrets, "letmein") {
		t.Errorf("the jars are %+v, and the secrets %q", got, spec.Secrets)
	}
	if !strings.Contains(fmt.Sprint(spec.Warnings), "downloaded at each start") {
		t.Errorf("without a folder for checkpoints, the warnings are %v", spec.Warnings)
	}
}

func TestMistakesAroundAScript(t *testing.T) {
	plain := scriptSpecs[apache.DeploymentKind]
	for _, c := range []struct {
		spec  string
		keys  []string
		words string
	}{
		{plain, []string{dialects.SQLKey, strings.Repeat("-", dialects.MaxScriptBytes+1)}, "more than 256 KiB"},
		{plain, []string{dialects.SQLKey, " \n"}, "empty script"},
		{plain, []string{dialects.SQLKey, "\nSET 'a"}, "line 2, column 5"},
		{plain, []string{dialects.SQLKey, query, dialects.PythonConfigMapKey, "a/b"}, "cannot be set beside"},
		{plain, []string{dialects.SQLConfigMapKey, "queries"}, "NAME/KEY"},
		{plain, []string{dialects.JarsKey, "a:b:1"}, "only for a SQL or Python job"},
		{plain, []string{dialects.SQLKey, query, dialects.JarsKey, "a:b:1 a:b"}, "entry 2 must be Maven coordinates"},
		{plain, []string{dialects.SQLKey, query, dialects.JarsKey, "a:b:1#md5=0"}, "#sha256="},
		{plain, []string{dialects.SQLKey, query, dialects.JarsKey, "http://example.com/a.jar"}, "--jar-schemes"},
		{plain, []string{dialects.SQLKey, query, dialects.JarsKey, "a:b:1", dialects.MavenRepositoryKey, "https://10.0.0.1"}, "a repository whose URL"},
		{fmt.Sprintf(scriptDeployment, ", jarURI: 'local:///a.jar'"), []string{dialects.SQLKey, query}, "spec.job.jarURI: cannot be set beside"},
		{fmt.Sprintf(scriptDeployment, ", args: [a]"), []string{dialects.SQLKey, query}, "spec.job.args: cannot be set beside"},
		{strings.Replace(plain, "v1_20", "v1_17", 1), []string{dialects.SQLKey, query}, "needs Flink 1.18"},
		{strings.Replace(plain, "job: {parallelism: 1, upgradeMode: stateless},", "", 1), []string{dialects.SQLKey, query}, "needs a job"},
	} {
		if invalid := scriptDialect(apache.DeploymentKind).Translate(withScriptKeys(t, apache.DeploymentKind, c.spec, c.keys...)).Intent.Invalid; !strings.Contains(invalid, c.words) {
			t.Errorf("%.80q is refused with %q, want %q", c.keys, invalid, c.words)
		}
	}
	translateValid(t, withScriptKeys(t, apache.DeploymentKind, plain, dialects.SQLKey, query+strings.Repeat(" ", dialects.MaxScriptBytes-len(query))))
}

// With -py among the arguments, Flink would run its driver in place of the launcher, and so start the job beside the old one.
func TestFlinkSeesNoOptionOfAPythonJob(t *testing.T) {
	for kind, spec := range map[string]string{
		apache.DeploymentKind: strings.Replace(fmt.Sprintf(scriptDeployment, ", args: [-py, a.py]"), "{", "{mode: standalone, ", 1),
		flinkcluster.Kind:     strings.Replace(scriptSpecs[flinkcluster.Kind], "job: {", "job: {mode: Application, args: [-py, a.py]", 1),
	} {
		layout := translateValid(t, withScriptKeys(t, kind, spec, dialects.RolloutKey, "overlap")).Layout(model.Cluster{Launch: model.LaunchAsApplication, NamedByID: true})
		if args := layout.JobManager.Pod.Arguments; !slices.Equal(args, []string{"--", "=-py", "=a.py"}) || layout.EntryClass != runner.Class {
			t.Errorf("%s starts %s with %q", kind, layout.EntryClass, args)
		}
	}
}
