package functions

import (
	"cmp"

	"github.com/sluice-operator/sluice/internal/model"
)

// A request for state is a new value: of the restore path, of the redeploy nonce, or of the annotation that `sluice restore` writes.
// It stands until a job from that state has run, or the manifest no longer has the value. No value is a request twice.

// passOverOldValues leaves in the spec's nonces only what is new. Removing one, or going back to a spent one, asks for nothing.
func (t *turn) passOverOldValues() {
	s, nonces := t.state, &t.spec.Nonces
	nonces.Restart, nonces.Token = cmp.Or(nonces.Restart, s.Nonces.Restart), cmp.Or(nonces.Token, s.Nonces.Token)
	if s.Attempt == 0 {
		nonces.Redeploy = cmp.Or(nonces.Redeploy, s.Nonces.Redeploy)
		return
	}
	if s.Machine == model.Session {
		// A session cluster has no state, so a choice can only give it leave to begin.
		nonces.Choice, s.Restore = s.Nonces.Choice, nil
	}
	if t.spec.Invalid == "" {
		t.hearWithdrawal()
		s.Ignored = ""
	}
	passOver := func(kind model.RestoreKind, field string, asked *string, last string) {
		if *asked != last && s.Spent.Has(kind, *asked) {
			s.Ignored = field + " is ignored, as it has had this value before: only a new one restores state"
			*asked = last
		}
		*asked = cmp.Or(*asked, last)
	}
	passOver(model.FromRedeploy, t.spec.Fields.Redeploy, &nonces.Redeploy, s.Nonces.Redeploy)
	passOver(model.FromChoice, "the annotation "+model.RestoreAnnotation, &nonces.Choice, s.Nonces.Choice)
	if s.Ignored != "" && t.before.Ignored == "" {
		t.warn(reasonRequestIgnored, "%s", s.Ignored)
	}
}

// hearWithdrawal ends a request that the manifest no longer makes. With the nonce of what is deployed, it asks for no rollout either.
func (t *turn) hearWithdrawal() {
	s, asked := t.state, t.spec.Nonces
	var deployed model.Nonces
	if s.Current != nil {
		deployed = s.Current.Nonces
	} else if s.Pair.Active != nil {
		deployed = s.Pair.Active.Nonces
	}
	switch request := s.Restore; {
	case request == nil:
		// A choice lapses with its deploy, and then only that failure is left to take back.
		if s.Phase == model.DeployFailed && s.Declined != nil && s.Declined.Chosen && asked.Choice == "" && s.Ran {
			s.Nonces.Choice = deployed.Choice
		}
		return
	case request.Kind == model.FromRedeploy && (asked.Redeploy != s.Nonces.Redeploy || t.spec.Restore.From == ""):
		s.Nonces.Redeploy = deployed.Redeploy
	case request.Kind == model.FromChoice && asked.Choice != s.Nonces.Choice:
		s.Nonces.Choice, s.ChoiceLapsed = deployed.Choice, true
	default:
		return
	}
	t.tell(reasonRequestWithdrawn, "the manifest no longer asks for %s", s.Restore)
	if s.Restore = nil; !s.Ran {
		s.RestoreFrom = "" // The path for the first deploy is heard again.
	}
}

// hearRestoreFrom honours a new restore path before any job has run, and when no job runs properly and none can be started.
// A path that is merely left in the manifest never rewinds a job.
func (t *turn) hearRestoreFrom() {
	s, path := t.state, t.spec.Restore.From
	isNew := path != "" && (!s.Spent.Has(model.FromManifest, path) || !s.Ran && s.Predecessor == nil)
	s.RestoreFrom, s.Spent = path, s.Spent.With(model.FromManifest, path)

	stuck := s.Stall != "" || s.Phase == model.Failed || s.Phase == model.DeployFailed
	due := !s.Ran
	if !t.spec.Restore.FirstOnly {
		due = s.Current == nil || stuck && !working(s.Current) || s.Target == nil && t.troubled(s.Current.Job)
	}
	kind := model.FromManifest
	if s.Restore != nil {
		kind = s.Restore.Kind
	}
	switch {
	case kind == model.FromChoice:
	case kind == model.FromRedeploy, isNew && due:
		// A redeploy that is still to come takes a path that was corrected.
		s.Restore = &model.RestorePoint{Kind: kind, Path: path, At: t.now}
	default:
		s.Restore = nil
	}
}

// hearNonces takes the values that a resource is created with for no request.
func (t *turn) hearNonces() {
	s, spec := t.state, t.spec
	if s.Attempt == 0 {
		s.Savepoints.Nonce, s.Checkpoints.Nonce = spec.Snapshots.Savepoints.Nonce, spec.Snapshots.Checkpoints.Nonce
	} else if spec.Nonces.Redeploy != s.Nonces.Redeploy {
		s.Restore = &model.RestorePoint{Kind: model.FromRedeploy, Path: spec.Restore.From, At: t.now}
	}
	switch choice := spec.Nonces.Choice; {
	case choice != "" && choice != s.Nonces.Choice:
		s.Restore, s.ChoiceLapsed = new(model.ChosenState(choice)), false
		s.Restore.At = t.now
	case choice == "":
		t.forgetChoice()
	}
	s.Nonces = spec.Nonces
	s.Spent = s.Spent.With(model.FromRedeploy, spec.Nonces.Redeploy).With(model.FromChoice, spec.Nonces.Choice)

	if active := s.Pair.Active; active != nil && spec.Suspend {
		// The side that has the state stays, since the request may be taken back before the job is resumed.
		t.spec.Nonces.Redeploy, t.spec.Nonces.Choice = active.Nonces.Redeploy, active.Nonces.Choice
	}
	if s.Restore == nil || s.Check.Of != *s.Restore {
		s.Check = model.Check{}
	}
}

// rewinding reports that the next job is to start from requested state, whatever the last one left.
func (t *turn) rewinding() bool {
	return t.state.Restore != nil && t.state.Restore.Overrides()
}

// requestFor returns the request that holds for a version's next job. One whose deploy has failed does not hold for the version before.
func (t *turn) requestFor(v *model.Version) *model.RestorePoint {
	request := t.state.Restore
	if request != nil && !v.Job.Given(request) && (t.declined() || t.spec.Invalid != "" && request.Kind == model.FromRedeploy) {
		return nil
	}
	return request
}

// overruled reports a job that is to be replaced for a request: a new one, or its own that was taken back. A healthy one waits for a rollout.
func (t *turn) overruled(v *model.Version) bool {
	job := v.Job
	if request := t.requestFor(v); request != nil && !job.Given(request) {
		return job.End != model.EndFinished && (!working(v) || !tasksRun(job) || t.failing(job) || t.troubled(job))
	}
	return job.Basis == model.Requested && !job.Ran && job.End != model.EndFinished && !job.Given(t.state.Restore)
}
