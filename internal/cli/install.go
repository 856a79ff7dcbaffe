package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-operator/sluice/deploy"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/view"
)

func installCommand() *cobra.Command {
	var cluster clusterFlags
	var groups groupFlags
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Apply Sluice's CRDs, and wait until the cluster serves them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, err := groups.choose(dialects.Options{})
			if err != nil {
				return err
			}
			target, err := cluster.load()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			names, err := deploy.Install(ctx, target.config, chosen.Kinds())
			for _, name := range names {
				fmt.Fprintf(cmd.OutOrStdout(), "customresourcedefinition/%s is ready\n", name)
			}
			return view.Advise(err)
		},
	}
	cluster.register(cmd.Flags())
	groups.register(cmd.Flags())
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "how long to wait")
	return cmd
}
