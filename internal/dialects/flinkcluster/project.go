package flinkcluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// view is all that a status is derived from.
type view struct {
	*cluster
	s      *model.State
	before Status
}

// Project implements [dialects.Dialect].
func (d Dialect) Project(r *kube.Resource, common model.Status, _ dialects.Manifests) (json.RawMessage, error) {
	v := view{d.read(r), common.Sluice, dialects.ReadStatus[Status](r.Status)}
	if foremost := v.s.Foremost(); foremost != nil {
		v.instance = foremost.Cluster
	}
	if v.s.Attempt == 0 {
		// Until Sluice has started anything, what another operator wrote is the only record of the job.
		status := v.before
		status.Status, status.State = common, cmp.Or(status.State, ClusterCreating)
		status.Components.ConfigMap = Component{} // If that operator still runs, it writes the field again, which is how Sluice detects it.
		status.LastUpdateTime = cmp.Or(status.LastUpdateTime, dialects.FormatTime(v.s.UpdatedAt))
		return json.Marshal(status)
	}

	revisions := v.revisions()
	status := Status{
		Status: common, LastUpdateTime: dialects.FormatTime(v.s.UpdatedAt),
		Components: v.components(), Control: v.control(), Revision: revisions, Revisions: revisions,
	}
	status.State = v.clusterState(&status.Components)
	if v.s.Machine == model.ApplicationMachine {
		status.Savepoint = v.savepoint()
		status.Components.Job = v.job(status.Savepoint)
	}
	return json.Marshal(status)
}

// rollingOut reports that a new version is to take over from one that was deployed.
func (v view) rollingOut() bool {
	s := v.s
	switch {
	case s.Current == nil:
		return false
	case s.Target != nil:
		return !s.Target.Suspend
	default:
		return s.Phase == model.Updating && s.Invalid == "" && !v.cancelling()
	}
}

// cancelling reports that the job is to stop, with none to follow.
func (v view) cancelling() bool {
	s := v.s
	if s.Target != nil {
		return s.Target.Suspend
	}
	return v.suspended() || s.CommandSuspension != (model.CommandSuspension{}) || s.Command.Command == model.CancelCommand && !s.Command.Done
}

// cleanedUp returns what is to stay away, now that no job runs.
func (v view) cleanedUp() model.CleanUpAction {
	switch s := v.s; {
	case !s.Phase.Settled():
		return ""
	case s.Current == nil:
		return model.RemoveEverything
	default:
		return s.Current.CleanedUp
	}
}

func (v view) clusterState(components *Components) ClusterState {
	s, inventory, cleanedUp := v.s, v.s.Inventory, v.cleanedUp()
	childrenExist := inventory.ConfigMap || inventory.JobManager.Exists || inventory.TaskManagers.Exists || inventory.Service.Exists || inventory.Ingress.Exists
	ready := components.JobManagerStatefulSet.State == ComponentReady && components.TaskManagerStatefulSet.State == ComponentReady &&
		components.JobManagerService.State == ComponentReady

	switch {
	case s.Phase == model.Deleting, cleanedUp == model.RemoveEverything && childrenExist, cleanedUp == model.RemoveTaskManagers && inventory.TaskManagers.Exists:
		return ClusterStopping
	case cleanedUp == model.RemoveEverything, cleanedUp == model.RemoveTaskManagers && !childrenExist:
		return ClusterStopped
	case cleanedUp == model.RemoveTaskManagers:
		return ClusterPartiallyStopped
	case v.rollingOut(), s.Phase == model.RollingBackJob:
		return ClusterUpdating
	case ready && (s.Phase != model.Recovering || s.Target != nil):
		return ClusterRunning
	case v.before.State == "" || v.before.State == ClusterCreating || s.Current == nil && v.before.State == ClusterStopped:
		return ClusterCreating
	default:
		return ClusterReconciling
	}
}

// revisionName has the form <name>-<revision>-<number>.
var revisionName = regexp.MustCompile(`-([^-]+)-(\d{1,9})$`)

func parseRevision(name string) (revision string, number int) {
	if match := revisionName.FindStringSubmatch(name); match != nil {
		revision = match[1]
		number, _ = strconv.Atoi(match[2]) // The pattern admits only what fits.
	}
	return revision, number
}

// revisions keeps the names of the status before, and counts on from them.
func (v view) revisions() Revisions {
	s := v.s
	oldCurrent := cmp.Or(v.before.Revision.CurrentRevision, v.before.CurrentRevision)
	oldNext := cmp.Or(v.before.Revision.NextRevision, v.before.NextRevision)
	_, a := parseRevision(oldCurrent)
	_, b := parseRevision(oldNext)
	last := max(a, b)
	name := func(revision string, known ...string) string {
		for _, name := range known {
			if named, _ := parseRevision(name); named == revision {
				return name
			}
		}
		last++
		return fmt.Sprintf("%s-%s-%d", v.owner.Name, revision, last)
	}

	deployed := cmp.Or(s.Current, s.Target)
	var coming string
	switch {
	case deployed == nil:
		return Revisions{CurrentRevision: oldCurrent, NextRevision: oldNext}
	case v.rollingOut() && s.Target != nil:
		coming = s.Target.Revision
	case v.rollingOut():
		coming, _, _ = v.digests()
	case s.Declined != nil && s.Current != nil:
		coming = s.Declined.Revision
	default:
		current := name(deployed.Revision, oldNext, oldCurrent)
		return Revisions{CurrentRevision: current, NextRevision: current}
	}
	current := name(deployed.Revision, oldCurrent, oldNext)
	if oldNext == current {
		// A job that is rewound or resumed keeps its revision, and still gets a new number.
		oldNext = ""
	}
	return Revisions{CurrentRevision: current, NextRevision: name(coming, oldNext)}
}

func (v view) control() *ControlStatus {
	control := v.s.Command
	if control.Command == "" {
		return v.before.Control
	}
	status := &ControlStatus{Name: string(control.Command), State: InProgress, Message: control.Failure, UpdateTime: dialects.FormatTime(control.At)}
	if control.Command == model.CancelCommand {
		status.Name = ControlCancel
	}
	if control.Retries > 0 {
		status.Details = map[string]string{"retries": strconv.Itoa(control.Retries)}
	}
	switch {
	case control.Done && control.Failure != "":
		status.State = Failed
	case control.Done:
		status.State = Succeeded
	case v.google:
		status.State = Progressing
	}
	return status
}
