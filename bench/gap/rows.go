package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// way is who makes the upgrades.
type way int

const (
	bareWarm way = iota
	bareCold
	bareNative
	sluiceRun
	sluiceServerless
	lyftTuned
	lyftDefaults
	spotifyDefaults
	apacheDefaults
)

func (w way) isBare() bool   { return w == bareWarm || w == bareCold || w == bareNative }
func (w way) isLyft() bool   { return w == lyftTuned || w == lyftDefaults }
func (w way) isSluice() bool { return w == sluiceRun || w == sluiceServerless }

// The kinds, which are also the names of their templates.
const (
	application = "FlinkApplication"
	deployment  = "FlinkDeployment"
	cluster     = "FlinkCluster"
)

// row is one job, and one way to upgrade it.
type row struct {
	name        string
	way         way
	kind, flink string
	// restore turns on the restore preflight, and the overlap where the kind needs it.
	restore bool
	// overlap turns on only the overlap.
	overlap bool
	// sql has a script do the job's work.
	sql    bool
	change change
	// ballastMiB of state are kept in RocksDB or in ForSt, if there are any.
	ballastMiB int
	forSt      bool
	// onS3 puts checkpoints and savepoints in a bucket.
	onS3     bool
	handOver handOver
}

// change is what happens to the job in each round.
type change int

const (
	upgrade change = iota
	// misfitState and missingClass are upgrades that have to be refused.
	misfitState
	missingClass
	lostJobManager
)

func (c change) isRefused() bool { return c == misfitState || c == missingClass }

// handOver is the state from which the next job starts.
type handOver int

const (
	// bySavepoint leaves the format to the operator, and is canonical with bare calls.
	bySavepoint handOver = iota
	byNativeSavepoint
	byCheckpoint
)

// allRows begins with those that have targets.
func allRows() []row {
	const large = 1024
	return []row{
		{name: "floor", way: bareWarm, kind: application, flink: lab.Flink1},
		{name: "application", way: sluiceRun, kind: application, flink: lab.Flink1, restore: true},
		{name: "deployment", way: sluiceRun, kind: deployment, flink: lab.Flink1, overlap: true},
		{name: "sql", way: sluiceRun, kind: deployment, flink: lab.Flink1, overlap: true, sql: true},
		{name: "cluster", way: sluiceRun, kind: cluster, flink: lab.Flink1, restore: true},
		{name: "cold", way: bareCold, kind: application, flink: lab.Flink1},
		{name: "defaults", way: sluiceRun, kind: application, flink: lab.Flink1},
		{name: "lyft-1s", way: lyftTuned, kind: application, flink: lab.Flink1},
		{name: "native", way: sluiceRun, kind: deployment, flink: lab.Flink1},
		{name: "apache", way: apacheDefaults, kind: deployment, flink: lab.Flink1},
		{name: "refused", way: sluiceRun, kind: application, flink: lab.Flink1, restore: true, change: misfitState},
		{name: "cold-native", way: bareNative, kind: deployment, flink: lab.Flink1},
		{name: "native-refused", way: sluiceRun, kind: deployment, flink: lab.Flink1, change: missingClass},
		{name: "native-lost", way: sluiceRun, kind: deployment, flink: lab.Flink1, change: lostJobManager},
		{name: "floor-1gib", way: bareWarm, kind: application, flink: lab.Flink1, ballastMiB: large, handOver: byNativeSavepoint},
		{name: "deployment-1gib", way: sluiceRun, kind: deployment, flink: lab.Flink1, overlap: true, ballastMiB: large},
		{name: "apache-1gib", way: apacheDefaults, kind: deployment, flink: lab.Flink1, ballastMiB: large},
		{name: "floor-s3", way: bareWarm, kind: application, flink: lab.Flink1, ballastMiB: large, onS3: true, handOver: byNativeSavepoint},
		{name: "deployment-s3", way: sluiceRun, kind: deployment, flink: lab.Flink1, overlap: true, ballastMiB: large, onS3: true},
		{name: "apache-s3", way: apacheDefaults, kind: deployment, flink: lab.Flink1, ballastMiB: large, onS3: true},
		{name: "floor-last-state", way: bareWarm, kind: application, flink: lab.Flink1, ballastMiB: large, handOver: byCheckpoint},
		{name: "last-state-1gib", way: sluiceRun, kind: deployment, flink: lab.Flink1, overlap: true, ballastMiB: large, handOver: byCheckpoint},
		{name: "forst-128mib", way: sluiceRun, kind: deployment, flink: lab.Flink2, overlap: true, ballastMiB: 128, forSt: true, handOver: byCheckpoint},
		{name: "forst-4gib", way: sluiceRun, kind: deployment, flink: lab.Flink2, overlap: true, ballastMiB: 4 * large, forSt: true, handOver: byCheckpoint},
		{name: "serverless", way: sluiceServerless, kind: application, flink: lab.Flink1, restore: true},
		{name: "floor-2.1", way: bareWarm, kind: application, flink: lab.Flink2},
		{name: "application-2.1", way: sluiceRun, kind: application, flink: lab.Flink2, restore: true},
		{name: "lyft-defaults", way: lyftDefaults, kind: application, flink: lab.Flink1},
		{name: "spotify", way: spotifyDefaults, kind: cluster, flink: lab.Flink1},
	}
}

func rowNames(rows []row) []string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

// chooseRows returns those that are named, in that order, or else all that can run.
func (o options) chooseRows(names string) ([]row, error) {
	all := allRows()
	if names == "" {
		return slices.DeleteFunc(all, func(r row) bool { return o.lacks(r.way) != "" }), nil
	}
	var chosen []row
	for name := range strings.SplitSeq(names, ",") {
		index := slices.Index(rowNames(all), name)
		switch {
		case index < 0:
			return nil, fmt.Errorf("there is no row %q, only %s", name, strings.Join(rowNames(all), ", "))
		case slices.Contains(chosen, all[index]):
			return nil, fmt.Errorf("the row %s is named twice", name)
		case o.lacks(all[index].way) != "":
			return nil, fmt.Errorf("the row %s needs %s", name, o.lacks(all[index].way))
		}
		chosen = append(chosen, all[index])
	}
	return chosen, nil
}

// lacks names what a way needs, and was not given.
func (o options) lacks(w way) string {
	switch {
	case w.isLyft() && o.lyft == "":
		return "the binary of Lyft's operator"
	case w == spotifyDefaults && (o.spotify == "" || o.spotifyCRD == ""):
		return "the binary of Spotify's operator, and its CRD"
	case w == apacheDefaults && o.apache == "":
		return "a program that runs Apache's operator"
	default:
		return ""
	}
}

// shares divides rounds among passes as evenly as it can. No pass is empty.
func shares(rounds, passes int) []int {
	var each []int
	for left := min(passes, rounds); left > 0; left-- {
		share := (rounds + left - 1) / left
		each, rounds = append(each, share), rounds-share
	}
	return each
}
