// Sluice runs Apache Flink jobs on Kubernetes.
package main

import (
	"os"

	"github.com/sluice-operator/sluice/internal/cli"
)

func main() { os.Exit(cli.Main()) }
