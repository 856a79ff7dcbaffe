package functions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sluice-operator/sluice/internal/model"
)

// dualRunning keeps both sides of a blue/green pair running until one is torn down.
func dualRunning(t *turn) verdict {
	s := t.state
	// Otherwise whichever side is lost first would take it.
	if t.chosen() && !slices.ContainsFunc(s.Versions(), func(side *model.Version) bool { return t.interrupted(side) || side.Job.Given(s.Restore) }) {
		t.lapseChoice("two versions run side by side")
	}
	if side := t.sideToTearDown(); side != nil && s.TornDown == "" {
		s.TornDown, s.SpentTearDown = t.spec.TearDown, t.spec.TearDown
		t.tell(reasonCancellingJob, "tearing down the %s side, revision %s", side.Cluster.Colour, side.Revision)
	}
	if side := t.sideNamed(s.TornDown); side != nil {
		return t.tearDown(side)
	}
	if t.spec.Abort && working(s.Current) {
		return t.fail("%s is set", t.spec.Fields.Abort)
	}

	var pending *verdict
	for _, side := range s.Versions() {
		if !t.interrupted(side) && (side.Job.Ran || side.Job.End != "") {
			side.Relaunch = model.Try{}
		} else if reviving := t.bringUp(side); pending == nil {
			pending = reviving
		}
	}
	if pending == nil {
		pending = t.honourRequest(s.Target)
	}
	if pending != nil {
		return *pending
	}

	old, young := t.describe(s.Current), t.describe(s.Target)
	v := stay("%s; %s. %s", old.reason, young.reason, t.howToTearDown())
	v.unsettled = old.unsettled || young.unsettled
	v.stall, v.wayOut = cmp.Or(old.stall, young.stall), cmp.Or(old.wayOut, young.wayOut)
	if t.superseded() {
		v.reason += fmt.Sprintf("; revision %s waits for that", t.spec.Revision)
		v.unsettled = true
	}
	return v
}

// hearTearDown ties a name to the rollout that it was set with, or in.
func (t *turn) hearTearDown() {
	s := t.state
	if t.spec.TearDown != s.SpentTearDown {
		s.SpentTearDown = ""
	}
	if s.Target != nil && !t.superseded() {
		s.Target.TearDown = t.spec.TearDown
	}
}

// sideToTearDown passes over a name that was left in the manifest, which a later side may come to bear.
func (t *turn) sideToTearDown() *model.Version {
	if t.spec.TearDown == t.state.SpentTearDown {
		return nil
	}
	return t.sideNamed(t.spec.TearDown)
}

// sideNamed returns the only side with that revision or colour. After a restart or a restore, both have one revision.
func (t *turn) sideNamed(name string) *model.Version {
	named := slices.DeleteFunc(t.state.Versions(), func(side *model.Version) bool {
		return side.Revision != name && string(side.Cluster.Colour) != name
	})
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

func (t *turn) howToTearDown() string {
	s, name := t.state, "revision or colour"
	if s.Current.Revision == s.Target.Revision {
		name = "colour"
	}
	how := fmt.Sprintf("Set %s to the %s to remove; the new side is %s", t.spec.Fields.TearDown, name, s.Target.Cluster.Colour)
	if t.sideNamed(s.SpentTearDown) != nil {
		how += ". Its present value is from before this rollout, and counts only after it was cleared"
	}
	return how
}

func (t *turn) tearDown(side *model.Version) verdict {
	s := t.state
	if pending := t.fence(side); pending != nil {
		return *pending
	}
	t.tell(reasonCanceledJob, "job %s is cancelled", side.Job.ID)
	if side == s.Current {
		t.promote()
		return t.rest()
	}
	t.release(side)
	if s.Target = nil; side.Revision == s.Current.Revision {
		// Only the restart or the choice of state is taken back, and the manifest's revision runs.
		s.Current.Nonces = side.Nonces
	} else {
		s.Declined = &model.Declined{Revision: side.Revision, Nonces: side.Nonces, At: t.now}
	}
	return t.rest()
}
