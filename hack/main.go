// Hack holds the logic behind the targets of the Makefile and the Taskfile.
//
//	go run ./hack TARGET
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sluice-operator/sluice/internal/image"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

type target struct {
	name, summary string
	run           func(project, context.Context) error
}

func targets() []target {
	return []target{
		{"help", "List the targets", project.help},
		{"build", "Build bin/sluice", project.build},
		{"image", "Build the image IMAGE for ARCH as bin/sluice-image.tar, without Docker", project.image},
		{"image-push", "Build it, and push it to the registry that IMAGE names", project.imagePush},
		{"dist", "Pack release archives of VERSION for PLATFORMS, by default this machine's, into bin/dist", project.dist},
		{"generate", "Regenerate the generated files", project.generate},
		{"lint", "Run golangci-lint, which includes go vet", project.lint},
		{"test", "Run what CI runs: the check of generated files, lint, the simulation and the three tiers below", project.test},
		{"test-unit", "Run the tests that need only Go", project.testUnit},
		{"test-integration", "Run the tests on a real API server, NATS and Redis", project.testIntegration},
		{"test-e2e", "Run one story for each kind on a real node with real Flink (needs root)", project.testEndToEnd},
		{"test-full", "Run all that test leaves out, or only PARTS of: " + strings.Join(partNames(), ",") + " (needs root)", project.testFull},
		{"sim", "Play RUNS seeds of the simulation, by default the fixed set", project.sim},
		{"sim-guards", "Take each guard out in turn, and see the simulation notice", project.simGuards},
		{"chaos", "Get each kind through RUNS upgrades on real Flink, by default 30, while everything is killed (needs root)", project.chaos},
		{"bench", "Measure the gap of RUNS upgrades, by default 5, in ROWS, beside the operators APACHE, LYFT and SPOTIFY with SPOTIFY_CRD (needs root)", project.bench},
		{"bench-fleet", "Measure 200 and 2,000 applications with simulated pods, beside the operators APACHE and LYFT", project.benchFleet},
		{"bench-autoscaler", "Play the loads of ROWS into an autoscaled job, in the simulation and on real Flink, beside the operator APACHE (needs root)", project.benchAutoscaler},
		{"demo", "Upgrade a stateful job on a private node (needs root), or on the cluster of CONTEXT", project.demo},
		{"lab-up", "Start the lab's node and load its Flink images (needs root)", project.labUp},
		{"down", "Remove all that the other targets started", project.down},
	}
}

// project is the checkout in the working directory.
type project struct {
	lab *lab.Lab
	// kubeContext names the user's own cluster for the demo. Empty means the lab's node.
	kubeContext string
	// runs is how many simulations or upgrades to run. Zero leaves it to the target.
	runs uint
	// rows are those of the benchmark to run, and the others are the paths of its peers' files. All may be empty.
	rows, apache, lyft, spotify, spotifyCRD string
	// parts are those of test-full to run, separated by commas. Empty means all.
	parts string
	// wanted is the image to build.
	wanted image.Spec
	// version and platforms are those of the release archives.
	version, platforms string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C does not wait for the clean-up.
	err := shareBuildCache(ctx)
	if err == nil {
		err = runTarget(ctx, os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func runTarget(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{"help"}
	}
	index := slices.IndexFunc(targets(), func(t target) bool { return t.name == args[0] })
	if index < 0 {
		return fmt.Errorf("there is no target %q; help lists them", args[0])
	}
	var p project
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.StringVar(&p.kubeContext, "context", "", "the kubeconfig context on which to play the demo")
	flags.UintVar(&p.runs, "runs", 0, "the number of simulations to run")
	flags.StringVar(&p.parts, "parts", "", "the parts of test-full, separated by commas")
	flags.StringVar(&p.rows, "rows", "", "the rows of the benchmark, separated by commas")
	flags.StringVar(&p.spotify, "spotify", "", "the path of the binary of Spotify's operator")
	flags.StringVar(&p.spotifyCRD, "spotify-crd", "", "the path of its CRD")
	flags.StringVar(&p.apache, "apache", "", "the path of a program that runs Apache's operator")
	flags.StringVar(&p.lyft, "lyft", "", "the path of the binary of Lyft's operator")
	flags.StringVar(&p.wanted.Name, "image", image.DefaultName, "the name and tag of the image")
	flags.StringVar(&p.wanted.Arch, "arch", runtime.GOARCH, "the architecture of the image, as Go names it")
	flags.StringVar(&p.version, "version", "", "the version of the release; by default as git describes the checkout")
	flags.StringVar(&p.platforms, "platforms", runtime.GOOS+"/"+runtime.GOARCH, "the platforms of the release, separated by commas")
	err := flags.Parse(args[1:])
	if err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return errors.New("name one target at a time")
	}
	if p.lab, err = lab.Open(); err != nil {
		return err
	}
	return targets()[index].run(p, ctx)
}

func (project) help(context.Context) error {
	for _, t := range targets() {
		fmt.Printf("%-18s%s\n", t.name, t.summary)
	}
	return nil
}

func runGo(ctx context.Context, env []string, args ...string) error {
	return runShown(ctx, env, "go", args...)
}

// runShown shows a command and runs it, with env added to the environment.
func runShown(ctx context.Context, env []string, name string, args ...string) error {
	line := strings.Join(append([]string{name}, args...), " ")
	fmt.Println("==>", line)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", line, err)
	}
	return nil
}
