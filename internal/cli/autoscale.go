package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/locate"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/view"
	"github.com/sluice-operator/sluice/store"
)

func autoscaleCommand() *cobra.Command {
	var f historyFlags
	var output format
	cmd := &cobra.Command{
		Use:   "autoscale [KIND/]NAME",
		Short: "Show each vertex's load, capacity, lag and size, and why the autoscaler does or does not act",
		Long: `Show each vertex's load, capacity, lag and size, and why the autoscaler does or does not act. The command changes nothing.

It asks a Sluice process that you run on this machine, or else one of Sluice's pods, which needs the RBAC permission for pods/portforward.`,
		Example: "  sluice autoscale orders -n shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			a, r, err := f.name.find(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			search, err := f.search()
			if err != nil {
				return err
			}
			shown, err := a.describeAutoscaler(cmd.Context(), search, r)
			if err == nil && shown == nil {
				err = fmt.Errorf("%s has no job with the autoscaler on: set job.autoscaler.enabled to true among its Flink settings", nameOf(r))
			}
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), output, *shown, screen.autoscaler)
		},
	}
	f.name.registerNamed(cmd)
	f.registerSluiceNamespace(cmd.Flags())
	output.register(cmd)
	return cmd
}

// describeAutoscaler returns nil if the autoscaler is off. A blue/green deployment has that of its active child.
func (a *clusterClient) describeAutoscaler(ctx context.Context, search locate.Search, r *kube.Resource) (*view.Autoscaler, error) {
	resources, err := a.childrenOrSelf(ctx, r)
	if err != nil {
		return nil, err
	}
	r = resources[0]
	state, err := store.ReadState(r)
	if err != nil || !state.Autoscaler.On {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	report, err := search.AutoscalerReport(ctx, r.Ref())
	return new(view.DescribeAutoscaler(&state, report)), err
}

func (s screen) autoscaler(a view.Autoscaler) {
	s.line("%-10s%s", "Verdict:", a.Verdict)
	s.line("%-10s%s", "Why:", a.Reason)
	if a.Period > 0 {
		s.line("%-10s%s, over %s; rates are in records a second", "Measured:", s.ago(a.At), a.Period)
	}
	if len(a.Vertices) > 0 {
		s.line("")
		s.table(-1, vertexRows(a))
	}
	if len(a.Steps) > 0 {
		s.line("")
		s.table(-1, s.stepRows(a.Steps))
	}
}

func vertexRows(a view.Autoscaler) [][]string {
	rows := [][]string{{"VERTEX", "NAME", "SIZE", "ADVISED", "DEMAND", "CAPACITY", "UTILIZATION", "LAG", "NOTE"}}
	for _, v := range a.Vertices {
		figures, notes := make([]string, 4), []string{}
		if a.Period > 0 {
			figures = []string{fmt.Sprintf("%.0f", v.Demand), "", "", fmt.Sprintf("%.0f", v.Lag)}
		}
		if v.Measured {
			figures[1], figures[2] = fmt.Sprintf("%.0f", v.Capacity), fmt.Sprintf("%.0f%%", 100*v.Utilization)
		} else if a.Period > 0 {
			notes = append(notes, "reports no busy time")
		}
		if v.Bottleneck {
			notes = append(notes, "bottleneck")
		}
		if v.Obstacle != "" {
			notes = append(notes, string(v.Obstacle))
		}
		row := []string{fmt.Sprintf("%.8s", v.ID), fmt.Sprintf("%.40s", v.Name), strconv.Itoa(int(v.Parallelism)), strconv.Itoa(int(v.Recommended))}
		rows = append(rows, append(append(row, figures...), strings.Join(notes, ", ")))
	}
	return rows
}

func (s screen) stepRows(steps []model.ScalingStep) [][]string {
	rows := [][]string{{"STEP", "WHEN", "TOOK", "RESULT", "CHANGES"}}
	for _, step := range steps {
		var changes []string
		for _, change := range step.Changes {
			changes = append(changes, fmt.Sprintf("%.8s %d -> %d", change.ID, change.From, change.To))
		}
		took := ""
		if step.Took > 0 {
			took = step.Took.Round(time.Second).String()
		}
		rows = append(rows, []string{string(step.Kind), s.ago(step.At), took, string(step.Result), strings.Join(changes, ", ")})
	}
	return rows
}
