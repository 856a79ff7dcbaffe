package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

const notRun = "-"

func seconds(d time.Duration) string {
	if d == 0 {
		return notRun
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// figure returns the cell for one number of one stage. That is given the number of applications.
func figure(stage func(result) usage, format string, value func(u usage, size float64) float64) func(result) string {
	return func(r result) string {
		if stage(r).took == 0 {
			return notRun
		}
		return fmt.Sprintf(format, value(stage(r), float64(r.size)))
	}
}

func created(r result) usage    { return r.created }
func upgraded(r result) usage   { return r.upgraded }
func resting(r result) usage    { return r.rest }
func autoscaled(r result) usage { return r.autoscaled }

func operatorEach(u usage, size float64) float64     { return float64(u.operator.Milliseconds()) / size }
func apiServerEach(u usage, size float64) float64    { return float64(u.apiServer.Milliseconds()) / size }
func writesEach(u usage, size float64) float64       { return float64(u.writes) / size }
func megabytes(u usage, _ float64) float64           { return float64(u.memory) / 1e6 }
func operatorCores(u usage, _ float64) float64       { return u.operator.Seconds() / u.took.Seconds() }
func writesEachMinute(u usage, size float64) float64 { return writesEach(u, size) / u.took.Minutes() }

var lines = []struct {
	title string
	cell  func(result) string
}{
	{"", func(r result) string { return fmt.Sprintf("%s, %d", r.operator, r.size) }},
	{"all created at once, until all are ready", func(r result) string { return seconds(r.created.took) }},
	{"  the operator's CPU for each", figure(created, "%.0f ms", operatorEach)},
	{"  the API server's CPU for each", figure(created, "%.0f ms", apiServerEach)},
	{"  API writes for each", figure(created, "%.1f", writesEach)},
	{"all upgraded at once, until all are ready", func(r result) string { return seconds(r.upgraded.took) }},
	{"  the operator's CPU for each", figure(upgraded, "%.0f ms", operatorEach)},
	{"  the API server's CPU for each", figure(upgraded, "%.0f ms", apiServerEach)},
	{"  API writes for each", figure(upgraded, "%.1f", writesEach)},
	{"  resident memory at the end", figure(upgraded, "%.0f MB", megabytes)},
	{"at rest: the operator's cores", figure(resting, "%.3f", operatorCores)},
	{"at rest: the API server's cores", figure(resting, "%.3f", func(u usage, _ float64) float64 { return u.apiServer.Seconds() / u.took.Seconds() })},
	{"at rest: resident memory", figure(resting, "%.0f MB", megabytes)},
	{"at rest: API writes for each, a minute", figure(resting, "%.2f", writesEachMinute)},
	{"at rest: messages added to the streams", figure(resting, "%.0f", func(u usage, _ float64) float64 { return float64(u.appended) })},
	{"autoscaled, at rest: the operator's cores", figure(autoscaled, "%.3f", operatorCores)},
	{"  resident memory", figure(autoscaled, "%.0f MB", megabytes)},
	{"  API writes for each, a minute", figure(autoscaled, "%.2f", writesEachMinute)},
	{"one upgrade, from edit to submission", func(r result) string { return seconds(r.quiet) }},
	{"  while up to 200 other JobManagers hang", func(r result) string { return seconds(r.amidHanging) }},
	{"jobs restarted by a restart of the operator", func(r result) string {
		if r.restarted == nil {
			return notRun
		}
		return fmt.Sprint(*r.restarted)
	}},
}

func report(out io.Writer, all []result) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, line := range lines {
		fmt.Fprint(table, line.title)
		for _, r := range all {
			fmt.Fprint(table, "\t", line.cell(r))
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table)
	for _, ratio := range ratios(all) {
		fmt.Fprintln(table, ratio)
	}
	return table.Flush()
}

// ratios compares Sluice with its peer, and with itself at the first size. One that lacks a figure is left out.
func ratios(all []result) (found []string) {
	add := func(what string, a, b time.Duration, target string) {
		if a > 0 && b > 0 {
			found = append(found, fmt.Sprintf("%s\t%.2f ×\ttarget: %s", what, float64(a)/float64(b), target))
		}
	}
	for _, r := range all {
		if j := slices.IndexFunc(all, func(peer result) bool { return peer.operator == apache && peer.size == r.size }); j >= 0 && r.operator == sluiceNative {
			add(fmt.Sprintf("created sooner than Apache's, %d", r.size), all[j].created.took, r.created.took, "at least 1")
			add(fmt.Sprintf("upgraded sooner than Apache's, %d", r.size), all[j].upgraded.took, r.upgraded.took, "at least 1")
		}
	}
	own := slices.DeleteFunc(slices.Clone(all), func(r result) bool { return r.operator != sluice })
	for i, r := range own {
		if j := slices.IndexFunc(all, func(peer result) bool { return peer.operator == lyft && peer.size == r.size }); j >= 0 {
			add(fmt.Sprintf("created sooner than Lyft's, %d", r.size), all[j].created.took, r.created.took, "at least 5")
			add(fmt.Sprintf("upgraded sooner than Lyft's, %d", r.size), all[j].upgraded.took, r.upgraded.took, "at least 5")
		}
		if first := own[0]; i > 0 {
			cost := func(r result) time.Duration { return r.upgraded.operator / time.Duration(r.size) }
			add(fmt.Sprintf("CPU for each upgrade, %d against %d", r.size, first.size), cost(r), cost(first), "at most 1.5")
		}
		add(fmt.Sprintf("one upgrade while others hang, %d", r.size), r.amidHanging, r.quiet, "at most 1.5")
	}
	return found
}
