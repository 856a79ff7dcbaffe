package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/sluice-operator/sluice/internal/idle"
)

// quietCores is the load up to which the machine counts as quiet. The node and one job take a good part of it.
const quietCores = 0.4

// ticksPerSecond is the unit of /proc/stat.
const ticksPerSecond = 100

// awaitQuiet waits for a second in which the machine is quiet, or for the timeout. It returns the last second's load, in cores.
func awaitQuiet(ctx context.Context, timeout time.Duration) (float64, error) {
	for deadline := time.Now().Add(timeout); ; {
		cores, err := load(ctx)
		if err != nil || cores <= quietCores || time.Now().After(deadline) {
			return cores, err
		}
	}
}

func load(ctx context.Context) (cores float64, err error) {
	var ticks [2]int64
	for i := range ticks {
		if err := idle.Sleep(ctx, time.Duration(i)*time.Second); err != nil {
			return 0, err
		}
		stat, err := os.ReadFile("/proc/stat")
		if err != nil {
			return 0, err
		}
		if ticks[i], err = busyTicks(string(stat)); err != nil {
			return 0, err
		}
	}
	return float64(ticks[1]-ticks[0]) / ticksPerSecond, nil
}

// busyTicks counts waiting for the disk, and time that a hypervisor took, as work.
func busyTicks(stat string) (int64, error) {
	var user, nice, system, idle, ioWait, irq, softIRQ, steal int64
	if _, err := fmt.Sscanf(stat, "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &ioWait, &irq, &softIRQ, &steal); err != nil {
		return 0, fmt.Errorf("reading /proc/stat: %w", err)
	}
	return user + nice + system + ioWait + irq + softIRQ + steal, nil
}
