package application

import (
	"fmt"
	"strings"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/functions/internal/inspect"
	"github.com/sluice-operator/sluice/functions/internal/rollout"
	"github.com/sluice-operator/sluice/internal/model"
)

var deployFailedPhase = engine.Phase{
	Name:   model.DeployFailed,
	Handle: deployFailed,
	Next:   []model.Phase{model.Updating, model.Rescaling, model.Recovering, model.Running, model.Finished, model.Failed},
}

// deployFailed watches the previous version's job, if there is one, and waits for the manifest to change.
func deployFailed(c *engine.Context) engine.Result {
	s := c.State
	switch {
	case rollout.Due(c):
		return rollout.Begin(c)
	case !inspect.Declined(c):
		s.Declined = nil
		return rollout.Settle(c)
	case !inspect.CanGoBack(c) && (s.Current == nil || !s.Current.Job.EndedAt.After(s.Since)):
		return engine.Stay("%s. Correct the spec, or run `sluice retry`", s.Declined.Cause)
	}
	result := watch(c)
	switch {
	case result.Next != "":
	case result.Reason == runsWell(s.Current):
		result.Reason = fmt.Sprintf("%s. Revision %s stays deployed", strings.TrimSuffix(s.Declined.Cause, "."), s.Current.Revision)
	default:
		result.Reason = s.Declined.Cause + "; " + result.Reason
	}
	return result
}
