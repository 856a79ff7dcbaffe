//go:build e2e

package e2e

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/lab"
	"github.com/sluice-operator/sluice/internal/model"
)

func TestStateS27OfAMainThatStartsTwoJobs(t *testing.T) {
	t.Parallel()
	const stall = string(model.StallJobNotRunning)
	t.Run("in application mode", func(t *testing.T) {
		t.Parallel()
		// There execute() waits for its job, so the second starts when the first has finished.
		d := newDeployment(t, apache.Native, lab.Flink1, ledgerJob(appName, "--records", "100", "--second-job", "other"))
		d.operate(false)
		d.apply(unchanged)
		d.expectOutput(d.awaitStall(stall), "dropped all but the first")
	})
	t.Run("from a submitter", func(t *testing.T) {
		t.Parallel()
		c := newFlinkCluster(t, fc.Detached, lab.Flink1, "--second-job", "other")
		c.apply(unchanged)
		c.expectOutput(c.awaitStall(stall), "dropped all but the first")
	})
}
