package flink

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
)

// Config describes a JobManager.
type Config struct {
	// Name tells the JobManager's jobs from others' in the record.
	Name string
	// Settings are Flink's, by current or deprecated name. Those that the
	// simulation does not model are ignored.
	Settings map[string]string
	// Jars maps the jars that can be run to their entry classes. Nil means
	// ledger.jar, with LedgerJob.
	Jars map[string]string
	// Application, if set, makes this an application cluster, which runs that one
	// program and serves no /jars.
	Application *Application
}

// Faults are what is wrong with a JobManager. A delay applies to what begins
// while it is set.
type Faults struct {
	// Leaderless answers every call with a 503, as during a leader election.
	Leaderless bool
	// SavepointsFail and CheckpointsFail leave the job running.
	SavepointsFail, CheckpointsFail bool
	// StopsHang has a stop write its savepoint, and then wait for ever for the tasks to finish.
	StopsHang bool
	// StopsFailJob has a stop whose savepoint cannot be written fail the job's tasks, as on a full disk.
	StopsFailJob bool
	// Unlisted leaves the jobs that have not ended out of the overview, as when their JobMasters are slow to answer.
	Unlisted bool
	// These add to the time that a savepoint takes, and that a job spends
	// INITIALIZING and CANCELLING.
	SavepointDelay, InitializationDelay, CancelDelay time.Duration
}

// JobManager is one life of a JobManager process. It serves
// the REST API as an [net/http.Handler] and as an [net/http.RoundTripper].
type JobManager struct {
	world    *World
	config   Config
	settings clusterSettings
	ha       *haCluster // nil without HA

	dead, exited bool
	faults       Faults
	// held goes on with an Application that has reached its Hold.
	held         func()
	taskManagers []*taskManager
	jobs         []*job
	// results holds the ids of ended jobs, which cannot be used again.
	results  map[string]bool
	triggers map[triggerKey]*trigger
	cache    map[cacheKey]cacheEntry
	uploads  []flinkclient.Jar
	metrics  metrics
}

// StartJobManager starts a JobManager with no TaskManagers. With HA it recovers
// the jobs of its cluster id, as soon as no other JobManager leads under that
// id, and answers for that leader until then. It fails on a setting that it
// cannot parse, and on an Application that it cannot load.
func (w *World) StartJobManager(config Config) (*JobManager, error) {
	settings, clusterErr := readClusterSettings(config.Settings)
	_, jobErr := readJobSettings(config.Settings)
	config.Settings, config.Jars = maps.Clone(config.Settings), maps.Clone(config.Jars)
	if config.Jars == nil {
		config.Jars = map[string]string{"ledger.jar": ledgerClass}
	}
	var applicationErr error
	if config.Application != nil {
		config.Application, applicationErr = config.Application.load(config.Jars)
	}
	if err := cmp.Or(clusterErr, jobErr, applicationErr); err != nil {
		return nil, fmt.Errorf("starting JobManager %s: %w", config.Name, err)
	}
	jm := &JobManager{
		world: w, config: config, settings: settings,
		results: map[string]bool{}, triggers: map[triggerKey]*trigger{}, cache: map[cacheKey]cacheEntry{},
	}

	w.lock()
	defer w.unlock()
	if settings.haID != "" {
		jm.joinElection()
	} else {
		jm.runApplication()
	}
	return jm, nil
}

// SetFaults replaces the JobManager's faults.
func (jm *JobManager) SetFaults(faults Faults) {
	jm.world.lock()
	defer jm.world.unlock()
	jm.faults = faults
}

// FailJob throws an exception in the job's tasks, if they are running. What
// follows is up to its restart strategy.
func (jm *JobManager) FailJob(jobID, message string) {
	jm.world.lock()
	defer jm.world.unlock()
	if j := jm.job(jobID); j != nil && !jm.dead && j.tasks == tasksRunning {
		j.fail(exceptionf("java.lang.RuntimeException: %s", message))
	}
}

// Kill ends the JobManager for good, with no time to clean up. Its jobs' tasks
// process records for another heartbeat.timeout, unless their TaskManagers are
// removed or a successor takes over.
func (jm *JobManager) Kill() {
	jm.world.lock()
	defer jm.world.unlock()
	if !jm.dead {
		jm.die()
	}
}

func (jm *JobManager) die() {
	jm.dead = true
	jm.world.storage.dropLocal(jm)
	for _, j := range jm.jobs {
		if !j.state.Terminal() {
			j.orphan()
		}
	}
	if jm.ha != nil {
		jm.leaveElection()
	}
}

func (jm *JobManager) job(id string) *job {
	if i := slices.IndexFunc(jm.jobs, func(j *job) bool { return j.id == id }); i >= 0 {
		return jm.jobs[i]
	}
	return nil
}

// accept adds a job, or returns nil if its id is taken.
func (jm *JobManager) accept(id string, p program) *job {
	if previous := jm.job(id); jm.results[id] || previous != nil && !previous.state.Terminal() {
		return nil
	}
	j := jm.list(id, p)
	j.enter(flinkclient.JobInitializing, noTasks)
	j.after(jm.faults.InitializationDelay, j.initialise)
	return j
}

// list puts a job in the overview and the record, in place of any with its id.
func (jm *JobManager) list(id string, p program) *job {
	jm.forget(jm.job(id))
	j := &job{program: p, world: jm.world, jm: jm, id: id, run: Run{
		JobManager: jm.config.Name, JobID: id, Args: p.args, Parallelism: p.parallelism, Submitted: jm.world.now,
		Given: p.savepointPath, Batch: p.batch, CheckpointInterval: p.checkpointInterval,
	}}
	jm.jobs = append(jm.jobs, j)
	if !p.warmUp {
		jm.world.jobs = append(jm.world.jobs, j)
	}
	return j
}

func (jm *JobManager) jobEnded(j *job) {
	// With HA the results are files, which by default are deleted at once.
	if jm.ha == nil || jm.settings.keepJobResults {
		jm.results[j.id] = true
	}
	if dir := jm.settings.archiveDir; dir != "" {
		jm.world.storage.archives[cleanPath(dir)+"/"+j.id] = j.state
	}
	jm.planToForget(j)
}

func (jm *JobManager) planToForget(j *job) {
	jm.world.after(jm.settings.keepEndedJobsFor, func() { jm.forget(j) })
}

func (jm *JobManager) forget(j *job) {
	jm.jobs = slices.DeleteFunc(jm.jobs, func(other *job) bool { return other == j })
}
