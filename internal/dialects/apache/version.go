package apache

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/dialects"
)

// release is a version of Flink, as a hundred times its major number plus its minor one. Zero is unknown.
type release int

// The releases that changed something that matters here.
const (
	flink1_15 release = 115
	flink1_17 release = 117
	flink1_18 release = 118
	flink1_19 release = 119
	flink1_20 release = 120
	flink2_0  release = 200
	flink2_4  release = 204
)

// releaseOf returns the release that a flinkVersion such as v1_20 names, if Sluice can run it.
func releaseOf(version string) release {
	var major, minor int
	if _, err := fmt.Sscanf(version, "v%1d_%2d", &major, &minor); err != nil || version != fmt.Sprintf("v%d_%d", major, minor) || minor < 0 {
		return 0
	}
	if r := release(100*major + minor); r >= flink1_15 && r <= flink1_20 || r >= flink2_0 && r <= flink2_4 {
		return r
	}
	return 0
}

func readRelease(f *dialects.Findings, field, version string) release {
	f.Require(field, version)
	r := releaseOf(version)
	if r == 0 {
		f.Refuse(field, "is %.20q, and must be one of v1_15 to v1_20 or v2_0 to v2_4", version)
	}
	return r
}

// before is false for a release that is unknown, which has a problem of its own.
func (r release) before(other release) bool { return r != 0 && r < other }

func (r release) String() string { return fmt.Sprintf("%d.%d", r/100, r%100) }

// renamed is a setting that has a new key since some release. Later ones still read the old key.
type renamed struct {
	key, oldKey string
	since       release
}

var (
	haType           = renamed{"high-availability.type", "high-availability", flink1_17}
	imageRef         = renamed{"kubernetes.container.image.ref", "kubernetes.container.image", flink1_17}
	checkpointFolder = renamed{"execution.checkpointing.dir", "state.checkpoints.dir", flink1_20}
	savepointFolder  = renamed{"execution.checkpointing.savepoint-dir", "state.savepoints.dir", flink1_20}
	restorePath      = renamed{"execution.state-recovery.path", "execution.savepoint.path", flink1_20}
	ignoreUnclaimed  = renamed{"execution.state-recovery.ignore-unclaimed-state", "execution.savepoint.ignore-unclaimed-state", flink1_20}
)

func (k renamed) in(s dialects.Settings) string { return s.First(k.key, k.oldKey) }

func (k renamed) keyFor(r release) string {
	if r.before(k.since) {
		return k.oldKey
	}
	return k.key
}

// backport repeats under their old keys the settings that Sluice relies on, and that an older Flink would overlook.
func backport(s dialects.Settings, r release) {
	for _, setting := range []renamed{haType, checkpointFolder, savepointFolder} {
		if value := setting.in(s); value != "" && r.before(setting.since) {
			s[setting.oldKey] = value
		}
	}
}
