package model

import "testing"

func TestMigrationKeepsWhatARolloutWasAbout(t *testing.T) {
	early := RestorePoint{Kind: FromRedeploy, Path: "s3://s/early"}
	inRollout := func(stateless bool, from RestorePoint) *State {
		s := &State{Format: 1, Ran: true, Nonces: Nonces{Redeploy: "1"}, Current: &Version{Job: &Job{Ran: true}}, Target: &Version{Job: &Job{From: from}}}
		s.Policy.Restore.Stateless = stateless
		s.Migrate()
		return s
	}

	if s := inRollout(false, early); s.Target.Job.Basis != Requested || s.Restore == nil || *s.Restore != early || !s.Spent.Has(FromRedeploy, "1") {
		t.Errorf("a rewind has the basis %q, the request %v and the spent values %v", s.Target.Job.Basis, s.Restore, s.Spent)
	}
	if s := inRollout(true, RestorePoint{}); s.Target.Job.Basis != Dropped || s.Policy.Restore.Stateless || !s.Policy.Restore.Unspecified {
		t.Errorf("an upgrade without state has the basis %q and the policy %+v", s.Target.Job.Basis, s.Policy.Restore)
	}
	if s := inRollout(false, RestorePoint{Kind: FromSavepoint, Path: "s3://s/final"}); s.Target.Job.Basis != Resumed || s.Restore != nil || s.Format != StateFormat {
		t.Errorf("an upgrade has the basis %q, the request %v and the format %d", s.Target.Job.Basis, s.Restore, s.Format)
	}
}
