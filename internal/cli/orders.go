package cli

import (
	"context"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/sluice-operator/sluice/dispatcher/requests"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/view"
)

// orderFlags are those of a command that changes a resource, and waits for what comes of it.
type orderFlags struct {
	waitFlags
	wait bool
}

func (f *orderFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.wait, "wait", true, "wait for the result; with --wait=false, return once the resource is changed")
	f.waitFlags.register(cmd)
}

func orderCommands() []*cobra.Command {
	return []*cobra.Command{
		orderCommand(events.Savepoint, "Take a savepoint, and print its path"),
		orderCommand(events.Restart, "Deploy the present spec anew, carrying state as an upgrade would"),
		orderCommand(events.Suspend, "Stop the job, keeping its state as an upgrade would"),
		orderCommand(events.Resume, "Start a suspended job again"),
		orderCommand(events.Rollback, "Set the spec back to an earlier revision, carrying state as an upgrade would"),
		orderCommand(requests.Retry, "Try a spec that has failed again, with no edit"),
	}
}

var revisionForm = regexp.MustCompile(`^([0-9a-f]{8})?$`)

func orderCommand(kind events.Type, short string) *cobra.Command {
	var name nameFlags
	var f orderFlags
	order := requests.Order{Type: kind}
	cmd := &cobra.Command{
		Use:   kind.Verb() + " [KIND/]NAME",
		Short: short,
		PreRunE: func(*cobra.Command, []string) error {
			if !revisionForm.MatchString(order.Revision) {
				return fmt.Errorf("--to-revision is %.100q, and must be 8 hexadecimal digits, as `sluice history` shows them", order.Revision)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			a, r, err := name.find(cmd.Context(), args[0])
			if err != nil {
				return trouble{err}
			}
			return f.send(cmd, a, r, order)
		},
	}
	name.registerNamed(cmd)
	if kind == events.Rollback {
		cmd.Flags().StringVar(&order.Revision, "to-revision", "", "`revision` to return to; by default the one that ran before the spec's")
	}
	f.register(cmd)
	return cmd
}

func (f *orderFlags) send(cmd *cobra.Command, a *access, r *kube.Resource, order requests.Order) error {
	refuse := func(why string) error { return fmt.Errorf("%s of %s: %s", order.Type.Verb(), nameOf(r), harmless(why)) }
	if f.wait && r.Annotations[model.PauseAnnotation] == "true" {
		return refuse("it is paused: run `sluice unpause` first, or pass --wait=false to have this done then")
	}
	order.Resource = r.Ref()
	ticket, err := a.direct.Send(cmd.Context(), order)
	if err == nil && a.translate(r).Intent.Restore.Stateless && order.Type != events.Savepoint && order.Type != requests.Restore {
		cmd.PrintErrln("warning: its manifest asks for upgrades without state, so the next job starts empty")
	}
	switch {
	case requests.IsRefusal(err):
		return refuse(view.Advise(err).Error())
	case err != nil:
		return trouble{fmt.Errorf("%w\nit may have been asked for all the same: see `sluice status %s -n %s`", refuse(view.Advise(err).Error()), nameOf(r), r.Namespace)}
	case !f.wait:
		return f.conclude(cmd, r, requests.Standing{Result: events.Accepted, Reason: "the " + order.Type.Verb() + " is asked for"})
	default:
		return f.await(cmd, r, func(ctx context.Context) (requests.Standing, error) { return a.direct.Follow(ctx, ticket) })
	}
}
