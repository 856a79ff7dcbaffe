package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// requireEndToEnd names the variable that turns a skipped end-to-end tier into a failure.
const requireEndToEnd = "SLUICE_REQUIRE_E2E"

// test is what CI runs. testFull runs all the rest.
func (p project) test(ctx context.Context) error {
	noContainers := p.lab.CheckContainers(ctx)
	if noContainers != nil && os.Getenv(requireEndToEnd) != "" {
		return fmt.Errorf("%s is set, and the end-to-end tier cannot run: %w", requireEndToEnd, noContainers)
	}
	times := startTimes()
	defer times.print(os.Stdout)

	// Installing is mostly waiting for downloads, so it goes on beside the steps that need only the processor.
	ctx, cancel := context.WithCancel(ctx)
	installed := times.inBackground(ctx, step{"install the lab", func(ctx context.Context) error {
		if err := p.installServers(ctx); err != nil || noContainers != nil {
			return err
		}
		if err := p.lab.Install(ctx, lab.FlinkVersions()...); err != nil {
			return err
		}
		return p.lab.InstallServices(ctx, lab.Flink1)
	}})
	defer func() {
		cancel()
		_ = installed(ctx) // Its failure has been reported, or follows from another.
	}()

	err := times.run(ctx,
		step{"compile", compile},
		step{"generated files", p.checkGenerated},
		step{"lint", p.lint},
		step{"simulation", p.sim},
		step{"tables", p.testUnit},
		step{"wait for the lab", installed},
		step{"integration", p.testIntegration},
	)
	if err != nil {
		return err
	}
	if noContainers != nil {
		fmt.Printf("\nThe end-to-end tier was SKIPPED: %v\nAll the other tiers passed.\n", noContainers)
		return nil
	}
	return times.run(ctx, step{"real Flink", p.testEndToEnd})
}

func compile(ctx context.Context) error { return runGo(ctx, nil, "build", "./...") }

// simulation matches the packages whose tests only test-full runs under the race detector, which slows a simulation tenfold.
const simulation = "./internal/testing/sim/..."

func (project) testUnit(ctx context.Context) error {
	others, err := packagesExcept(ctx, "", "./...", simulation)
	if err != nil {
		return err
	}
	if err := runGo(ctx, nil, "test", "-timeout", "20m", simulation); err != nil {
		return err
	}
	return testWithRace(ctx, others...)
}

func testWithRace(ctx context.Context, args ...string) error {
	return runGo(ctx, raceEnvironment(), append([]string{"test", "-race", "-timeout", "20m"}, args...)...)
}

// The two upper tiers pass -count=1, because Go's test cache cannot see the programs they run.

func (p project) testIntegration(ctx context.Context) error {
	if err := p.installServers(ctx); err != nil {
		return err
	}
	// These tests mostly wait, so more of them run at once than there may be cores.
	return testWithRace(ctx, "-count=1", "-tags", "integration", "-parallel", "6", "./integration/...")
}

// installServers keeps the downloads of the integration tier out of its tests' deadlines.
func (p project) installServers(ctx context.Context) error {
	if _, err := p.lab.SearchPath(ctx, "helm", "kube-apiserver", "redis-server", "etcd", "nats-server"); err != nil {
		return err
	}
	// The tests that need one of these two report it if it cannot be had.
	_, _ = p.lab.Browser(ctx)
	_, _ = p.lab.Promtool(ctx)
	return nil
}

func (p project) testEndToEnd(ctx context.Context) error {
	return p.onNode(ctx, func() error { return runStories(ctx, "-run", coreStories) })
}

// runStories runs tests of the package e2e, which finds the node by itself.
func runStories(ctx context.Context, flags ...string) error {
	return runGo(ctx, nil, append([]string{"test", "-count=1", "-tags", "e2e", "-v", "-timeout", "80m", stories}, flags...)...)
}

// onNode does something with the lab's node up, and leaves the node as it found it.
func (p project) onNode(ctx context.Context, do func() error) (err error) {
	node, err := p.lab.Up(ctx, lab.FlinkVersions()...)
	if err != nil {
		return err
	}
	if node.Started() {
		defer func() { err = errors.Join(err, p.lab.Down(context.WithoutCancel(ctx))) }()
	}
	return do()
}
