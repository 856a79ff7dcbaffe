package flink

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// RecordInterval is the time that a job takes over each record.
const RecordInterval = 20 * time.Millisecond

const ledgerClass = "LedgerJob"

// program is what main() made of its arguments. Every jar holds the same one,
// the ledger job, which counts records and takes these flags:
//
//	--records N      end once the count is N
//	--batch true     run in batch mode
//	--fail-if FILE   fail while FILE exists; see Storage.Touch
//	--uid NAME       name the stateful operator, so that others' state does not fit
//	--main-millis N  spend that long in main()
//	--heap true      choose the heap state backend in main()
//
// These are the simulation's alone:
//
//	--added true         have a second stateful operator
//	--brittle true       fail once there is a checkpoint with that operator's state
//	--restore-from PATH  set the restore path in main(), whatever was asked for
type program struct {
	jobSettings
	args     []string
	records  int64
	failIf   string
	operator string
	mainTime time.Duration
	ownPath  string

	added, brittle bool
	warmUp         bool

	savepointPath         string
	allowNonRestoredState bool
	// rescaleTo is the parallelism last asked for while the job ran, or 0. HA data keeps it too.
	rescaleTo int
}

// An exception is the text of a Java stack trace. Empty means success.
type exception string

func (e exception) causedBy(cause exception) exception {
	return e + "\n\tat org.apache.flink.Simulated.call(Simulated.java:1)\nCaused by: " + cause
}

func exceptionf(format string, args ...any) exception { return exception(fmt.Sprintf(format, args...)) }

func (p *program) parseArgs() exception {
	var mainMillis int64
	p.records, p.operator = math.MaxInt64, "count"
	for i := 0; i+1 < len(p.args); i += 2 {
		var err error
		switch flag, value := p.args[i], p.args[i+1]; flag {
		case "--records":
			p.records, err = strconv.ParseInt(value, 10, 64)
		case "--main-millis":
			mainMillis, err = strconv.ParseInt(value, 10, 32)
		case "--batch":
			if strings.EqualFold(value, "true") {
				p.batch, p.checkpointInterval = true, 0
			}
		case "--fail-if":
			p.failIf = cleanPath(value)
		case "--uid":
			p.operator = value
		case "--added":
			p.added = value == "true"
		case "--brittle":
			p.brittle = value == "true"
		case "--heap":
			p.rocksDB = p.rocksDB && value != "true"
		case "--restore-from":
			p.ownPath = value
		}
		if err != nil {
			return exceptionf("java.lang.NumberFormatException: For input string: %q", p.args[i+1])
		}
	}
	p.mainTime = time.Duration(max(0, mainMillis)) * time.Millisecond
	return ""
}

// misfit says why the program cannot start from the snapshot, if it cannot.
func (p *program) misfit(from Snapshot) exception {
	switch {
	case from.Operator != p.operator && p.allowNonRestoredState:
		return ""
	case from.Operator != p.operator, from.Added && !p.added && !p.allowNonRestoredState:
		return exceptionf("java.lang.IllegalStateException: Failed to rollback to checkpoint/savepoint %s. "+
			"Cannot map checkpoint/savepoint state for operator %s to the new program, "+
			"because the operator is not available in the new program.", from.Path, from.Operator)
	case p.parallelism > from.MaxParallelism:
		return exceptionf("java.lang.IllegalStateException: The state for task %s can not be restored. "+
			"The maximum parallelism (%d) of the restored state is lower than the configured parallelism (%d).",
			p.operator, from.MaxParallelism, p.parallelism)
	default:
		return ""
	}
}

// initialMaxParallelism is the limit that a fresh state carries from then on.
func (p *program) initialMaxParallelism() int {
	if p.maxParallelism > 0 {
		return p.maxParallelism
	}
	nextPowerOfTwo := 1 << bits.Len(uint(p.parallelism+p.parallelism/2-1))
	return min(max(nextPowerOfTwo, 128), 32768)
}
