// Package cli holds the commands of the sluice binary.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// credentials are those of a URL. A mistyped flag, such as -nats=URL, is quoted in its error.
var credentials = regexp.MustCompile(`(://)[^\n]*(@)|(password=)[^\s&"]*`)

//go:generate go test . -run Reference -update

// Main runs the command that the process was given, and returns its exit code.
func Main() int {
	root := Command()
	// OpenFaaS can give an image variables, but no arguments.
	if command := os.Getenv("SLUICE_COMMAND"); len(os.Args) == 1 && command != "" {
		root.SetArgs([]string{command})
	}
	servePlugin(root, os.Args)
	started := trackStart(root)
	err := root.Execute()
	if err != nil && !errors.Is(err, errDifferences) && !errors.Is(err, errStateLoss) {
		fmt.Fprintln(os.Stderr, "error:", sanitizeLines(credentials.ReplaceAllString(err.Error(), "$1$3***$2")))
	}
	return exitCode(err, *started)
}

func exitCode(err error, started bool) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errStateLoss):
		return 3
	case !started || errors.As(err, new(inconclusive)):
		return 2
	default:
		return 1
	}
}

// trackStart records whether the command has started, so that a usage error gets exit code 2 and not 1.
// So a command checks its arguments in Args or PreRunE.
func trackStart(root *cobra.Command) *bool {
	started := false
	for _, cmd := range root.Commands() {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return run(cmd, args)
			}
		}
	}
	return &started
}

// errDifferences gives exit code 1, and is not printed.
var errDifferences = errors.New("there are differences")

// errStateLoss gives exit code 3, and is not printed.
var errStateLoss = errors.New("state would be lost")

// inconclusive gives exit code 2. It is for commands that, like diff, reserve exit code 1 for a result.
type inconclusive struct{ error }

// Command returns the root command.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "sluice",
		Short: "Run Apache Flink jobs on Kubernetes",
		Long: `Sluice runs Apache Flink jobs on Kubernetes.

Every flag can also be set by a variable: --metrics-listen by SLUICE_METRICS_LISTEN,
or by the contents of the file that SLUICE_METRICS_LISTEN_FILE names.
With no arguments, sluice runs the command that SLUICE_COMMAND names.

A command that connects to a cluster also takes kubectl's connection flags, such as --as, --as-group,
--server, --token and --certificate-authority. Its help does not list them, and no variable sets them.`,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd.Flags()) },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(installCommand(), runCommand(), migrateCommand(), validateCommand(), renderCommand(),
		emitCommand(), historyCommand(), replayCommand(), relayCommand(), functionCommand())
	root.AddCommand(uiCommand(), versionCommand())
	addJobCommands(root)
	return root
}

// applyEnvironment runs after parsing, so that a secret in a variable never shows as a default in the help.
func applyEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		// The hidden flags are kubectl's. SLUICE_TOKEN is meant for `sluice emit`, and must not replace the kubeconfig's token.
		if flag.Hidden {
			return
		}
		name := "SLUICE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value, set := os.LookupEnv(name)
		if path := os.Getenv(name + "_FILE"); !set && path != "" && !flag.Changed && err == nil {
			text, cause := os.ReadFile(path)
			if name, value, set = name+"_FILE", string(text), true; cause != nil {
				err = fmt.Errorf("%s: %w", name, cause)
			}
		}
		// Kubernetes turns an empty entry into an empty variable, which is a valid value only for a string flag.
		if !set || flag.Changed || flag.Name == "help" || err != nil || value == "" && flag.Value.Type() != "string" {
			return
		}
		// A value that comes from a Secret often ends in a line break.
		if cause := flags.Set(flag.Name, strings.TrimRight(value, "\r\n")); cause != nil {
			err = fmt.Errorf("%s: %w", name, cause)
		}
	})
	return err
}

func addJobCommands(root *cobra.Command) {
	root.AddGroup(&cobra.Group{ID: "jobs", Title: "Operating jobs:"})
	for _, cmd := range slices.Concat(requestCommands(), []*cobra.Command{
		listCommand(), statusCommand(), autoscaleCommand(), logsCommand(), waitCommand(), diffCommand(), pauseCommand(true), pauseCommand(false), openCommand(), restoreCommand(), reportCommand(), pruneCommand(),
	}) {
		cmd.GroupID = "jobs"
		root.AddCommand(cmd)
	}
}

// untilSignalled cancels the context on the first signal, so that the command can finish its work. A second signal ends the process.
func untilSignalled(ctx context.Context, serve func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return serve(ctx)
}
