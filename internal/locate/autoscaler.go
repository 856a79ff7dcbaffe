package locate

import (
	"context"
	"fmt"
	"strings"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

// AutoscalerReport returns that of the first Sluice which has one on the resource, or nil if those that answer have none.
func (s Search) AutoscalerReport(ctx context.Context, ref model.Ref) (*samples.Report, error) {
	var failures []string
	answered := false
	for c := range s.candidates(ctx, ref.Namespace) {
		var report *samples.Report
		if c.err == nil {
			report, c.err = c.client.AutoscalerReport(ctx, events.Ref(ref))
		}
		if report != nil {
			return report, nil
		}
		if answered = answered || c.err == nil; c.err != nil {
			failures = append(failures, fmt.Sprintf("\n  %s: %v", c.name, c.err))
		}
	}
	if answered {
		return nil, nil
	}
	return nil, fmt.Errorf("no Sluice that operates in the namespace %s was found, on this machine or in the cluster%s", ref.Namespace, strings.Join(failures, ""))
}
