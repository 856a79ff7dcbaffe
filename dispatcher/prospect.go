package dispatcher

import (
	"context"
	"slices"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

// Prospect is what would become of a resource if Sluice were to operate it now.
type Prospect struct {
	// Own is set for one that Sluice has deployed or adopted, and Inherited for one that another operator has.
	Own, Inherited bool
	// Objection is empty if it would be adopted.
	Objection string
	// After names the resource that has to be adopted before this one can be examined further.
	After string
	// Rival is the operator that has just written its status.
	Rival     string
	JobID     string
	Contrasts []model.Problem
	// Waits says why its next upgrade would wait, if it would.
	Waits string
}

// Prospect changes nothing.
func (v *View) Prospect(ctx context.Context) (Prospect, error) {
	s, now := v.step, v.step.now()
	heir, reads := s.dialect.(dialects.Heir)
	if !reads || !s.spec.Intent.Inherited {
		p := Prospect{Own: s.state.Attempt > 0, Inherited: s.spec.Intent.Order.Exists, Contrasts: s.spec.Warnings}
		p.Waits = functions.NextUpgradeWaits(s.spec.Intent, s.state)
		if !p.Own && !p.Inherited && s.resource.Holds(s.dialect.Kind().Finalizer) {
			p.Objection = "it has a finalizer, but its status tells of nothing that could be adopted"
		}
		return p, nil
	}
	observed, err := s.observe(ctx, now)
	if err != nil {
		return Prospect{}, err
	}
	h := observed.Heritage
	p := Prospect{Inherited: true, JobID: h.JobID, Contrasts: slices.Concat(s.spec.Warnings, heir.Contrasts(s.resource, s.remains))}
	p.Rival, _ = s.rival()
	p.Waits = functions.NextUpgradeWaits(s.spec.Intent, functions.AsAdopted(model.Input{Spec: s.spec.Intent, Observed: observed, Now: now}))
	p.Objection = s.redact(functions.Adoptable(model.Input{Spec: s.spec.Intent, Observed: observed, Now: now}))
	for _, other := range s.neighbours {
		if other != nil && other.spec.Intent.Inherited && p.Objection != "" && h.Obstacle+h.Difference+s.spec.Intent.Invalid == "" && len(observed.Sides) < 2 {
			p.Objection, p.After = "", other.ref.Kind+" "+other.ref.Name
		}
	}
	if job := observed.Cluster(h.Cluster).Flink.Job(h.JobID); job != nil && job.Checkpointing.Interval > 0 && !job.Checkpointing.KeptOnCancel {
		p.Contrasts = append(p.Contrasts, model.Problem{
			Field: "job " + h.JobID, Message: "does not retain its checkpoints, so none can stand in for a savepoint until its first upgrade turns that on",
		})
	}
	return p, nil
}
