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

func TestMigrationForgetsThatAFinishedStreamHasLeftItsStart(t *testing.T) {
	start, final := SavepointAt("s3://s/start"), SavepointAt("s3://s/final")
	for _, row := range []struct {
		mode JobMode
		left RestorePoint
		kept bool
	}{{Streaming, start, false}, {Streaming, final, true}, {Batch, start, true}} {
		s := &State{Format: 1, Current: &Version{Job: &Job{From: start, Mode: row.mode, End: EndFinished, Left: &row.left}}}
		if s.Migrate(); (s.Current.Job.Left != nil) != row.kept {
			t.Errorf("a %s job that had left %s has left %v", row.mode, row.left, s.Current.Job.Left)
		}
	}
}
