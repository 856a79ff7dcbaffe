package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-operator/sluice/dispatcher/requests"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/view"
)

// waitFlags say how a result is awaited and shown.
type waitFlags struct {
	timeout time.Duration
	output  format
}

func (f *waitFlags) register(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.timeout, "timeout", 30*time.Minute, "`time` to wait for the result; 0 is for ever")
	f.output.register(cmd)
}

func waitCommand() *cobra.Command {
	var name nameFlags
	var f waitFlags
	cmd := &cobra.Command{
		Use:   "wait [KIND/]NAME",
		Short: "Wait until the present spec runs",
		Long: `Wait until the present spec runs. A spec that suspends the job, and a job that has finished, count as well.

It exits with 1 and the cause if the spec was refused or rolled back, or the resource is stalled, paused or deleted; and with 2 if time runs out or it cannot tell.`,
		Example: "  kubectl apply -f orders.yaml && sluice wait orders --timeout 10m",
		RunE: func(cmd *cobra.Command, args []string) error {
			a, r, err := name.find(cmd.Context(), args[0])
			if err != nil {
				return trouble{err}
			}
			return f.await(cmd, r, func(ctx context.Context) (requests.Standing, error) { return a.direct.Settle(ctx, r) })
		},
	}
	name.registerNamed(cmd)
	f.register(cmd)
	return cmd
}

// conclusion is what a command that waits has to say.
type conclusion struct {
	model.Ref
	Result    string `json:"result"`
	Reason    string `json:"reason"`
	Savepoint string `json:"savepoint,omitempty"`
}

var resultWords = map[events.Type]string{events.Accepted: "accepted", events.Succeeded: "succeeded", events.RolledBack: "rolled back", events.Failed: "failed"}

// await tells of progress on standard error, so that standard output has the result alone.
func (f *waitFlags) await(cmd *cobra.Command, r *kube.Resource, look func(context.Context) (requests.Standing, error)) error {
	ctx := cmd.Context()
	if f.timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	var last string
	for period := 100 * time.Millisecond; ; period = min(period*5/4, time.Second) {
		standing, err := look(ctx)
		switch {
		case err != nil && !passing(err):
			return trouble{view.Advise(err)}
		case err != nil && ctx.Err() == nil:
			standing.Reason = "trying again: " + err.Error()
		case standing.Result != "":
			return f.conclude(cmd, r, standing)
		case standing.Doubt != nil:
			standing.Reason += "; whether that is the present spec cannot be told: " + view.Advise(standing.Doubt).Error()
		}
		if standing.Reason != last && standing.Reason != "" {
			last = standing.Reason
			cmd.PrintErrln(harmless(last))
		}
		if !idle.For(ctx, period) {
			return trouble{fmt.Errorf("%s has no result after %s (%s): nothing is taken back; check that Sluice runs, and see `sluice status %s -n %s`",
				nameOf(r), f.timeout, harmless(cmp.Or(last, "no answer")), nameOf(r), r.Namespace)}
		}
	}
}

func (f *waitFlags) conclude(cmd *cobra.Command, r *kube.Resource, standing requests.Standing) error {
	c := conclusion{r.Ref(), resultWords[standing.Result], standing.Reason, standing.Savepoint}
	good := standing.Result == events.Succeeded || standing.Result == events.Accepted
	err := show(cmd.OutOrStdout(), f.output, c, func(s screen, c conclusion) {
		if good {
			s.line("%s", cmp.Or(c.Savepoint, nameOf(r)+": "+c.Reason))
		}
	})
	if !good {
		return errors.Join(err, fmt.Errorf("%s %s: %s\nsee `sluice status %[1]s -n %[4]s`", nameOf(r), c.Result, harmless(c.Reason), r.Namespace))
	}
	return err
}
