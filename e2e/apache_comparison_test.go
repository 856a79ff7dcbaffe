//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

const knownDifferences = "testdata/differences-from-apache.txt"

// TestComparisonWithApache gives the same manifests and edits to both operators, and compares children, status and Events.
// Each difference has to be in the list of known ones, and each entry of that list has to occur.
func TestComparisonWithApache(t *testing.T) {
	theirs := compared{takeover: newTakeover(t)}
	ours := compared{takeover: takeover{&peer{site: newSite(t)}, theirs.config, theirs.jar}}
	underApache := theirs.play()
	// Both at once would be too much for a small machine.
	theirs.process.Kill()
	theirs.kubectl("delete", "deployments", "--all")
	ours.operate(true, ours.sluiceFlags()...)
	underSluice := ours.play()

	known, seen := readKnownDifferences(t), map[string]bool{}
	for step, own := range underSluice {
		other := underApache[step]
		// Apache's operator leaves RECONCILING there only if it has once missed the new Deployment. A session cluster has no job to have a state.
		delete(other, "FlinkDeployment/session status jobStatus state")
		for _, field := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(other))))) {
			if own[field] == other[field] {
				continue
			}
			if i := slices.IndexFunc(known, func(pattern *regexp.Regexp) bool { return pattern.MatchString(field) }); i >= 0 {
				seen[known[i].String()] = true
			} else {
				t.Errorf("after %s, %s is %.200q under Sluice and %.200q under Apache's operator", step, field, own[field], other[field])
			}
		}
	}
	for _, pattern := range known {
		if !seen[pattern.String()] {
			t.Errorf("%s lists %s, which does not differ", knownDifferences, pattern)
		}
	}
}

func readKnownDifferences(t *testing.T) (patterns []*regexp.Regexp) {
	t.Helper()
	text, err := os.ReadFile(knownDifferences)
	must(t, err)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(line), `\*`, ".*")+"$"))
		}
	}
	return patterns
}

// compared is one operator's side of the comparison.
type compared struct {
	takeover
	applications []deployment
	sessionJob   sessionJob
	// jobs has the id of each resource's last job.
	jobs map[string]string
}

// play returns what the site looks like after each step.
func (c *compared) play() map[string]map[string]string {
	after := map[string]map[string]string{}
	c.deploy()
	c.awaitNewJobs()
	after["the first deploy"] = c.describe()
	c.editJobs(func(j *apache.JobSpec) { j.Args = append(j.Args, "--note", "new") })
	c.awaitNewJobs()
	after["an upgrade"] = c.describe()
	c.editJobs(func(j *apache.JobSpec) { j.State = apache.Suspended })
	c.awaitSuspension()
	after["a suspension"] = c.describe()
	// The clusters are still being removed.
	maps.DeleteFunc(after["a suspension"], func(field, _ string) bool { return !strings.HasPrefix(field, "Flink") })
	return after
}

func (c *compared) deploy() {
	base := c.clusterSpec(apache.Native, lab.Flink1)
	c.jobs, c.applications = map[string]string{}, []deployment{
		c.deployment("native", base, unchanged),
		c.deployment("standalone", base, func(s *deploymentSpec) {
			s.Mode, s.Job.JarURI = apache.Standalone, "local:///opt/flink/flink-web-upload/"+ledger.Jar
		}),
	}
	c.sessionJob = c.newSessionJob("guest", c.deployment("session", base, func(s *deploymentSpec) { s.Job = nil }))
}

func (c *compared) editJobs(edit func(*apache.JobSpec)) {
	for _, d := range c.applications {
		d.apply(func(s *deploymentSpec) { edit(s.Job) })
	}
	c.sessionJob.apply(func(s *sessionJobSpec) { edit(s.Job) })
}

func (c *compared) awaitNewJobs() {
	for _, d := range c.applications {
		c.jobs[d.name] = d.awaitApache(c.jobs[d.name])
	}
	c.jobs[c.sessionJob.name] = c.sessionJob.awaitApache(c.jobs[c.sessionJob.name])
}

func (c *compared) awaitSuspension() {
	for _, d := range c.applications {
		d.awaitSuspensionByApache()
	}
	c.sessionJob.awaitSuspensionByApache()
}

// volatile matches what differs between any two runs: ids, times, addresses and the random ends of names.
var volatile = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}|savepoint-[0-9a-f]{6}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z|\d{13,}|kube-api-access-\w+|\b10(\.\d+){3}`)

// describe returns every field of the site's resources, of their children and of Flink's own TaskManagers, and the reasons of the Events.
func (c *compared) describe() map[string]string {
	fields := map[string]string{}
	add := func(field, value string) {
		general := strings.NewReplacer(c.data, "DATA", c.namespace, "NAMESPACE")
		fields[volatile.ReplaceAllString(field, "…")] = volatile.ReplaceAllString(general.Replace(value), "…")
	}
	objects := c.owned()
	for _, r := range c.residents {
		object, err := r.api().Get(c.t.Context(), r.name, metav1.GetOptions{})
		must(c.t, err)
		objects = append(objects, *object)
	}
	for _, pod := range c.pods("component=taskmanager,type=flink-native-kubernetes") {
		object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&pod)
		must(c.t, err)
		object["kind"] = "Pod"
		objects = append(objects, unstructured.Unstructured{Object: object})
	}
	for _, object := range objects {
		name := object.GetKind() + "/" + object.GetName()
		if !strings.HasPrefix(name, "Flink") {
			delete(object.Object, "status")
		}
		for _, path := range []string{"metadata.managedFields", "metadata.resourceVersion", "metadata.generation", "spec.clusterIPs"} {
			unstructured.RemoveNestedField(object.Object, strings.Split(path, ".")...)
		}
		flatten(name, object.Object, add)
	}
	events, err := client.CoreV1().Events(c.namespace).List(c.t.Context(), metav1.ListOptions{})
	must(c.t, err)
	for _, event := range events.Items {
		if about := event.InvolvedObject; strings.HasPrefix(about.Kind, "Flink") {
			add(about.Kind+"/"+about.Name+" Event "+event.Reason, event.Type)
		}
	}
	return fields
}

// flatten reports each leaf of a JSON value. It goes by the names of a list's elements where they have them, and by the keys of Flink's settings.
func flatten(path string, value any, leaf func(path, value string)) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			flatten(path+" "+key, child, leaf)
		}
	case []any:
		for i, child := range value {
			element, isObject := child.(map[string]any)
			if !isObject {
				leaf(path, fmt.Sprint(value))
				return
			}
			name := any(i)
			for _, key := range []string{"type", "name", "kind"} {
				if element[key] != nil {
					name = element[key]
				}
			}
			flatten(fmt.Sprint(path, " ", name), child, leaf)
		}
	case string:
		if !strings.HasSuffix(path, " "+flinkconf.LegacyFile) {
			leaf(path, value)
			return
		}
		for line := range strings.Lines(value) {
			key, setting, _ := strings.Cut(strings.TrimSpace(line), ": ")
			leaf(path+" "+key, setting)
		}
	default:
		leaf(path, fmt.Sprint(value))
	}
}
