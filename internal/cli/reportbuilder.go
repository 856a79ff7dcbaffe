package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/locate"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/redact"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/view"
	"github.com/sluice-operator/sluice/store"
)

// maxLogBytes bounds a log whose lines are very long.
const maxLogBytes = 16 << 20

// reportBuilder gathers the files of a report.
type reportBuilder struct {
	*clusterClient
	history *historyFlags
	lines   int64

	core    typedcorev1.CoreV1Interface
	secrets redact.Redactor
	files   map[string]string
	missing []string
}

// gather reads all objects and logs before it redacts any, since each may name a secret that another quotes.
func (d *reportBuilder) gather(ctx context.Context, r *kube.Resource) (err error) {
	if d.core, err = typedcorev1.NewForConfig(d.config); err != nil {
		return err
	}
	sides, err := d.blueGreenChildren(ctx, r)
	d.note("the blue/green children", err)
	resources, objects, names := slices.Concat([]*kube.Resource{r}, sides, d.sessionCluster(ctx, r)), map[string]json.RawMessage{}, []string{}
	var pods []*corev1.Pod
	for _, resource := range resources {
		d.learn(ctx, resource)
		resource.ManagedFields = nil
		objects["resources/"+nameOf(resource)+".yaml"], _ = json.Marshal(resource) // It was read from JSON, as were the pods.
		own, err := d.Pods(ctx, resource)
		d.note("the pods", err)
		pods, names = append(pods, own...), append(names, resource.Name)
	}
	values := d.readSecrets(ctx, r.Namespace, pods)
	for _, pod := range pods {
		hideInTerminationMessages(pod, values)
		pod.ManagedFields, names = nil, append(names, pod.Name)
		objects["pods/"+pod.Name+".yaml"], _ = json.Marshal(pod)
	}
	for _, object := range objects {
		d.secrets.Learn(object)
	}
	logs := d.readLogs(ctx, r, pods)
	for _, log := range logs {
		d.secrets.LearnLog(log)
	}
	for name, log := range logs {
		d.files[name] = d.secrets.Text(values.Hide(log))
	}

	for name, object := range objects {
		text, err := yaml.JSONToYAML(sanitizeJSON(d.secrets.Object(object)))
		d.note(name, err)
		d.files[name] = string(text)
	}
	var status strings.Builder
	screen{out: &status, now: time.Now()}.status(d.describe(ctx, r))
	d.files["status.txt"], d.files["version.txt"] = d.secrets.Text(status.String()), "sluice "+ownVersion()+"\n"
	d.addHistory(ctx, "history", r.Ref())
	for _, child := range d.blueGreenChildRefs(r) {
		d.addHistory(ctx, "children/"+child.Name, child)
		names = append(names, child.Name)
	}
	d.addEvents(ctx, r.Namespace, names)
	if len(d.missing) > 0 {
		d.files["missing.txt"] = d.secrets.Text(strings.Join(d.missing, "\n")) + "\n"
	}
	return nil
}

func (d *reportBuilder) note(what string, err error) {
	if err != nil {
		d.missing = append(d.missing, what+": "+err.Error())
	}
}

// sessionCluster returns the cluster that a session job runs on, if any. Its pods have the job's log.
func (d *reportBuilder) sessionCluster(ctx context.Context, r *kube.Resource) []*kube.Resource {
	spec := d.translate(r)
	if spec.Intent.SessionCluster == "" {
		return nil
	}
	session, err := d.Find(ctx, model.Ref{Kind: spec.SessionClusterKind, Namespace: r.Namespace, Name: spec.Intent.SessionCluster})
	if d.note("the session cluster, and the redaction of its secrets", err); err != nil {
		return nil
	}
	return []*kube.Resource{session}
}

// learn collects the secrets of a resource, its stored revisions and its session jobs, since its logs may quote any of them.
func (d *reportBuilder) learn(ctx context.Context, r *kube.Resource) {
	manifests := []*kube.Resource{r}
	stored, err := d.API.Revisions.List(ctx, r.Namespace, labels.Set{render.UIDLabel: string(r.UID)})
	d.note("the redaction of secrets from earlier revisions", view.WithRemedy(err))
	for _, revision := range stored {
		if then, err := (store.Revisions{Objects: d.API.Revisions}).Load(ctx, r, revision.Labels[render.RevisionLabel]); err == nil {
			manifests = append(manifests, then)
		} else if !errors.Is(err, store.ErrNoRevision) {
			d.note("the redaction of secrets from one earlier revision", view.WithRemedy(err))
		}
	}
	var applied kube.Resource
	if json.Unmarshal([]byte(r.Annotations[corev1.LastAppliedConfigAnnotation]), &applied) == nil {
		applied.TypeMeta = r.TypeMeta
		manifests = append(manifests, &applied)
	}
	sessionJobs, err := d.related(ctx, r, d.translate(r).SessionJobKind, func(sessionJob *kube.Resource) bool { return d.translate(sessionJob).Intent.SessionCluster == r.Name })
	d.note("the redaction of secrets from the cluster's session jobs", err)
	for _, sessionJob := range sessionJobs {
		d.learn(ctx, sessionJob)
	}
	for _, m := range manifests {
		d.secrets.Add(d.translate(m).Secrets...)
		d.secrets.Learn(m.Spec)
	}
}

