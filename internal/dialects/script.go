package dialects

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/artifact"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/runner"
	"github.com/sluice-operator/sluice/internal/sql"
)

// MaxScriptBytes leaves room for a script in a spec, in a stored revision and in a Secret.
const MaxScriptBytes = 256 << 10

// scriptKeys are those of Sluice's keys that say what a job runs. Unlike the others, they are part of a revision.
var scriptKeys = []string{SQLKey, SQLConfigMapKey, PythonKey, PythonConfigMapKey, JarsKey, MavenRepositoryKey}

// inlineKeys gives the key that holds a script itself, for each key that names one.
var inlineKeys = map[string]string{SQLKey: SQLKey, SQLConfigMapKey: SQLKey, PythonKey: PythonKey, PythonConfigMapKey: PythonKey}

// Script is a SQL or Python job, which Sluice's runner runs in place of a jar.
type Script struct {
	// Args are for [runner.Class].
	Args []string

	job runner.Job
	// key is empty for a Python job whose script the kind's own fields name.
	key, text string
	source    model.ScriptSource
	// digested is what the script adds to a revision.
	digested         []string
	secrets, private []string
}

// ScriptReader reads what a manifest says of a script.
type ScriptReader struct {
	// Field holds the settings. Keys are those of [Directives.ScriptKeys].
	Field          string
	Keys, Settings flinkconf.Settings
	// InheritedRepository is that of a session job's cluster.
	InheritedRepository string

	Resource *kube.Resource
	Jars     artifact.Policy
	Flink    flinkconf.Version
	// Job is nil for a session cluster.
	Job *JobFields
}

// JobFields is what a kind's own fields say that a job runs.
type JobFields struct {
	// Program has the values of the fields that name a jar, a class or a Python file, by their paths.
	Program   map[string]string
	ArgsField string
	Args      []string
	// DriverArgs is not nil if those fields ask for Flink's PythonDriver. Jars then has the URLs of the jars that they add.
	DriverArgs, Jars []string
}

// AsksForPython reports whether Flink would run its PythonDriver for a class and its arguments.
func AsksForPython(class string, args []string) bool {
	return class == "org.apache.flink.client.python.PythonDriver" ||
		slices.ContainsFunc(args, func(arg string) bool { return slices.Contains([]string{"-py", "--python", "-pym", "--pyModule"}, arg) })
}

// PythonArgs returns arguments that reach a script unchanged. Flink's command line parses them, and then its driver does. Each takes one separator.
func PythonArgs(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	return slices.Concat([]string{"--", "--"}, args)
}

// Read returns nil for a job that is a jar, and for a Python job on a Flink that is too old for the runner.
func (r ScriptReader) Read(f *Findings) *Script {
	s := &Script{job: runner.Job{MaxJarBytes: r.Jars.MaxBytes}}
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Keys)), func(key string) bool { return inlineKeys[key] == "" })
	switch {
	case len(named) > 0 && r.Job == nil:
		f.Refuse(r.path(named[0]), "needs a job, which gives the script its parallelism: without one, this is a session cluster")
		return nil
	case len(named) > 0:
		for _, other := range named[1:] {
			f.Refuse(r.path(other), "cannot be set beside %s: remove one of the two. `sluice rollback` writes an earlier script into the resource", named[0])
		}
		r.readNamed(f, s, named[0])
	case r.Job != nil && r.Job.DriverArgs != nil && r.Flink >= flinkconf.Flink1_18:
		s.job.Python, s.Args = &runner.Python{SecretNames: SensitiveWords}, runner.Args(r.Job.DriverArgs)
		for _, jar := range r.Job.Jars {
			s.job.Jars = append(s.job.Jars, runner.Jar{Name: withoutCredentials(jar), URL: jar})
		}
	default:
		if r.Keys[JarsKey] != "" && !f.IsDefault(r.path(JarsKey)) {
			f.Refuse(r.path(JarsKey), "is only for a SQL or Python job on Flink 1.18 or later")
		}
		return nil
	}
	r.readJars(f, s)
	return s
}

func (r ScriptReader) path(key string) string { return r.Field + Step(key) }

func (r ScriptReader) readNamed(f *Findings, s *Script, key string) {
	s.key, s.text = inlineKeys[key], r.Keys[key]
	field := r.path(key)
	if r.Flink.Before(flinkconf.Flink1_18) {
		f.Refuse(field, "needs Flink 1.18 or later")
	}
	for _, path := range slices.Sorted(maps.Keys(r.Job.Program)) {
		if r.Job.Program[path] != "" {
			f.Refuse(path, "cannot be set beside %s, as Sluice brings the program that runs a script; %s lists further jars", key, JarsKey)
		}
	}
	if s.key == PythonKey {
		s.job.Python, s.Args = &runner.Python{SecretNames: SensitiveWords}, runner.Args(PythonArgs(r.Job.Args))
	} else if s.job.SQL = (&sql.Script{}); len(r.Job.Args) > 0 {
		f.Refuse(r.Job.ArgsField, "cannot be set beside %s; a script takes values from environment variables, as ${NAME}", key)
	}
	if key != s.key && !s.takeFromConfigMap(f, field, r.Resource.Script) {
		return
	}

	switch {
	case len(s.text) > MaxScriptBytes:
		f.Refuse(field, "has a script of more than %d KiB, which is the most that Sluice takes", MaxScriptBytes>>10)
	case strings.TrimSpace(s.text) == "":
		f.Refuse(field, "has an empty script")
	case s.key == PythonKey:
		s.job.Python.Script, s.digested = s.text, []string{PythonKey, s.text}
	default:
		s.readSQL(f, field)
	}
}

