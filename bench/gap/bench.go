package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// bench is the node, and what all rows share.
type bench struct {
	options
	lab       *lab.Lab
	node      *lab.Node
	client    kubernetes.Interface
	resources dynamic.Interface
	// toPods reaches the addresses of pods.
	toPods *http.Client
}

func open(ctx context.Context, o options, rows []row) (b *bench, err error) {
	b = &bench{options: o}
	if b.lab, err = lab.Open(); err != nil {
		return nil, err
	}
	var versions []string
	for _, r := range rows {
		versions = append(versions, r.flink)
	}
	slices.Sort(versions)
	if b.node, err = b.lab.Up(ctx, slices.Compact(versions)...); err != nil {
		return nil, err
	}
	if err := b.connect(ctx); err != nil {
		return nil, errors.Join(err, b.close(context.WithoutCancel(ctx)))
	}
	return b, nil
}

func (b *bench) connect(ctx context.Context) error {
	config, err := clientcmd.BuildConfigFromFlags("", b.node.Kubeconfig())
	if err != nil {
		return err
	}
	config.QPS = -1
	b.client, b.resources = kubernetes.NewForConfigOrDie(config), dynamic.NewForConfigOrDie(config)
	b.toPods = &http.Client{Transport: &http.Transport{DialContext: b.node.Dial}}
	return b.install(ctx)
}

func (b *bench) install(ctx context.Context) error {
	if output, err := exec.CommandContext(ctx, b.sluice, "install", "--take-over", "--kubeconfig", b.node.Kubeconfig()).CombinedOutput(); err != nil {
		return fmt.Errorf("sluice install: %w\n%s", err, output)
	}
	return nil
}

// close leaves the node as it was found.
func (b *bench) close(ctx context.Context) error {
	if b.node.Started() {
		return b.lab.Down(ctx)
	}
	return nil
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
	progress(r, "deploying in "+s.namespace)
	if r.onS3 {
		if err := s.makeBucket(ctx); err != nil {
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
