package inspect

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
)

// loopGap is the longest time between restarts at which a job is unhealthy.
const loopGap = 3 * time.Minute

func diagnosis(health model.Health, reason model.HealthReason, format string, args ...any) model.Diagnosis {
	return model.Diagnosis{Health: health, Reason: reason, Cause: fmt.Sprintf(format, args...)}
}

// Worst returns the first of the diagnoses with the worst grade.
func Worst(diagnoses ...model.Diagnosis) model.Diagnosis {
	for _, health := range []model.Health{model.Unhealthy, model.Unknown, model.Degraded, model.Progressing} {
		for _, d := range diagnoses {
			if d.Health == health {
				return d
			}
		}
	}
	return model.Diagnosis{Health: model.Healthy}
}

// Diagnose judges the version's job, which has been launched.
func Diagnose(c *engine.Context, v *model.Version) model.Diagnosis {
	switch job := v.Job; {
	case job.End == model.EndFinished, job.End == model.EndStopped, job.End == model.EndSuspended:
		return model.Diagnosis{Health: model.Idle}
	case job.End == model.EndLost, Lost(c, v):
		return diagnosis(model.Unhealthy, model.JobDown, "%s", WhyLost(c, v))
	case job.End != "":
		return diagnosis(model.Unhealthy, model.JobDown, "%s", FailureOf(job))
	case !job.Ran && !c.State.Phase.Settled():
		return Worst(diagnoseRestarts(c, v), model.Diagnosis{Health: model.Progressing})
	case Listed(c, v) == nil:
		return Worst(diagnoseRestarts(c, v), diagnoseJobManager(c, v))
	case v.Registration.Missing != "" && !job.TasksRun():
		return diagnoseTasks(c, v) // A TaskManager that hangs now says more than earlier restarts do.
	}
	found := []model.Diagnosis{diagnoseRestarts(c, v), diagnoseTasks(c, v), diagnoseCheckpoints(c, v), diagnoseSize(v.Job)}
	if !v.Cluster.OnSessionCluster() {
		found = append(found, DiagnoseCluster(c, v))
	}
	return Worst(found...)
}

// DiagnoseCluster judges the version's cluster, without its job.
func DiagnoseCluster(c *engine.Context, v *model.Version) model.Diagnosis {
	wanted := max(TaskManagers(v), v.Counters.TaskManagers)
	switch observed := c.Observed.Cluster(v.Cluster); {
	case Flink(c, v) == nil:
		return diagnoseJobManager(c, v)
	case observed.Blocker != "":
		return diagnosis(model.Degraded, model.PodsNotReady, "%s", observed.Blocker)
	case v.Registration.Missing != "":
		return diagnosis(model.Degraded, model.PodsNotReady, "%s", describeUnregistered(v))
	case v.Counters.HealthyTaskManagers < wanted && (!ShareCluster(c) || c.State.Phase != model.Rescaling):
		return diagnosis(model.Degraded, model.PodsNotReady, "%d of %d TaskManagers answer the JobManager", v.Counters.HealthyTaskManagers, wanted)
	default:
		return model.Diagnosis{Health: model.Healthy}
	}
}

func diagnoseJobManager(c *engine.Context, v *model.Version) model.Diagnosis {
	switch observed := c.Observed.Cluster(v.Cluster); {
	case len(observed.Processes) == 0 || v.JobManager == model.Broken:
		return diagnosis(model.Unhealthy, model.JobManagerDown, "%s", cmp.Or(observed.Blocker, observed.Eviction, "no JobManager is running"))
	case observed.Flink != nil:
		return diagnosis(model.Unknown, model.JobManagerUnreachable, "its JobManager does not list it yet")
	default:
		return diagnosis(model.Unknown, model.JobManagerUnreachable, "%s", describeSilence(observed))
	}
}

func diagnoseTasks(c *engine.Context, v *model.Version) model.Diagnosis {
	if v.Job.TasksRun() {
		return model.Diagnosis{}
	}
	return diagnosis(model.Unhealthy, model.TasksNotRunning, "%s", WhyNotRunning(c, v))
}

// diagnoseRestarts holds a series of restarts against a job until it has run twice as long as it did between the last two.
func diagnoseRestarts(c *engine.Context, v *model.Version) model.Diagnosis {
	series, health := v.RestartSeries, model.Degraded
	if series.Count < 2 || c.Elapsed(series.Last.At, min(max(2*series.Gap, RecentFailure), model.RestartMemory)) {
		return model.Diagnosis{}
	}
	if series.Faults >= RestartLoop && series.Gap <= loopGap {
		health = model.Unhealthy
	}
	cause := explainFailure(v.Job, series.Last.Cause)
	if FailsOnCheckpoints(v.Job) && health == model.Unhealthy && v.Job.RequestedCheckpoint.Cause != "" {
		return diagnosis(health, model.CheckpointsFailing, "it has restarted at least %d times, as %s", series.Count, cause)
	}
	return diagnosis(health, model.RestartLoop, "it has restarted at least %d times in %s, last after %s", series.Count, duration.HumanDuration(series.Last.At.Sub(series.First)), cause)
}

func diagnoseSize(job *model.Job) model.Diagnosis {
	switch tasks := job.Counters.Tasks.Total; {
	case job.Sizing.Overrides == model.OverridesIgnored:
		return diagnosis(model.Degraded, model.WrongParallelism, "%s", WhyOverridesAreIgnored)
	case tasks < job.Sizing.Tasks:
		return diagnosis(model.Degraded, model.WrongParallelism, "it has slots for only %d of its %d tasks", tasks, job.Sizing.Tasks)
	default:
		return model.Diagnosis{}
	}
}

// WhyOverridesAreIgnored explains [model.OverridesIgnored].
const WhyOverridesAreIgnored = "Flink has ignored its vertex overrides (FLINK-38770), and to apply them Sluice needs the adaptive scheduler, checkpoints and enough slots"

// WhyLost says what is known of how the version's job was lost.
func WhyLost(c *engine.Context, v *model.Version) string {
	observed := c.Observed.Cluster(v.Cluster)
	return strings.TrimSuffix("its JobManager was lost: "+cmp.Or(v.Job.Crash, observed.Crash, observed.Eviction), ": ")
}

func describeSilence(observed model.ObservedCluster) string {
	return strings.TrimSuffix("its JobManager does not answer: "+observed.Unreachable, ": ")
}

func describeUnregistered(v *model.Version) string {
	return "the TaskManager in pod " + v.Registration.Missing + " runs, but is not registered with the JobManager"
}
