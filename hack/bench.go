package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
)

func (p project) bench(ctx context.Context) error {
	args := []string{"-rows", p.rows, "-lyft", p.lyft, "-spotify", p.spotify, "-spotify-crd", p.spotifyCRD}
	if p.runs > 0 {
		args = append(args, "-rounds", fmt.Sprint(p.runs))
	}
	return p.measure(ctx, "gap", args...)
}

func (p project) benchFleet(ctx context.Context) error {
	return p.measure(ctx, "fleet", "-lyft", p.lyft)
}

func (p project) benchAutoscaler(ctx context.Context) error {
	return p.measure(ctx, "autoscaler", "-rows", p.rows)
}

func (p project) measure(ctx context.Context, benchmark string, args ...string) error {
	program := "bin/bench-" + benchmark
	if err := p.build(ctx); err != nil {
		return err
	}
	if err := runGo(ctx, nil, "build", "-o", program, "./bench/"+benchmark); err != nil {
		return err
	}
	// Ctrl-C reaches it from the terminal. A second signal from here would cut its clean-up and its report short.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, append(args, "-sluice", binary, "-apache", p.apache)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
