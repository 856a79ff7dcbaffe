// Package preflight checks a new version in a short-lived pod, while the old job or session cluster still runs.
package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/clusters"
	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/gate"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/restore"
	"github.com/sluice-operator/sluice/internal/model"
)

// roomWait is how long the pod waits for a node that has room for it.
const roomWait = 30 * time.Second

// NeedsPod reports whether the manifest's revision is to be checked in a pod, because no new JobManager checks it in time.
func NeedsPod(c *engine.Context) bool {
	spec, old := c.Spec(), c.State.Current
	switch {
	case old == nil, inspect.Autoscaling(c), spec.PreflightPod == "", spec.PreflightPod == model.PreflightNone:
		return false
	case c.State.Machine == model.SessionMachine:
		return !clusters.SessionLost(c, old)
	default:
		replaces := spec.Rollout == model.Replace || c.State.Target != nil && c.State.Target.Rollout == model.Replace
		return inspect.Job(c, old) == inspect.Running && (replaces || spec.SessionCluster != "" || beyondJobManager(spec))
	}
}

// beyondJobManager reports a check that the new JobManager of an overlapping rollout cannot make.
func beyondJobManager(spec model.Intent) bool {
	// A launcher reads no storage, and the adaptive scheduler restores nothing on a JobManager without TaskManagers.
	return spec.Launch == model.LaunchAsApplication || spec.Preflight == model.PreflightPod ||
		spec.PreflightPod == model.PreflightRestore && (spec.AdaptiveScheduler || spec.Preflight != model.PreflightRestore)
}

// Begin moves to the phase Preflight, for a pod that checks the target.
func Begin(c *engine.Context) engine.Result {
	target := c.State.Target
	target.PreflightPod = model.PodPreflight{Kind: c.Spec().PreflightPod, Stage: model.CheckingTarget}
	return engine.Move(model.Preflight, engine.ReasonPreflight, "checking revision %s in a pod, while revision %s keeps running", target.Revision, c.State.Current.Revision)
}

// AwaitPod is done when the pod has checked the target, or cannot. It returns the problem if the target must not be deployed.
func AwaitPod(c *engine.Context) (problem string, pending *engine.Result) {
	target := c.State.Target
	check := &target.PreflightPod
	if kind := c.Spec().PreflightPod; c.Spec().Invalid == "" && kind != check.Kind {
		*check = model.PodPreflight{Kind: kind, Stage: model.CheckingTarget}
	}
	if check.Kind == model.PreflightNone {
		*check = model.PodPreflight{}
		return "", nil
	}
	if check.Stage == model.CheckingCurrent {
		return "", awaitComparison(c, target)
	}

	if check.ID == "" && check.Kind == model.PreflightRestore {
		check.From = Restores(c)
	}
	result, pending := run(c, target, check.Kind)
	switch {
	case pending != nil:
		return "", pending
	case result.Verdict == model.PreflightPassed && lacksState(c, *check):
		conclude(c, target, "the old job has no checkpoint in the storage")
		return "", nil
	case result.Verdict == model.PreflightDropsState:
		c.Warn(engine.ReasonPreflight, "revision %s drops state, as its manifest allows: %s", target.Revision, result.Cause)
		conclude(c, target, "")
		return "", nil
	case result.Verdict == model.PreflightPassed, result.Verdict == model.PreflightSkipped:
		conclude(c, target, result.Cause)
		return "", nil
	case result.Verdict == model.PreflightErrored && check.Failures+1 < model.MaxTries:
	case result.Verdict == model.PreflightInDoubt && check.Stage == model.CheckingTarget:
		check.Stage = model.CheckingCurrent
	default:
		return result.Cause, nil
	}
	if c.CountFailure(&check.Try, result.Cause); check.Stage == model.CheckingCurrent {
		engine.SkipRetryDelay(&check.Try)
	}
	return "", engine.WaitBriefly("the preflight of revision %s has not passed: %s", target.Revision, result.Cause)
}

