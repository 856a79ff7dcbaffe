package kafkajob

import _ "embed" // for the scripts

// The same job as scripts, with a sink to Kafka only. They take BROKERS, INPUT and OUTPUT from the environment.
// Each has "v1" where the Java job writes its id.
var (
	//go:embed counts.sql
	SQL string
	//go:embed counts.py
	Python string
)
