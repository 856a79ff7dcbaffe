package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// shareBuildCache has every go command below this process compile as a release is compiled.
// Any other setting of cgo or -trimpath would compile all dependencies again, which takes minutes.
// It also keeps go test from vetting, which the linter does.
func shareBuildCache(ctx context.Context) error {
	flags, err := goWords(ctx, "env", "GOFLAGS")
	if err != nil {
		return err
	}
	return errors.Join(os.Setenv("CGO_ENABLED", "0"), os.Setenv("GOFLAGS", strings.Join(append(flags, "-trimpath", "-vet=off"), " ")))
}

// raceEnvironment is for the one other way of compiling. It leaves out the tables for debuggers, to be quicker.
// That is in GOFLAGS, so that it also reaches the binary that the integration tier builds.
func raceEnvironment() []string {
	return []string{"CGO_ENABLED=1", "GOFLAGS=" + os.Getenv("GOFLAGS") + " -gcflags=all=-dwarf=false"}
}

// packagesExcept lists the packages that match one pattern and not the other.
func packagesExcept(ctx context.Context, tags, pattern, exception string) ([]string, error) {
	all, err := goWords(ctx, "list", "-tags", tags, pattern)
	if err != nil {
		return nil, err
	}
	excepted, err := goWords(ctx, "list", "-tags", tags, exception)
	return slices.DeleteFunc(all, func(name string) bool { return slices.Contains(excepted, name) }), err
}

// goWords returns the words that a go command prints.
func goWords(ctx context.Context, args ...string) ([]string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return strings.Fields(string(output)), nil
}
