package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Detail is all that is shown of one resource. It has times and no ages, so it changes only when the resource does.
type Detail struct {
	Summary
	Stall model.Stall `json:"stall,omitempty"`
	// Diagnosis is the health of the job itself, which the Summary may not show.
	Diagnosis model.Diagnosis `json:"diagnosis,omitzero"`
	// WaitingFor is empty while Sluice has nothing under way. Reason then says why it waits.
	WaitingFor string    `json:"waitingFor,omitempty"`
	Versions   []Version `json:"versions,omitempty"`
	Pods       []Pod     `json:"pods,omitempty"`
	// Autoscaler sums it up in words. It is empty if the autoscaler is off.
	Autoscaler string `json:"autoscaler,omitempty"`
	// PodsError says why the pods could not be listed.
	PodsError     string         `json:"podsError,omitempty"`
	RestorePoints []RestorePoint `json:"restorePoints,omitempty"`
	// Declined is the last deploy that failed or was torn down.
	Declined *model.Declined `json:"declined,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

// Version is one revision on one cluster, or one child of a blue/green deployment.
type Version struct {
	// Role is current, target or aborted.
	Role           string                 `json:"role"`
	Revision       string                 `json:"revision"`
	Colour         model.Colour           `json:"colour,omitempty"`
	SessionCluster string                 `json:"host,omitempty"`
	Incarnation    int                    `json:"incarnation,omitempty"`
	Flink          string                 `json:"flink,omitempty"`
	JobManager     model.JobManagerStatus `json:"jobManager,omitempty"`
	Fault          string                 `json:"fault,omitempty"`
	Parallelism    int32                  `json:"parallelism,omitempty"`
	TaskManagers   int32                  `json:"taskManagers,omitempty"`
	Registered     int32                  `json:"registeredTaskManagers,omitempty"`
	// Cluster is the JobManager and the TaskManagers in words.
	Cluster string `json:"cluster,omitempty"`
	Job     *Job   `json:"job,omitempty"`
}

// Job is one run of a version.
type Job struct {
	ID        string          `json:"id"`
	Name      string          `json:"name,omitempty"`
	Status    model.JobStatus `json:"status,omitempty"`
	End       model.EndReason `json:"end,omitempty"`
	StartedAt time.Time       `json:"startedAt,omitzero"`
	From      string          `json:"from,omitempty"`
	Tasks     model.Tasks     `json:"tasks,omitzero"`
	Restarts  int32           `json:"restarts,omitempty"`
	// Activity is the tasks and the restarts in words.
	Activity     string        `json:"activity,omitempty"`
	CheckpointAt time.Time     `json:"checkpointAt,omitzero"`
	LastFailure  model.Failure `json:"lastFailure,omitzero"`
}

// Pod is one of a resource's pods.
type Pod struct {
	Name        string `json:"name"`
	Role        string `json:"role,omitempty"`
	Incarnation int    `json:"incarnation,omitempty"`
	// Status is the pod's phase, or what holds a container up.
	Status    string    `json:"status"`
	Ready     bool      `json:"ready"`
	Restarts  int32     `json:"restarts,omitempty"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
}

// Describe joins a resource with its pods.
func Describe(r *kube.Resource, pods []*corev1.Pod, now time.Time) Detail {
	summary, state := read(r, now)
	var status struct {
		Warnings []string `json:"warnings"`
	}
	_ = json.Unmarshal(r.Status, &status) // The summary says so if the status cannot be read.
	d := Detail{
		Summary: summary, Stall: state.Stall, Diagnosis: state.Health.Diagnosis, WaitingFor: waitingFor(summary), Versions: versions(state),
		RestorePoints: RestorePoints(state), Declined: state.Declined, Warnings: status.Warnings, Autoscaler: summariseAutoscaler(state),
	}
	for _, pod := range pods {
		d.Pods = append(d.Pods, describePod(pod))
	}
	return d
}

// Unconfirmed is [Summary.Unconfirmed] for the versions too.
func (d Detail) Unconfirmed(cause string) Detail {
	d.Summary, d.Versions = d.Summary.Unconfirmed(cause), slices.Clone(d.Versions)
	for i, v := range d.Versions {
		if v.Job != nil && v.Job.End == "" {
			job := *v.Job
			job.Status, job.Tasks, job.Activity = unconfirmed(job.Status), model.Tasks{}, ""
			d.Versions[i].Job = &job
		}
	}
	return d
}

