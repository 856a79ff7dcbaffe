// Fleet measures operators with many applications, on a real API server, NATS and Redis
// with simulated pods and Flink. docs/performance.md has the method.
//
//	go run ./bench/fleet -sluice bin/sluice
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type options struct {
	// operators has the path of each one's binary.
	operators map[operatorName]string
	sizes     []int
	// perNamespace is how many applications share a namespace.
	perNamespace   int
	rest, patience time.Duration
	autoscaled     bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := run(ctx, os.Args[1:]); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	var all []result
	for _, size := range o.sizes {
		for _, name := range []operatorName{sluice, lyft, sluiceNative, apache} {
			if o.operators[name] == "" || ctx.Err() != nil {
				continue
			}
			measured, failure := measure(ctx, o, name, size)
			if all = append(all, measured); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s with %d applications: %w", name, size, failure))
			}
		}
	}
	// What was measured before a failure is still printed.
	return errors.Join(err, report(os.Stdout, all))
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("fleet", flag.ContinueOnError)
	paths := map[operatorName]*string{
		sluice: flags.String("sluice", "bin/sluice", "the path of Sluice's binary; empty leaves it out"),
		lyft:   flags.String("lyft", "", "the path of the binary of Lyft's operator; empty leaves it out"),
		apache: flags.String("apache", "", "the path of a program that runs Apache's operator; empty leaves it out"),
	}
	kinds := flags.String("kinds", "FlinkApplication,FlinkDeployment", "the kinds to measure, separated by commas")
	sizes := flags.String("sizes", "200,2000", "the numbers of applications, separated by commas")
	flags.IntVar(&o.perNamespace, "per-namespace", 100, "how many applications share a namespace")
	flags.DurationVar(&o.rest, "rest", 5*time.Minute, "how long the fleet is watched at rest")
	flags.DurationVar(&o.patience, "patience", time.Hour, "how long any one stage may take")
	flags.BoolVar(&o.autoscaled, "autoscaled", false, "only watch FlinkDeployments at rest, without and with Sluice's autoscaler")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 || o.perNamespace < 1 || o.rest <= 0 {
		return o, errors.New("it takes only flags, and -per-namespace and -rest must be above zero")
	}
	for text := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(text)
		if o.sizes = append(o.sizes, size); err != nil || size <= singles {
			return o, fmt.Errorf("-sizes has %q, and each must be a number above %d", text, singles)
		}
	}
	chosen := strings.Split(*kinds, ",")
	if slices.ContainsFunc(chosen, func(kind string) bool { return kind != lyft.kinds()[0].Kind && kind != apache.kinds()[0].Kind }) {
		return o, fmt.Errorf("-kinds is %q, and may name only FlinkApplication and FlinkDeployment", *kinds)
	}
	o.operators, paths[sluiceNative] = map[operatorName]string{}, paths[sluice]
	for name, path := range paths {
		if *path == "" || o.autoscaled && name != sluiceNative || !slices.Contains(chosen, name.kinds()[0].Kind) {
			continue
		}
		if _, err := os.Stat(*path); err != nil {
			return o, err
		}
		if o.operators[name], err = filepath.Abs(*path); err != nil {
			return o, err
		}
	}
	return o, nil
}
