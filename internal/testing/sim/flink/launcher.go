package flink

import "github.com/sluice-operator/sluice/internal/model"

// Hold is what Sluice's launcher was told.
type Hold struct {
	BeforeMain bool
	// Slots is the parallelism of the warm-up job.
	Slots int
}

// warmUp runs a short job that is listed, but is no part of the record.
func (jm *JobManager) warmUp(slots int) {
	jm.accept(jm.world.randomHex(32), program{jobSettings: jobSettings{parallelism: slots, restarts: fixedDelay(0, 0)}, records: 1, warmUp: true})
}

// Release lets a job that is held back start from the path. It does nothing on any other JobManager.
func (jm *JobManager) Release(path string, allowNonRestoredState bool) {
	jm.world.lock()
	defer jm.world.unlock()
	a := jm.config.Application
	if jm.dead || a == nil || a.Hold == nil {
		return
	}
	a.Hold, a.SavepointPath, a.AllowNonRestoredState = nil, path, allowNonRestoredState
	for _, j := range jm.jobs {
		j.cancel()
	}
	if jm.held != nil {
		jm.held()
	}
}

func (p *program) name() string {
	if p.warmUp {
		return model.WarmUpJob
	}
	return jobName
}
