package flinkcluster

import (
	"encoding/json"
	"errors"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
)

var editPaths = dialects.EditPaths{
	Image: "image.name", Job: "job", Jar: "job.jarFile", Args: "job.args", Parallelism: "job.parallelism", Settings: "flinkProperties",
	TaskManagers: "taskManager.replicas",
	SuspendField: "job.cancelRequested", SuspendValue: "true", ResumeValue: "false",
	Policy: []string{
		"job.fromSavepoint", "job.savepointFormatType", "job.takeSavepointOnUpdate", "job.takeSavepointOnUpgrade",
		"job.maxStateAgeToRestoreSeconds", "job.autoSavepointSeconds", "job.savepointGeneration", "job.restartPolicy", "job.cleanupPolicy",
		"job.cancelRequested", "revisionHistoryLimit", "jobManager.ingress", "podDisruptionBudget", "taskManager.horizontalPodAutoscaler",
	},
	SkipState:  "job.allowNonRestoredState",
	PolicyKeys: []string{flinkconf.RestorePath.Key, flinkconf.RestorePath.OldKey},
}

// Edit implements [dialects.Editor]. Since this kind does not size its cluster by the parallelism, it does that too.
func (d Dialect) Edit(r *kube.Resource, e dialects.Edit) (json.RawMessage, error) {
	c, spec := d.read(r), r.Spec
	if e.Jar != "" && c.applicationMode() {
		return nil, errors.New("in Application mode the jar is part of the image")
	}
	if needed := (e.Parallelism-1)/max(c.slots, 1) + 1; e.Parallelism != 0 && (needed > c.taskManagers() || c.flink.Reactive()) {
		spec = dialects.With(spec, editPaths.TaskManagers, needed)
	}
	return editPaths.Edit(spec, e)
}

// Revert implements [dialects.Editor].
func (Dialect) Revert(now, then json.RawMessage) json.RawMessage { return editPaths.Revert(now, then) }

// CopySize implements [dialects.Editor].
func (Dialect) CopySize(spec, from json.RawMessage) json.RawMessage {
	return editPaths.CopySize(spec, from)
}
