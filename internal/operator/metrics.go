package operator

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/internal/view"
	"github.com/sluice-operator/sluice/store"
)

// applicationMetrics lists the descriptions that [describe] has made.
var applicationMetrics []*prometheus.Desc

var (
	phaseMetric   = describe("phase", "1 for the phase that the application is in.", "phase")
	stalledMetric = describe("stalled", "1 while the application needs a person, with the reason.", "reason")
	healthMetric  = describe("health", "1 for the health of the job or the cluster, with the reason if it is poor.", "health", "reason")

	stateMetric        = describe("job_state", "1 for the state that the job is in.", "revision", "state")
	restartMetric      = describe("job_restarts", "How often the job has restarted after a failure.", "revision")
	ageMetric          = describe("checkpoint_age_seconds", "Age of the newest checkpoint in the status, or of a job that has none.", "revision")
	intervalMetric     = describe("checkpoint_interval_seconds", "The job's checkpoint interval, or 0 if it takes no checkpoints.", "revision")
	stateBytesMetric   = describe("state_bytes", "Full size of the newest checkpoint.", "revision")
	parallelismMetric  = describe("parallelism", "The parallelism that the manifest asks for.", "revision")
	tasksMetric        = describe("tasks", "The job's tasks that are running, and those that it has at its full size.", "revision", "state")
	taskManagersMetric = describe("task_managers", "TaskManagers that are registered with the JobManager.", "revision")
	cpuMetric          = describe("cpu_requests_cores", "CPU that the cluster's pods request.", "revision")
	memoryMetric       = describe("memory_requests_bytes", "Memory that the cluster's pods request.", "revision")
	downtimeMetric     = describe("upgrade_downtime_seconds", "Time from the request to stop the previous job until all tasks of this revision ran.", "revision")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	description := prometheus.NewDesc("sluice_application_"+name, help, append([]string{"kind", "namespace", "name"}, labels...), nil)
	applicationMetrics = append(applicationMetrics, description)
	return description
}

// applicationCollector reads statuses from the watcher's cache, so exactly one replica reports each application.
type applicationCollector struct {
	resources func() []*kube.Resource
	now       func() time.Time
	reports   func(context.Context, ...model.Ref) ([]*samples.Report, error)
}

func (applicationCollector) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range applicationMetrics {
		out <- metric
	}
}

// reporter sends one gauge of one resource.
type reporter func(metric *prometheus.Desc, value float64, labels ...string)

func (c applicationCollector) Collect(out chan<- prometheus.Metric) {
	var autoscaled []autoscaledJob
	for _, r := range c.resources() {
		report := func(metric *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, append([]string{r.Kind, r.Namespace, r.Name}, labels...)...)
		}
		state, err := store.ReadState(r)
		if err != nil {
			report(stalledMetric, 1, "UnreadableState")
		}
		if state.Phase != "" {
			c.collectState(&state, report)
		}
		if state.Autoscaler.On {
			autoscaled = append(autoscaled, newAutoscaledJob(r.Ref(), &state, report))
		}
	}
	c.collectAutoscaled(autoscaled)
}

func (c applicationCollector) collectState(state *model.State, report reporter) {
	state.ExpireHealth(c.now())
	report(phaseMetric, 1, string(state.Phase))
	if stalled := meta.FindStatusCondition(state.Conditions(), model.ConditionStalled); stalled.Status == metav1.ConditionTrue {
		report(stalledMetric, 1, stalled.Reason)
	} else {
		report(stalledMetric, 0, "")
	}
	if health := state.Health; health.Health != "" {
		report(healthMetric, 1, string(health.Health), string(health.Reason))
	}
	versions := state.Versions()
	// During a restart both versions have the same revision, and a series must not come twice.
	if len(versions) == 2 && versions[0].Revision == versions[1].Revision {
		versions = []*model.Version{state.Foremost()}
	}
	for _, v := range versions {
		if !v.Cluster.Retired && !v.Cluster.OnSessionCluster() {
			report(taskManagersMetric, float64(v.Counters.TaskManagers), v.Revision)
			report(cpuMetric, float64(v.Counters.Requests.MilliCPU)/1000, v.Revision)
			report(memoryMetric, float64(v.Counters.Requests.MemoryBytes), v.Revision)
		}
		if v.Job.Seen() {
			report(stateMetric, 1, v.Revision, string(view.JobStatus(state, v)))
		}
		if v.Job.Seen() && v.Job.Live() {
			c.collectJob(v, report)
		}
	}
}

func (c applicationCollector) collectJob(v *model.Version, report reporter) {
	job, counters := v.Job, v.Job.Counters
	report(restartMetric, float64(job.Restarts()), v.Revision)
	report(parallelismMetric, float64(v.Parallelism), v.Revision)
	report(tasksMetric, float64(counters.Tasks.Running), v.Revision, "running")
	report(tasksMetric, float64(max(counters.Tasks.Total, job.Sizing.Tasks)), v.Revision, "desired")
	if job.Mode != model.Batch {
		report(ageMetric, c.now().Sub(job.CheckpointedAt()).Seconds(), v.Revision)
		report(intervalMetric, job.Checkpointing.Interval.Seconds(), v.Revision)
		report(stateBytesMetric, float64(counters.StateBytes), v.Revision)
	}
	if v.Downtime > 0 {
		report(downtimeMetric, v.Downtime.Seconds(), v.Revision)
	}
}
