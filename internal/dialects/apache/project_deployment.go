package apache

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

const runningCondition = "Running"

// jobManagerStatuses has the word for each stage of a JobManager, and the reason that a session cluster gives for it.
var jobManagerStatuses = map[model.JobManagerStatus]struct{ status, reason string }{
	"":            {"MISSING", "JobManagerDeploymentMissing"},
	model.Pending: {"DEPLOYING", "JobManagerIsDeploying"},
	model.Booting: {"DEPLOYED_NOT_READY", "DeployedNotReady"},
	model.Serving: {"READY", "JobManagerReady"},
	model.Broken:  {"ERROR", "Error"},
}

// Project implements [dialects.Dialect].
func (d Deployment) Project(r *kube.Resource, common model.Status, manifests dialects.Manifests) (json.RawMessage, error) {
	s, before := common.Sluice, dialects.ReadStatus[DeploymentStatus](r.Status)
	earlier := meta.FindStatusCondition(before.Conditions, runningCondition)
	if s.Attempt == 0 && before.RecordsDeploy() {
		before.Status = withRunning(common, earlier)
		return json.Marshal(before)
	}

	v := cmp.Or(versionWithCluster(s), &model.Version{})
	status := DeploymentStatus{
		CommonStatus:               project(r, &before.CommonStatus, common, manifests),
		JobManagerDeploymentStatus: jobManagerStatuses[v.JobManager].status,
		TaskManager:                TaskManagerStatus{LabelSelector: "component=taskmanager,app=" + r.Name, Replicas: v.TaskManagers},
	}
	if v.Cluster.Native {
		// Flink labels the pods that it creates with the cluster's id.
		status.TaskManager.LabelSelector = "component=taskmanager,app=" + dialects.ClusterName(r.Name, v.Cluster)
		status.TaskManager.Replicas = v.Counters.TaskManagers
	}
	if v.Revision != "" {
		status.ClusterInfo = d.clusterInfo(v, status.TaskManager.Replicas, manifests(v.Revision))
	}
	if s.Machine != model.CanaryMachine {
		status.Status = withRunning(common, running(s, v, status.JobStatus.State, earlier))
	}
	return json.Marshal(status)
}

func withRunning(common model.Status, condition *metav1.Condition) model.Status {
	common.Conditions = slices.DeleteFunc(slices.Clone(common.Conditions), func(c metav1.Condition) bool { return c.Type == runningCondition })
	if condition != nil {
		common.Conditions = append(common.Conditions, *condition)
	}
	return common
}

func running(s *model.State, v *model.Version, job model.JobStatus, earlier *metav1.Condition) *metav1.Condition {
	condition := &metav1.Condition{
		Type: runningCondition, Status: metav1.ConditionFalse, ObservedGeneration: s.Generation, LastTransitionTime: metav1.NewTime(s.UpdatedAt),
	}
	holds := job == model.JobRunning
	if s.Machine == model.SessionMachine {
		presence := jobManagerStatuses[v.JobManager]
		holds, condition.Reason, condition.Message = v.JobManager == model.Serving, presence.reason, "the JobManager is "+presence.status
	} else {
		state := string(cmp.Or(job, jobReconciling))
		condition.Reason, condition.Message = state[:1]+strings.ToLower(state[1:]), "the job is "+state
	}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	if earlier != nil && earlier.Status == condition.Status {
		condition.LastTransitionTime = earlier.LastTransitionTime
	}
	return condition
}

func (d Deployment) clusterInfo(v *model.Version, taskManagers int32, manifest *kube.Resource) map[string]string {
	info := map[string]string{"flink-version": v.Build.Version, "flink-revision": v.Build.Commit}
	if v.Job != nil && v.Job.Counters.StateBytes > 0 {
		info["state-size"] = strconv.FormatInt(v.Job.Counters.StateBytes, 10)
	}
	if manifest != nil {
		c := readCluster(&dialects.Findings{}, "spec", manifest, d.Options)
		total := func(jobManager, taskManager bounds) float64 {
			return float64(jobManager.Limit)*float64(c.jobManagers()) + float64(taskManager.Limit)*float64(taskManagers)
		}
		info["total-cpu"] = decimal(total(c.jobManager.resources.MilliCPU, c.taskManager.resources.MilliCPU) / 1000)
		info["total-memory"] = decimal(total(c.jobManager.resources.Memory, c.taskManager.resources.Memory))
		if c.policy.healthCheck && v.Job.Seen() {
			info["ClusterHealthInfo"] = healthInfo(v.Job)
		}
	}
	maps.DeleteFunc(info, func(_, value string) bool { return value == "" })
	return info
}

func healthInfo(job *model.Job) string {
	type result struct {
		Healthy bool `json:"healthy"`
	}
	return readable(struct {
		Restarts       int32  `json:"numRestarts"`
		WindowSince    int64  `json:"numRestartsEvaluationTimeStamp"`
		Checkpoints    int32  `json:"numCompletedCheckpoints"`
		CheckpointedAt int64  `json:"numCompletedCheckpointsIncreasedTimeStamp"`
		Result         result `json:"healthResult"`
	}{job.Restarts(), millis(job.Window.Since), job.Counters.CompletedCheckpoints, millis(job.CheckpointedAt()), result{job.Health != model.Unhealthy}})
}
