package main

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/prometheus/procfs"

	"github.com/sluice-operator/sluice/internal/testing/lab/servers"
)

// shortStability is the only default that is changed. The stability window begins after the gap.
const shortStability = "--stability-window=1s"

// startOperator starts the row's operator, confined to the site's namespace.
func (s *site) startOperator(ctx context.Context) error {
	switch s.row.way {
	case sluiceRun:
		return s.StartSluice(ctx, shortStability)
	case sluiceServerless:
		return s.startServerless(ctx)
	case spotifyDefaults:
		return s.startSpotify(ctx)
	case apacheDefaults:
		return s.StartApache(ctx, s.apache)
	default:
		return s.startLyft(ctx)
	}
}

// startServerless has the relay call two functions that are already running, with no platform between them.
func (s *site) startServerless(ctx context.Context) error {
	ports, err := servers.FreePorts(4)
	if err != nil {
		return err
	}
	nats, redis, settled, rollout := ports[0], ports[1], servers.Address(ports[2]), servers.Address(ports[3])
	for name, args := range map[string][]string{
		"nats-server":  {"--addr", "127.0.0.1", "--port", strconv.Itoa(nats), "--jetstream", "--store_dir", s.Path("nats")},
		"redis-server": {"--bind", "127.0.0.1", "--port", strconv.Itoa(redis), "--save", "", "--dir", s.Folder},
	} {
		program, err := s.Lab.Program(ctx, name)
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
		s.spawn(ctx, "settled", env, s.sluice, s.SluiceArgs("function", shortStability, "--phase=settled", "--listen", settled)...),
		s.spawn(ctx, "rollout", env, s.sluice, s.SluiceArgs("function", shortStability, "--phase=rollout", "--listen", rollout)...),
		s.spawn(ctx, "relay", env, s.sluice,
			s.SluiceArgs("relay", shortStability, "--function", "http://"+rollout, "--function", "settled=http://"+settled, "--metrics-listen=")...))
}

// spawn is for a process whose memory is not measured.
func (s *site) spawn(ctx context.Context, name string, env []string, program string, args ...string) error {
	_, err := s.Spawn(ctx, name, env, program, args...)
	return err
}

// operatorMemory is NaN unless the operator is a single process.
func (s *site) operatorMemory() (megabytes float64, err error) {
	if s.Operator == nil {
		return math.NaN(), nil
	}
	process, err := procfs.NewProc(s.Operator.PID())
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmHWM) / 1e6, err
}