// takeFromConfigMap reports whether the script is at hand. It is not in a check of a file, or before the reader knows which ConfigMap to read.
func (s *Script) takeFromConfigMap(f *Findings, field string, found *kube.Script) bool {
	name, key, _ := strings.Cut(strings.TrimSpace(s.text), "/")
	if s.text = ""; len(validation.IsDNS1123Subdomain(name)) > 0 || len(validation.IsConfigMapKey(key)) > 0 {
		f.Refuse(field, "must name a ConfigMap and one of its keys, as NAME/KEY")
		return false
	}
	if s.source = (model.ScriptSource{ConfigMap: name, Key: key}); found == nil {
		return false
	}
	if s.text = found.Text; found.Problem != "" {
		f.Refuse(field, "%s", found.Problem)
	}
	return found.Problem == ""
}

func (s *Script) readSQL(f *Findings, field string) {
	script, err := sql.Read(s.text)
	if err != nil {
		f.Refuse(field, "%v", err)
		return
	}
	s.job.SQL, s.digested = script, []string{SQLKey, script.Digest}
	for _, warning := range script.Warnings {
		f.Warn(field, "%s", warning)
	}
	for _, option := range script.Options {
		setting := flinkconf.Settings{option[0]: option[1]}
		s.secrets = append(s.secrets, slices.DeleteFunc(Secrets(setting, nil, nil), sql.IsVariable)...)
		if option[0] != "connector" && option[0] != "format" {
			s.private = append(s.private, PrivateValues(setting, nil)...)
		}
	}
}

// AddTo makes a translation, whose dialect has laid the job out as the jar at [runner.Path], that of the script.
// Inline returns the resource's spec with the script in place of the name of its ConfigMap.
func (s *Script) AddTo(spec model.Spec, inline func(*Script) json.RawMessage) model.Spec {
	if s == nil {
		return spec
	}
	spec.Program.EntryClass, spec.Program.Args, spec.Program.Runner = runner.Class, s.Args, s.job.Jar
	spec.Secrets, spec.Private = slices.Concat(spec.Secrets, s.secrets), slices.Concat(spec.Private, s.private)
	if spec.ScriptSource = s.source; s.IsFromConfigMap() {
		spec.Inlined = func() json.RawMessage { return inline(s) }
	}
	if layoutOf := spec.Layout; layoutOf != nil {
		spec.Layout = func(c model.Cluster) model.Layout { return WithRunner(layoutOf(c), s.job.Jar) }
	}

	intent := &spec.Intent
	intent.Archives = intent.Archives && len(s.secrets) == 0
	if s.digested != nil {
		addToRevision(intent, s.digested...)
	}
	// A new JobManager would run the statements for real to restore the state, and could not name what does not fit.
	if s.job.SQL != nil && intent.Preflight == model.PreflightRestore {
		intent.Preflight = model.PreflightPlan
	}
	return spec
}

// WithRunner makes the given jar of the runner the job of a layout, and of its preflight.
func WithRunner(layout model.Layout, jar func() []byte) model.Layout {
	preflight := layout.Preflight
	layout.Runner, layout.Preflight = jar, func() (model.Pod, *model.PreflightJob) {
		pod, job := preflight()
		return pod, &model.PreflightJob{Jar: runner.Path, EntryClass: runner.Class, UserLib: job.UserLib}
	}
	return layout
}

// IsFromConfigMap reports a script that has been read from a ConfigMap.
func (s *Script) IsFromConfigMap() bool { return s != nil && s.source.ConfigMap != "" && s.text != "" }

// Inline returns the spec with the script in place of the name of its ConfigMap. That gives the same revision.
func (p EditPaths) Inline(spec json.RawMessage, s *Script) json.RawMessage {
	at := func(key string) []string { return append(strings.Split(p.Settings, "."), key) }
	spec = replace(replace(spec, at(SQLConfigMapKey), nil), at(PythonConfigMapKey), nil)
	return replace(spec, at(s.key), Encode(s.text))
}

// defaultPreflight returns the check for a manifest that asks for none. A query's text does not show whether its state still fits.
func defaultPreflight(keys flinkconf.Settings) model.PreflightKind {
	if cmp.Or(keys[SQLKey], keys[SQLConfigMapKey]) != "" {
		return model.PreflightRestore
	}
	return ""
}
