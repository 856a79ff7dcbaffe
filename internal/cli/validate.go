package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func validateCommand() *cobra.Command {
	var files fileFlags
	cmd := &cobra.Command{
		Use:   "validate -f FILE",
		Short: "Check manifests, without a cluster",
		Long: `Check manifests, without a cluster.

Each problem is printed with its file, resource and field, and makes the exit code 1.
Warnings do so only with --strict. Objects of other kinds are skipped.

Input is YAML or JSON, in UTF-8 or, with a byte order mark, UTF-16. A file may have 16 MiB,
a YAML document 4 MiB, and a resource 1 MiB. Aliases may make a document 20 times as large.`,
		Example: "  sluice validate -f app.yaml\n  helm template ./chart | sluice validate -f -",
		RunE: func(cmd *cobra.Command, _ []string) error {
			valid, err := files.check(cmd)
			for _, resource := range valid {
				result := "is valid"
				if config := resource.Spec.ScriptSource.ConfigMap; config != "" && resource.Resource.Script == nil {
					result += ", apart from its script, as the files lack the ConfigMap " + config
				} else if revision := resource.Spec.Intent.Revision; revision != "" {
					result += ", as revision " + revision
				}
				fmt.Fprintln(cmd.OutOrStdout(), resource.place, result)
			}
			return err
		},
	}
	files.register(cmd)
	cmd.Flags().BoolVar(&files.strict, "strict", false, "count each warning as a problem")
	return cmd
}
