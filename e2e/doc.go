// Package e2e runs the sluice binary on a real node with real Flink, and judges it by the ledger job's own output.
//
// Its tests have the build tag e2e, and need root: `make test-e2e` runs those named TestCore, and `make test-full` the others.
package e2e
