package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sluice-operator/sluice/internal/lab"
)

// requireEndToEnd names the variable that turns a skipped end-to-end tier into a failure.
const requireEndToEnd = "SLUICE_REQUIRE_E2E"

// withCgo is what the race detector needs. All else can run with CGO_ENABLED=0, and share its build cache with the image.
var withCgo = []string{"CGO_ENABLED=1"}

func (p project) test(ctx context.Context) error {
	noContainers := p.lab.CheckContainers(ctx)
	if noContainers != nil && os.Getenv(requireEndToEnd) != "" {
		return fmt.Errorf("%s is set, and the end-to-end tier cannot run: %w", requireEndToEnd, noContainers)
	}
	for _, step := range []func(context.Context) error{p.checkGenerated, p.lint, p.testUnit, p.sim, p.testIntegration} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if noContainers != nil {
		fmt.Printf("\nThe end-to-end tier was SKIPPED: %v\nAll the other tiers passed.\n", noContainers)
		return nil
	}
	return p.testEndToEnd(ctx)
}

func (project) testUnit(ctx context.Context) error {
	return runGo(ctx, withCgo, "test", "-race", "-timeout", "20m", "./...")
}

// The two upper tiers pass -count=1, because Go's test cache cannot see the programs they run.

func (p project) testIntegration(ctx context.Context) error {
	// Installing here keeps the downloads out of the tests' deadlines.
	for _, name := range []string{"kube-apiserver", "etcd", "helm", "nats-server", "redis-server"} {
		if _, err := p.lab.Program(ctx, name); err != nil {
			return err
		}
	}
	// These tests mostly wait, so more of them run at once than there may be cores.
	return runGo(ctx, withCgo, "test", "-race", "-count=1", "-tags", "integration", "-parallel", "6", "-timeout", "20m", "./integration/...")
}

func (p project) testEndToEnd(ctx context.Context) error {
	if _, err := p.lab.SearchPath(ctx, "helm", "knative", "nats-server", "redis-server"); err != nil {
		return err
	}
	// A story builds the image again, and finds all that it needs compiled.
	if err := p.image(ctx); err != nil {
		return err
	}
	return p.onNode(ctx, func(env []string) error {
		if err := runGo(ctx, env, "test", "-count=1", "-tags", "e2e", "-p", "1", "-timeout", "80m", "./e2e/..."); err != nil {
			return err
		}
		return p.demo(ctx)
	})
}

// onNode does something with the lab's node up, and leaves the node as it found it.
func (p project) onNode(ctx context.Context, do func(env []string) error) (err error) {
	node, err := p.lab.Up(ctx, lab.FlinkVersions()...)
	if err != nil {
		return err
	}
	if node.Started() {
		defer func() { err = errors.Join(err, p.lab.Down(context.WithoutCancel(ctx))) }()
	}
	return do([]string{"KUBECONFIG=" + node.Kubeconfig()})
}
