package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/prometheus/procfs"

	"github.com/sluice-operator/sluice/internal/testing/lab/servers"
)

// startOperator starts the row's operator, confined to the site's namespace.
func (s *site) startOperator(ctx context.Context) error {
	switch s.row.way {
	case sluiceRun:
		return s.spawn(ctx, "sluice", nil, s.sluice, s.sluiceArgs("run", "--data-dir", s.path("sluice"), "--metrics-listen=")...)
	case sluiceServerless:
		return s.startServerless(ctx)
	case spotifyDefaults:
		return s.startSpotify(ctx)
	case apacheDefaults:
		return s.startApache(ctx)
	default:
		return s.startLyft(ctx)
	}
}

// sluiceArgs keeps all defaults but the stability window, which begins after the gap.
func (s *site) sluiceArgs(args ...string) []string {
	return slices.Concat(args, []string{
		"--kubeconfig", s.node.Kubeconfig(), "--namespace", s.namespace, "--flink-access=direct", "--stability-window=1s",
	})
}

// startServerless has the relay call two functions that are already running, with no platform between them.
func (s *site) startServerless(ctx context.Context) error {
	ports, err := servers.FreePorts(4)
	if err != nil {
		return err
	}
	nats, redis, settled, rollout := ports[0], ports[1], servers.Address(ports[2]), servers.Address(ports[3])
	for name, args := range map[string][]string{
		"nats-server":  {"--addr", "127.0.0.1", "--port", strconv.Itoa(nats), "--jetstream", "--store_dir", s.path("nats")},
		"redis-server": {"--bind", "127.0.0.1", "--port", strconv.Itoa(redis), "--save", "", "--dir", s.folder},
	} {
		program, err := s.lab.Program(ctx, name)
		if err != nil {
			return err
		}
		if err := s.spawn(ctx, name, nil, program, args...); err != nil {
			return err
		}
	}
	env := []string{
		"SLUICE_NATS=nats://" + servers.Address(nats), "SLUICE_REDIS=redis://" + servers.Address(redis), "SLUICE_RELAY_KEY=" + newID(),
	}
	return errors.Join(
		s.spawn(ctx, "settled", env, s.sluice, s.sluiceArgs("function", "--phase=settled", "--listen", settled)...),
		s.spawn(ctx, "rollout", env, s.sluice, s.sluiceArgs("function", "--phase=rollout", "--listen", rollout)...),
		s.spawn(ctx, "relay", env, s.sluice,
			s.sluiceArgs("relay", "--function", "http://"+rollout, "--function", "settled=http://"+settled, "--metrics-listen=")...))
}

// spawn runs a program in the node's network, as if in a pod, until the site is vacated.
func (s *site) spawn(ctx context.Context, name string, env []string, program string, args ...string) error {
	cmd := s.node.Command(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	process, err := servers.Start(cmd, s.path(name+".log"))
	if err != nil {
		return err
	}
	s.lastStarted = process
	s.cleanUps = append(s.cleanUps, func(context.Context) error {
		var early error
		if !process.Running() && ctx.Err() == nil {
			early = fmt.Errorf("%s ended by itself:\n%s", name, process.Output())
		}
		process.Kill()
		return errors.Join(early, s.keep(name, []byte(process.Output())))
	})
	return nil
}

// operatorMemory is NaN unless the operator is a single process.
func (s *site) operatorMemory() (megabytes float64, err error) {
	if s.row.way.isBare() || s.row.way == sluiceServerless {
		return math.NaN(), nil
	}
	process, err := procfs.NewProc(s.lastStarted.PID())
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmHWM) / 1e6, err
}
