package functions

import "github.com/sluice-operator/sluice/internal/model"

// chosen reports that the next job's state was named by an annotation, which goes before what the manifest says.
func (t *turn) chosen() bool {
	return t.state.Restore != nil && t.state.Restore.Kind == model.FromChoice
}

// forgetChoice also has the manifest's own restore path heard again.
func (t *turn) forgetChoice() {
	if t.chosen() {
		t.state.Restore, t.state.RestoreFrom, t.state.ChoiceLapsed = nil, "", true
	}
}

// refuseChoice is for one that a refused manifest holds up while the job runs on.
func (t *turn) refuseChoice() {
	s := t.state
	pending := t.chosen() || t.spec.Nonces.Choice != s.Nonces.Choice
	atWork := working(s.Current) || s.Pair.Active != nil && s.Pair.Job.Status == model.JobRunning
	if pending && atWork && s.Phase.Settled() {
		t.lapseChoice("the spec is refused and the job runs on")
	}
}

// lapseChoice gives up a choice that cannot be carried out now. It would rewind the job later, when nobody expects it.
func (t *turn) lapseChoice(cause string) {
	s, choice := t.state, t.spec.Nonces.Choice
	s.Spent = s.Spent.With(model.FromChoice, choice)
	if s.Nonces.Choice, s.ChoiceLapsed = choice, true; t.chosen() {
		s.Restore = nil
	}
	// Nor is it left as a reason to deploy.
	for _, v := range s.Versions() {
		v.Nonces.Choice = choice
	}
	if side := s.Pair.Active; side != nil {
		side.Nonces.Choice = choice
	}
	t.warn(reasonChoiceLapsed, "the choice of %s has lapsed, as %s", model.ChosenState(choice), cause)
}