var awaited = map[model.Phase]string{
	model.ClusterStarting: "the new cluster",
	model.Rescaling:       "the new parallelism",
	model.Preflight:       "the preflight check of the new version",
	model.Savepointing:    "a savepoint",
	model.Cancelling:      "the old job to end",
	model.Recovering:      "the job's newest state",
	model.SubmittingJob:   "the job to prove itself",
	model.RollingBackJob:  "the earlier version to run again",
	model.Draining:        "the cluster's session jobs to stop",
	model.Deleting:        "the job and its cluster to be deleted",
}

func waitingFor(s Summary) string {
	switch {
	case s.Health == model.Paused:
		return "the end of the pause"
	case s.Stale:
		return "Sluice to observe the spec change"
	case s.Health == model.Stalled:
		return "a person to act"
	case s.Phase == model.DualRunning:
		return "one version to be torn down"
	default:
		return awaited[s.Phase]
	}
}

func versions(state *model.State) (all []Version) {
	for _, v := range state.Versions() {
		shown := Version{
			Role: "current", Revision: v.Revision, Colour: v.Cluster.Colour, SessionCluster: v.Cluster.Session.Name, Incarnation: v.Cluster.Incarnation,
			Flink: v.Build.Version, JobManager: v.JobManager, Fault: v.Fault,
			Parallelism: v.Parallelism, TaskManagers: v.TaskManagers, Registered: v.Counters.TaskManagers, Cluster: describeCluster(v),
		}
		if v == state.Target {
			shown.Role = "target"
		}
		if j := v.Job; j != nil {
			shown.Job = &Job{
				ID: j.ID, Name: j.Name, Status: JobStatus(state, v), End: j.End, StartedAt: j.StartedAt, From: j.From.String(),
				Restarts: j.Restarts(), CheckpointAt: j.Counters.Checkpoint.At, LastFailure: j.Counters.LastFailure,
			}
			if shown.Job.Status == j.Status {
				shown.Job.Tasks, shown.Job.Activity = j.Counters.Tasks, describeTasks(v)
			}
		}
		all = append(all, shown)
	}

	blueGreen := state.BlueGreen
	roles := map[*model.Child]string{blueGreen.Active: "current", blueGreen.Next: "target", blueGreen.Aborted: "aborted"}
	for i, child := range blueGreen.Children() {
		shown := Version{Role: roles[child], Revision: child.Revision, Colour: child.Colour}
		if j := blueGreen.Job; i == 0 && j.ID != "" {
			shown.Job = &Job{ID: j.ID, Name: j.Name, Status: childJobStatus(state), StartedAt: j.StartedAt, From: child.From}
		}
		all = append(all, shown)
	}
	return all
}

func describeCluster(v *model.Version) string {
	if v.Cluster.OnSessionCluster() || v.Cluster.Incarnation == 0 {
		return ""
	}
	taskManagers := count(v.Counters.TaskManagers, "TaskManager")
	if v.TaskManagers > 0 { // In native mode, Flink decides how many it needs.
		taskManagers = fmt.Sprintf("%d of %s", v.Counters.TaskManagers, count(v.TaskManagers, "TaskManager"))
	}
	return fmt.Sprintf("JobManager %s, %s", cmp.Or(v.JobManager, "absent"), taskManagers)
}

func describeTasks(v *model.Version) string {
	tasks := v.Job.Counters.Tasks
	if tasks.Total == 0 || v.Job.End != "" {
		return ""
	}
	size := fmt.Sprint("parallelism ", v.Parallelism)
	if v.Autoscaled.Vertices != "" {
		size = "the autoscaler's sizes"
	}
	return fmt.Sprintf("%d of %d run, at %s, after %s", tasks.Running, tasks.Total, size, count(v.Job.Restarts(), "restart"))
}

func count(n int32, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func describePod(pod *corev1.Pod) Pod {
	shown := Pod{
		Name: pod.Name, Role: pod.Labels[render.RoleLabel], Incarnation: render.IncarnationOf(pod),
		Status: string(pod.Status.Phase), CreatedAt: pod.CreationTimestamp.Time,
	}
	for _, condition := range pod.Status.Conditions {
		shown.Ready = shown.Ready || condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		if condition.Reason == corev1.PodReasonUnschedulable {
			shown.Status = condition.Reason
		}
	}
	for _, container := range pod.Status.ContainerStatuses {
		shown.Restarts += container.RestartCount
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "" {
			shown.Status = waiting.Reason
		}
	}
	if pod.DeletionTimestamp != nil {
		shown.Status = "Terminating"
	}
	return shown
}
