package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// stories is the package of the end-to-end stories. A test's name decides which target or part runs it.
const stories = "./e2e"

const (
	coreStories       = "^TestCore"
	stateStories      = "^TestState"
	chaosStories      = "^TestChaos"
	kafkaStories      = "^TestKafka"
	versionStories    = "^TestVersions"
	scriptStories     = "^TestScripts"
	installStories    = "^TestInstalled"
	serverlessStories = "^Test(Knative|OpenFaaS|Trigger)"
)

// namedStories have a target or a part of their own. The part "stories" skips only these, so no story is left out.
var namedStories = []string{coreStories, stateStories, chaosStories, kafkaStories, versionStories, scriptStories, installStories, serverlessStories}

// part is one of test-full.
type part struct {
	name string
	run  func(project, context.Context) error
}

func parts() []part {
	return []part{
		{"seeds", project.moreSeeds},
		{"guards", project.simGuards},
		{"race", func(_ project, ctx context.Context) error { return testWithRace(ctx, "-timeout", "60m", simulation) }},
		{"contract", project.testWithoutNode},
		{"state", storiesOf("-run", stateStories)},
		{"stories", storiesOf("-skip", strings.Join(namedStories, "|"))},
		{"kafka", storiesOf("-run", kafkaStories)},
		{"versions", storiesOf("-run", versionStories)},
		{"scripts", storiesOf("-run", scriptStories)},
		{"install", project.testInstallation},
		{"serverless", project.testServerless},
		{"chaos", storiesOf("-run", chaosStories)},
		{"demo", func(p project, ctx context.Context) error { return p.onNode(ctx, func() error { return p.demo(ctx) }) }},
	}
}

func partNames() (names []string) {
	for _, part := range parts() {
		names = append(names, part.name)
	}
	return names
}

// testFull goes on after a part has failed, as it takes too long to be run once for each fault.
func (p project) testFull(ctx context.Context) (err error) {
	chosen := partNames()
	if p.parts != "" {
		chosen = strings.Split(p.parts, ",")
	}
	for _, name := range chosen {
		if !slices.Contains(partNames(), name) {
			return fmt.Errorf("there is no part %q, only %s", name, strings.Join(partNames(), ", "))
		}
	}
	times := startTimes()
	defer times.print(os.Stdout)
	for _, part := range parts() {
		if slices.Contains(chosen, part.name) && ctx.Err() == nil {
			err = errors.Join(err, times.run(ctx, step{part.name, func(ctx context.Context) error { return part.run(p, ctx) }}))
		}
	}
	return errors.Join(err, ctx.Err())
}

func storiesOf(flags ...string) func(project, context.Context) error {
	return func(p project, ctx context.Context) error {
		return p.onNode(ctx, func() error { return runStories(ctx, flags...) })
	}
}

// testWithoutNode runs every package below the stories. Those start Flink as plain processes.
func (project) testWithoutNode(ctx context.Context) error {
	packages, err := packagesExcept(ctx, "e2e", stories+"/...", stories)
	if err != nil {
		return err
	}
	return runGo(ctx, nil, append([]string{"test", "-count=1", "-tags", "e2e", "-p", "1", "-timeout", "40m"}, packages...)...)
}

func (p project) testInstallation(ctx context.Context) error {
	return p.storiesWithImage(ctx, installStories, "helm", "nats-server", "redis-server")
}

func (p project) testServerless(ctx context.Context) error {
	if _, err := p.lab.KnativeServing(ctx); err != nil {
		return err
	}
	return p.storiesWithImage(ctx, serverlessStories, "helm", "nats-server", "redis-server")
}

// storiesWithImage keeps installing and compiling out of the stories' deadlines. They build the image again, from the cache.
func (p project) storiesWithImage(ctx context.Context, pattern string, programs ...string) error {
	if _, err := p.lab.SearchPath(ctx, programs...); err != nil {
		return err
	}
	if err := p.image(ctx); err != nil {
		return err
	}
	return storiesOf("-run", pattern)(p, ctx)
}