// readSecrets returns the values of the pods' Secrets. They are hidden only in what a job has written,
// since a value such as a user's name would garble the objects.
func (d *reportBuilder) readSecrets(ctx context.Context, namespace string, pods []*corev1.Pod) redact.Values {
	secrets, noted := redact.NewSecretReader(d.API.Secrets, namespace), map[string]bool{}
	for _, use := range children.UserSecrets(pods, time.Now()) {
		if err := secrets.Read(ctx, use); err != nil && !noted[use.Name] {
			d.note("the redaction of a Secret's values from the logs", view.WithRemedy(err))
			noted[use.Name] = true
		}
	}
	return secrets.Values
}

func hideInTerminationMessages(pod *corev1.Pod, values redact.Values) {
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		for _, exit := range []*corev1.ContainerStateTerminated{container.State.Terminated, container.LastTerminationState.Terminated} {
			if exit != nil {
				exit.Message = values.Hide(exit.Message)
			}
		}
	}
}

func (d *reportBuilder) addEvents(ctx context.Context, namespace string, names []string) {
	list, err := d.core.Events(namespace).List(ctx, metav1.ListOptions{})
	if d.note("the events", view.WithRemedy(err)); err != nil {
		return
	}
	events := slices.DeleteFunc(list.Items, func(e corev1.Event) bool { return !slices.Contains(names, e.InvolvedObject.Name) })
	at := func(e corev1.Event) time.Time {
		return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
	}
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return at(a).Compare(at(b)) })
	var text strings.Builder
	for _, e := range events {
		fmt.Fprintf(&text, "%s  %s  %s/%s  %s  %s\n", at(e).UTC().Format(time.RFC3339), e.Type, e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Reason,
			sanitize(d.secrets.Text(e.Message)))
	}
	d.files["events.txt"] = text.String()
}

func (d *reportBuilder) addHistory(ctx context.Context, file string, of model.Ref) {
	entries, err := d.history.read(ctx, of)
	if d.note("the history of "+of.Name, err); len(entries) == 0 {
		return
	}
	var export, text strings.Builder
	timeline := &timeline{out: &text}
	for _, entry := range entries {
		export.WriteString(string(entry.Event) + "\n")
		d.note("a part of the history", timeline.add(entry))
	}
	// The export was redacted when it was recorded, and must stay valid for a replay.
	d.files[file+".json"], d.files[file+".txt"] = d.secrets.Known(export.String()), d.secrets.Text(text.String())
}

// readLogs returns the logs as they are, by the names of their files.
func (d *reportBuilder) readLogs(ctx context.Context, r *kube.Resource, pods []*corev1.Pod) map[string]string {
	logs := map[string]string{}
	for _, pod := range pods {
		d.readLogsOf(ctx, logs, "logs/", pod, "")
	}
	operators, err := locate.Search{Namespace: d.history.sluiceNamespace}.Pods(ctx, d.core, r.Namespace)
	d.note("Sluice's own log", view.WithRemedy(err))
	for _, pod := range operators {
		// The other lines are of other applications, whose secrets are not known here.
		d.readLogsOf(ctx, logs, "logs/sluice/", &pod, `"`+r.Ref().String()+`"`)
	}
	return logs
}

// readLogsOf keeps the lines that contain the mark. It also reads the previous log of a container that has restarted.
func (d *reportBuilder) readLogsOf(ctx context.Context, logs map[string]string, folder string, pod *corev1.Pod, mark string) {
	add := func(container, suffix string, previous bool) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		name := folder + pod.Name + "/" + container + suffix
		options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: &d.lines, LimitBytes: new(int64(maxLogBytes))}
		result := d.core.Pods(pod.Namespace).GetLogs(pod.Name, options).Do(ctx)
		if d.note(name, view.WithRemedy(result.Error())); result.Error() == nil {
			log, _ := result.Raw()
			lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(log))), func(line string) bool { return !strings.Contains(line, mark) })
			logs[name] = strings.Join(lines, "")
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if container.State.Waiting == nil {
			add(container.Name, ".log", false)
		}
		if container.LastTerminationState.Terminated != nil {
			add(container.Name, ".previous.log", true)
		}
	}
}
