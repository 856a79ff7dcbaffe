package dispatcher

import (
	"fmt"
	"time"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// rival returns the other operator that has written the status too lately to be taken for stopped, and for how much longer.
func (s *step) rival() (manager string, left time.Duration) {
	if !s.spec.Intent.Inherited || s.state.Phase != "" {
		return "", 0
	}
	for _, entry := range s.resource.ManagedFields {
		if entry.Subresource != "status" || entry.Manager == kube.FieldManager || entry.Time == nil {
			continue
		}
		if quiet := s.spec.Intent.Timing.Quiet; quiet-s.now().Sub(entry.Time.Time).Abs() > left {
			manager, left = entry.Manager, quiet-s.now().Sub(entry.Time.Time).Abs()
		}
	}
	return manager, left
}

// holdBack writes nothing while there is a rival, not even a status: that could cost the other a write of its own.
func (s *step) holdBack() (again time.Duration) {
	manager, left := s.rival()
	if left > 0 {
		s.Notify(s.resource, model.Notice{
			Reason: functions.ReasonOtherOperator, Warning: true,
			Message: fmt.Sprintf("%.100s has just written the status; Sluice holds back until that operator has stopped", manager),
		})
	}
	return left
}
