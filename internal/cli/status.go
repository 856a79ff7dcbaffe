package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/view"
)

func statusCommand() *cobra.Command {
	var name nameFlags
	var output format
	var watch bool
	cmd := &cobra.Command{
		Use:     "status [KIND/]NAME",
		Short:   "Show a resource's versions, pods, job and restore point, and what Sluice is waiting for",
		Example: "  sluice status orders -n shop --watch",
		RunE: func(cmd *cobra.Command, args []string) error {
			a, r, err := name.find(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case watch:
				return a.watchStatus(cmd, r, output)
			default:
				return show(cmd.OutOrStdout(), output, a.describe(cmd.Context(), r), screen.status)
			}
		},
	}
	name.registerNamed(cmd)
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep the status up to date; if the output is not a terminal, print the status again after each change")
	output.register(cmd)
	return cmd
}

// describe shows a blue/green deployment with the pods and restore points of its children, as it has none of its own.
func (a *clusterClient) describe(ctx context.Context, r *kube.Resource) view.Detail {
	detail := a.Describe(ctx, r)
	children, err := a.blueGreenChildren(ctx, r)
	if err != nil {
		detail.PodsError = err.Error()
	}
	for _, child := range children {
		part := a.Describe(ctx, child)
		detail.Pods, detail.RestorePoints = append(detail.Pods, part.Pods...), view.MergeRestorePoints(append(detail.RestorePoints, part.RestorePoints...))
	}
	return detail
}

// watchStatus polls, so that it needs no more RBAC permissions than a single read.
func (a *clusterClient) watchStatus(cmd *cobra.Command, r *kube.Resource, output format) error {
	ctx, out, ref := cmd.Context(), cmd.OutOrStdout(), r.Ref()
	live := output == "" && takesEscapes(out)
	draw := screen.status
	if live {
		draw = func(s screen, d view.Detail) {
			s.status(d)
			s.redraw(out)
		}
	}
	var shown view.Detail
	var lastWarning string
	for {
		if detail := a.describe(ctx, r); live || !reflect.DeepEqual(detail, shown) {
			if !live && shown.Name != "" && output != "json" {
				fmt.Fprintln(out, "---")
			}
			if err := show(out, output, detail, draw); err != nil {
				return err
			}
			shown = detail
		}
		for r = nil; r == nil; {
			if !idle.For(ctx, time.Second) {
				return nil
			}
			var err error
			switch r, err = a.Find(ctx, ref); {
			case errors.Is(err, view.ErrNotFound):
				cmd.PrintErrln(ref.Name, "has been deleted")
				return nil
			case err == nil:
				lastWarning = ""
			case !isTransient(err):
				return err
			case err.Error() != lastWarning:
				lastWarning = err.Error()
				cmd.PrintErrln("warning:", sanitize(lastWarning))
			}
		}
	}
}

// checkpointAge is as of the last report. It is empty without a checkpoint.
func checkpointAge(s view.Summary) string { return screen{now: s.ReportedAt}.age(s.CheckpointAt) }

func (s screen) status(d view.Detail) {
	field := func(label, value string) {
		if value != "" {
			s.line("%-15s%s", label+":", value)
		}
	}
	field("Name", fmt.Sprintf("%s/%s (%s)", d.Namespace, d.Name, d.Kind))
	fmt.Fprintf(s.out, "%-15s%s\n", "Health:", s.paint(string(d.Health)))
	if !d.Since.IsZero() {
		field("Phase", fmt.Sprintf("%s, for %s", d.Phase, s.age(d.Since)))
	}
	field("Stall", string(d.Stall))
	field("Waiting for", d.WaitingFor)
	field("Why", d.Reason)
	if d.Diagnosis.Health.Poor() && d.Diagnosis.Health != d.Health && d.Health != model.Unknown {
		field("Job health", fmt.Sprintf("%s (%s)", d.Diagnosis.Health, d.Diagnosis.Reason))
	}
	if age := checkpointAge(d.Summary); age != "" && !d.ReportedAt.IsZero() {
		field("Checkpoint", fmt.Sprintf("%s old at the last report, which was %s", age, s.ago(d.ReportedAt)))
	}
	if len(d.RestorePoints) > 0 {
		field("Newest state", fmt.Sprintf("%s (%s)", d.RestorePoints[0].Path, d.RestorePoints[0].Source))
	}
	field("Autoscaler", d.Autoscaler)
	for _, warning := range d.Warnings {
		field("Warning", warning)
	}

	for _, v := range d.Versions {
		s.line("")
		s.line("Revision %s (%s)", v.Revision, v.Role)
		field("  Colour", string(v.Colour))
		field("  Runs on", v.SessionCluster)
		field("  Cluster", v.Cluster)
		field("  Fault", v.Fault)
		field("  Flink", v.Flink)
		if j := v.Job; j != nil {
			field("  Job", j.ID+" "+cmp.Or(string(j.End), string(j.Status), "not listed yet"))
			field("  From", j.From)
			field("  Tasks", j.Activity)
			if j.LastFailure.Cause != "" {
				field("  Failure", s.ago(j.LastFailure.At)+": "+j.LastFailure.Cause)
			}
		}
	}

	if d.PodsError != "" {
		s.line("")
		field("Pods", "cannot be listed: "+d.PodsError)
	}
	if len(d.Pods) > 0 {
		rows := [][]string{{"POD", "ROLE", "STATUS", "READY", "RESTARTS", "AGE"}}
		for _, p := range d.Pods {
			rows = append(rows, []string{p.Name, p.Role, p.Status, strconv.FormatBool(p.Ready), strconv.Itoa(int(p.Restarts)), s.age(p.CreatedAt)})
		}
		s.line("")
		s.table(-1, rows)
	}
}
