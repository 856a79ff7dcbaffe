package functions

import (
	"cmp"
	"fmt"

	"github.com/sluice-operator/sluice/internal/model"
)

// dualRunning keeps both sides of a blue/green pair running until one is torn down.
func dualRunning(t *turn) verdict {
	s := t.state
	for _, side := range s.Versions() {
		if s.TornDown == "" && side.Revision == t.spec.TearDown {
			s.TornDown = side.Revision
			t.tell(reasonCancellingJob, "tearing down the %s side, revision %s", side.Cluster.Colour, side.Revision)
		}
		if side.Revision == s.TornDown {
			return t.tearDown(side)
		}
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
	v := stay("%s; %s. Set %s to the revision to remove", old.reason, young.reason, t.spec.Fields.TearDown)
	v.unsettled = old.unsettled || young.unsettled
	v.stall, v.wayOut = cmp.Or(old.stall, young.stall), cmp.Or(old.wayOut, young.wayOut)
	if t.superseded() {
		v.reason += fmt.Sprintf("; revision %s waits for that", t.spec.Revision)
		v.unsettled = true
	}
	return v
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
	s.Target, s.Declined = nil, &model.Declined{Revision: side.Revision, At: t.now}
	return t.rest()
}
