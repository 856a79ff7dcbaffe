// Package contract holds real Flink, run as processes on loopback, to the same
// cases as the simulation. It needs neither root nor Kubernetes:
//
//	go test -tags e2e ./e2e/contract
//	go test -tags e2e ./e2e/contract -run 'TestContract/2.1.0/a_stop'
package contract
