// Autoscaler plays loads into an autoscaled job: into the Kafka job on the lab's node, under Sluice and under Apache's operator,
// and into the simulated Flink. docs/autoscaler.md has the method.
//
//	go run ./bench/autoscaler -sluice bin/sluice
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
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

type options struct {
	sluice, apache, flink, logs string
	// atOnce is how many rows run side by side. Their jobs mostly sleep.
	atOnce int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C does not wait for the clean-up.
	if err := run(ctx, os.Args[1:]); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	o, chosen, err := parse(args)
	if err != nil {
		return err
	}
	measured := map[string]result{}
	for _, r := range chosen {
		if r.scaler == simulated {
			if measured[r.name()], err = simulate(r.load); err != nil {
				return fmt.Errorf("row %s: %w", r.name(), err)
			}
		}
	}
	if onFlink := slices.DeleteFunc(slices.Clone(chosen), func(r row) bool { return r.scaler == simulated }); len(onFlink) > 0 {
		err = o.measure(ctx, onFlink, measured)
	}
	// What was measured before a failure or an interruption is still printed.
	return errors.Join(err, report(os.Stdout, chosen, measured))
}

func (o options) measure(ctx context.Context, rows []row, measured map[string]result) (err error) {
	node, err := testbed.Open(ctx, o.sluice, o.flink)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close(context.WithoutCancel(ctx))) }()
	if err := errors.Join(node.Lab.StartServices(ctx, node.Node), node.Lab.LoadKafkaJobImage(ctx, node.Node, o.flink)); err != nil {
		return err
	}
	var group errgroup.Group
	var mu sync.Mutex
	group.SetLimit(o.atOnce)
	for i, r := range rows {
		// Clusters that start together would slow each other's JVMs down.
		if i > 0 && !idle.For(ctx, 45*time.Second) {
			break
		}
		group.Go(func() error {
			result, failure := o.play(ctx, node, r)
			mu.Lock()
			defer mu.Unlock()
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("row %s: %w", r.name(), failure))
			} else {
				measured[r.name()] = result
			}
			return nil
		})
	}
	_ = group.Wait() // The failures are in err.
	return errors.Join(err, ctx.Err())
}

func parse(args []string) (o options, chosen []row, err error) {
	var known []string
	for _, r := range allRows() {
		known = append(known, r.name())
	}
	flags := flag.NewFlagSet("autoscaler", flag.ContinueOnError)
	names := flags.String("rows", "", "the rows to run, separated by commas; by default all of "+strings.Join(known, ","))
	flags.StringVar(&o.sluice, "sluice", "bin/sluice", "the path of Sluice's binary")
	flags.StringVar(&o.apache, "apache", "", "the path of a program that runs Apache's operator; without it, its rows are left out")
	flags.StringVar(&o.flink, "flink", lab.Flink1, "the version of Flink")
	flags.StringVar(&o.logs, "logs", "", "a folder in which to keep the logs of operators and pods, and each row's figures over time")
	flags.IntVar(&o.atOnce, "at-once", 2, "how many rows run side by side")
	if err := flags.Parse(args); err != nil {
		return o, nil, err
	}
	if flags.NArg() > 0 || o.atOnce < 1 {
		return o, nil, errors.New("it takes only flags, and -at-once must be at least 1")
	}
	chosen = slices.DeleteFunc(allRows(), func(r row) bool { return *names != "" || r.scaler.isApache() && o.apache == "" })
	for name := range strings.FieldsFuncSeq(*names, func(r rune) bool { return r == ',' }) {
		i := slices.Index(known, name)
		if i < 0 || allRows()[i].scaler.isApache() && o.apache == "" {
			return o, nil, fmt.Errorf("there is no row %q, or it needs -apache", name)
		}
		chosen = append(chosen, allRows()[i])
	}
	for _, path := range []*string{&o.sluice, &o.apache} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return o, nil, err
			}
		}
	}
	return o, chosen, nil
}
