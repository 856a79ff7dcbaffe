// Package ledger holds a stateful Flink job whose output shows what an operator did to it,
// and the reader of that output. The job's flags are listed in LedgerJob.java.
package ledger

import _ "embed" // for Source

const (
	// Class is the job's entry class.
	Class = "LedgerJob"
	// Jar is the file name of the compiled job.
	Jar = "ledger.jar"
)

// Source is the job's Java source.
//
//go:embed LedgerJob.java
var Source string

// TablesClass is a connector with a function, by which a SQL job writes a ledger too.
const TablesClass = "LedgerTables"

// TablesSource is their Java source.
//
//go:embed LedgerTables.java
var TablesSource string
