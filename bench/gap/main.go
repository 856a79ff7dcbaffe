// Gap measures how long upgrades interrupt the ledger job on the lab's node, under Sluice, under
// other operators and with bare REST calls. docs/performance.md has the method.
//
//	go run ./bench/gap -sluice bin/sluice
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

type options struct {
	sluice, apache, lyft, spotify, spotifyCRD string
	rounds, passes                            int
	// quietTimeout bounds the wait for a quiet machine before a round.
	quietTimeout time.Duration
	// settings are added to Flink's in every row.
	settings map[string]string
	// logs is a folder for the logs of operators and pods, if they are wanted.
	logs string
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
	b, err := open(ctx, o, chosen)
	if err != nil {
		return err
	}
	// What was measured before a failure or an interruption is still printed.
	measured, err := b.measure(ctx, chosen)
	return errors.Join(err, report(os.Stdout, chosen, measured), b.Close(context.WithoutCancel(ctx)))
}

func parse(args []string) (o options, chosen []row, err error) {
	o.settings = map[string]string{}
	flags := flag.NewFlagSet("gap", flag.ContinueOnError)
	names := flags.String("rows", "", "the rows to run, separated by commas; by default all of "+strings.Join(rowNames(allRows()), ","))
	flags.StringVar(&o.sluice, "sluice", "bin/sluice", "the path of Sluice's binary")
	flags.StringVar(&o.lyft, "lyft", "", "the path of the binary of Lyft's operator; without it, its rows are left out")
	flags.StringVar(&o.apache, "apache", "", "the same for a program that runs Apache's")
	flags.StringVar(&o.spotify, "spotify", "", "the same for Spotify's")
	flags.StringVar(&o.spotifyCRD, "spotify-crd", "", "the path of Spotify's CRD, whose defaults that operator needs")
	flags.IntVar(&o.rounds, "rounds", leastRounds, "the upgrades to measure in each row")
	flags.IntVar(&o.passes, "passes", 2, "how often to go through the rows, with a share of the rounds each time")
	flags.DurationVar(&o.quietTimeout, "quiet-timeout", 30*time.Second, "how long a round waits for a quiet machine before it goes ahead")
	flags.StringVar(&o.logs, "logs", "", "a folder in which to keep the logs of operators and pods")
	flags.Func("set", "a `KEY=VALUE` to add to Flink's settings in every row; can be repeated", func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("it needs the form KEY=VALUE")
		}
		o.settings[key] = value
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return o, nil, err
	}
	if flags.NArg() > 0 {
		return o, nil, fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	if o.rounds < 1 || o.passes < 1 {
		return o, nil, errors.New("-rounds and -passes must be at least 1")
	}
	if chosen, err = o.chooseRows(*names); err != nil {
		return o, nil, err
	}
	for _, path := range []*string{&o.sluice, &o.apache, &o.lyft, &o.spotify, &o.spotifyCRD} {
		if *path == "" {
			continue
		}
		if _, err := os.Stat(*path); err != nil {
			return o, nil, err
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return o, nil, err
		}
	}
	return o, chosen, nil
}
