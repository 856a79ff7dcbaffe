package dialects

import (
	"strings"

	"github.com/sluice-operator/sluice/internal/flinkconf"
)

const claim, noClaim = "CLAIM", "NO_CLAIM"

// The reasons for which a job cannot claim the state that it starts from.
const (
	// StandaloneCannotClaim is so because that entrypoint overwrites the setting, and has no flag for it.
	StandaloneCannotClaim = "Flink's standalone application mode always restores with NO_CLAIM; set " + RolloutKey + " to overlap"
	BlueGreenCannotClaim  = "a job that starts beside its predecessor must not claim that job's state"
)

// ClaimMode returns the mode in which a job restores, or "" for Flink's default.
func ClaimMode(s flinkconf.Settings) string {
	if mode := flinkconf.ClaimMode.In(s); mode != "" || !s.Changelog() {
		return mode
	}
	return claim
}

// CheckClaimMode refuses the settings, which stand at the given field, with which Flink deletes a job's only state or cannot restore any.
// The obstacle says why the job cannot claim its state, and is empty if it can.
func CheckClaimMode(f *Findings, field string, s flinkconf.Settings, obstacle string) {
	mode, retention := strings.ToUpper(ClaimMode(s)), s.First(retentionKey)
	if mode == noClaim && obstacle == "" {
		obstacle = flinkconf.ClaimMode.Key + " is " + noClaim
	}
	switch {
	case s.Changelog() && obstacle != "":
		f.Refuse(field+Step(flinkconf.ChangelogKey), "fails every checkpoint after a restore, unless the job claims its state, and %s", obstacle)
	case mode == claim && retention != "" && !strings.EqualFold(retention, retainOnCancellation):
		f.Refuse(field+Step(retentionKey), "must be %s under the claim mode CLAIM, or cancelling a job deletes the savepoint that it started from", retainOnCancellation)
	}
}

// NeverClaim is for a job that starts beside the one whose state it is given.
func NeverClaim(s flinkconf.Settings) {
	if flinkconf.ClaimMode.In(s) != "" {
		setClaimMode(s, noClaim)
	}
}

func setClaimMode(s flinkconf.Settings, mode string) {
	s[flinkconf.ClaimMode.Key], s[flinkconf.ClaimMode.OldKey] = mode, mode
}

// MayUpgradeNatively reports whether Sluice may choose the native format for the savepoint of an upgrade.
// The manifest has to say that the timers are in RocksDB, since a next version that keeps them on the heap would silently start without them.
// A job that claims such a savepoint keeps using its files, and users expect that old savepoints can be deleted.
func MayUpgradeNatively(s flinkconf.Settings, v flinkconf.Version) bool {
	mode := strings.ToUpper(ClaimMode(s))
	return strings.EqualFold(s.First(flinkconf.TimerServiceKey), "rocksdb") && !v.Before(flinkconf.Flink1_15) && (mode == "" || mode == noClaim)
}

// CheckNativeFormat is for a manifest that asks for native savepoints. Its settings stand at the given field.
func CheckNativeFormat(f *Findings, field string, s flinkconf.Settings) {
	if s.HeapTimers() {
		f.Warn(field+Step(flinkconf.TimerServiceKey), "is HEAP, and Flink leaves such timers out of a native savepoint; use the canonical format, or ROCKSDB")
	}
}

// Claims reports whether a job claims the state that it restores.
func Claims(s flinkconf.Settings) bool { return strings.EqualFold(ClaimMode(s), claim) }
