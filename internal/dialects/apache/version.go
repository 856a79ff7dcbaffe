package apache

import (
	"fmt"

	"github.com/sluice-operator/sluice/internal/dialects"
)

// releaseOf returns the release that a flinkVersion such as v1_20 names, if Sluice can run it.
func releaseOf(version string) dialects.Release {
	var major, minor int
	if _, err := fmt.Sscanf(version, "v%1d_%2d", &major, &minor); err != nil || version != fmt.Sprintf("v%d_%d", major, minor) || minor < 0 {
		return 0
	}
	if r := dialects.Release(100*major + minor); r >= dialects.Flink1_15 && r <= dialects.Flink1_20 || r >= dialects.Flink2_0 && r <= dialects.Flink2_4 {
		return r
	}
	return 0
}

func readRelease(f *dialects.Findings, field, version string) dialects.Release {
	f.Require(field, version)
	r := releaseOf(version)
	if r == 0 {
		f.Refuse(field, "is %.20q, and must be one of v1_15 to v1_20 or v2_0 to v2_4", version)
	}
	return r
}

var imageRef = dialects.Renamed{Key: "kubernetes.container.image.ref", OldKey: "kubernetes.container.image", Since: dialects.Flink1_17}
