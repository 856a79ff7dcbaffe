// Package e2e runs the sluice binary on a real node with real Flink, and judges it by the ledger job's own output.
//
// Its tests have the build tag e2e, and need root: run them with `make test-e2e`.
package e2e
