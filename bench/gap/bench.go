package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
)

// bench is the node, and what all rows share.
type bench struct {
	*testbed.Testbed
	options
}

func open(ctx context.Context, o options, rows []row) (*bench, error) {
	var versions []string
	for _, r := range rows {
		versions = append(versions, r.flink)
	}
	slices.Sort(versions)
	node, err := testbed.Open(ctx, o.sluice, slices.Compact(versions)...)
	return &bench{node, o}, err
}

// measure runs one row at a time, so that no other job takes CPU, and in several passes, so that drift hits all rows.
func (b *bench) measure(ctx context.Context, rows []row) (results, error) {
	measured := results{}
	var failures []error
	for _, rounds := range shares(b.rounds, b.passes) {
		for _, r := range rows {
			err := b.visit(ctx, r, rounds, measured)
			if ctx.Err() != nil {
				return measured, errors.Join(append(failures, errors.New("interrupted"))...)
			}
			if err != nil {
				progress(r, "failed: "+err.Error())
				failures = append(failures, fmt.Errorf("row %s: %w", r.name, err))
			}
		}
	}
	return measured, errors.Join(failures...)
}

// visit deploys a row's job, upgrades it so many times, and removes it.
func (b *bench) visit(ctx context.Context, r row, rounds int, measured results) (err error) {
	s, err := b.newSite(ctx, r)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.vacate(context.WithoutCancel(ctx))) }()

	var u upgrader = &operated{site: s}
	if r.way == bareNative {
		u = &bareApplication{bare{site: s}}
	} else if r.way.isBare() {
		u = &bare{site: s}
	}
	progress(r, "deploying in "+s.Namespace)
	if r.onS3 {
		if err := s.makeBucket(ctx); err != nil {
			return err
		}
	}
	if r.sql {
		if err := s.provideTables(ctx); err != nil {
			return err
		}
	}
	if err := u.deploy(ctx); err != nil {
		return err
	}
	for version := 1; version <= rounds; version++ {
		taken, err := s.round(ctx, u, version)
		if err != nil {
			return err
		}
		if taken.memory, err = s.operatorMemory(); err != nil {
			return err
		}
		progress(r, taken.String())
		measured[r.name] = append(measured[r.name], taken)
	}
	return nil
}

func progress(r row, text string) {
	fmt.Fprintf(os.Stderr, "%s %-17s%s\n", time.Now().Format(time.TimeOnly), r.name, text)
}