// awaitComparison checks the version that runs. If the pod has trouble with that one too, the trouble is the pod's own.
// Otherwise the target gets one more try, since its trouble may have passed meanwhile.
func awaitComparison(c *engine.Context, target *model.Version) *engine.Result {
	check := &target.PreflightPod
	result, pending := run(c, c.State.Current, model.PreflightPod)
	switch {
	case pending != nil:
		return pending
	case result.Verdict == model.PreflightInDoubt:
		conclude(c, target, fmt.Sprintf("%s. The check does not pass for revision %s either, which runs", check.Cause, c.State.Current.Revision))
		return nil
	}
	check.Stage, check.ID = model.CheckingTargetAgain, ""
	engine.SkipRetryDelay(&check.Try)
	return engine.WaitBriefly("the preflight of revision %s has not passed: %s", target.Revision, check.Cause)
}

// run is done when one pod has a verdict on the version, or has run out of time.
func run(c *engine.Context, v *model.Version, kind model.PreflightKind) (model.ObservedPreflight, *engine.Result) {
	var seen model.ObservedPreflight
	check, checking := &c.State.Target.PreflightPod, engine.Wait("checking revision %s in a pod", v.Revision)
	if i := slices.IndexFunc(c.Observed.Preflights, func(p model.ObservedPreflight) bool { return p.ID == check.ID }); i >= 0 {
		seen = c.Observed.Preflights[i]
	} else if v.Cluster.OnSessionCluster() {
		// The pod is made from the session cluster's.
		if pending := clusters.AwaitSessionCluster(c, v, inspect.SessionCluster(c, v).Unavailable); pending != nil {
			check.ID = ""
			return seen, pending
		}
	}
	if check.ID == "" {
		if !c.Due(check.Try) {
			return seen, engine.Wait("the preflight of revision %s has not passed: %s", v.Revision, check.Cause)
		}
		c.BeginTry(&check.Try)
	}

	start := model.Effect{
		Action: model.StartPreflightPod, Cluster: v.Cluster, Revision: v.Revision, ID: check.ID,
		Preflight: kind, Path: check.From.Path, AllowUnclaimed: c.Spec().Restore.AllowUnclaimed,
	}
	switch outcome, limit := c.KeepOutcome(start), c.Spec().Timing.Progress; {
	case seen.Verdict != "":
	case model.ExceedsQuota(outcome.Error), seen.NoRoom && c.WaitOut(check.At, roomWait):
		seen.Verdict, seen.Cause = model.PreflightSkipped, "there is no room for its pod: "+cmp.Or(outcome.Error, strings.TrimPrefix(seen.Cause, "its pod "))
	case engine.FailedForGood(outcome):
		seen.Verdict, seen.Cause = model.PreflightInDoubt, "its pod cannot be created: "+outcome.Error
	case seen.Broken && c.Elapsed(check.At, limit):
		seen.Verdict = model.PreflightFailed
	case c.Elapsed(check.At, limit):
		seen.Verdict, seen.Cause = model.PreflightInDoubt, cmp.Or(seen.Cause, fmt.Sprintf("its preflight did not end within %s", limit))
	default:
		if seen.ID == "" || gate.MayLackSecret(c, check.Try, seen.Pending) {
			c.Do(start)
		}
		checking.Reason = strings.TrimSuffix(checking.Reason+": "+cmp.Or(seen.Cause, outcome.Error), ": ")
		return seen, checking
	}
	return seen, nil
}

// Restores returns the state that comes closest to the one from which the target will start.
func Restores(c *engine.Context) model.RestorePoint {
	if d := restore.Choose(gate.RolloutFacts(c)); d.Basis != model.Resumed {
		return d.From
	}
	return c.State.Current.Job.Newest()
}

func lacksState(c *engine.Context, check model.PodPreflight) bool {
	return check.Kind == model.PreflightRestore && check.From.Path == "" && !inspect.Rewinding(c) && !inspect.Stateless(c, c.State.Current)
}

// conclude lets the rollout go on. Unless the preflight has checked everything, unchecked says why not.
func conclude(c *engine.Context, target *model.Version, unchecked string) {
	target.PreflightPod = model.PodPreflight{Kind: target.PreflightPod.Kind, Unchecked: unchecked}
	if unchecked == "" {
		c.Inform(engine.ReasonPreflight, "revision %s has passed its preflight", target.Revision)
	} else {
		c.Warn(engine.ReasonPreflight, "%s", target.PreflightPod.Warning(target.Revision))
	}
}
