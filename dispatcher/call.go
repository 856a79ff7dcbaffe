package dispatcher

import (
	"context"
	"errors"
	"maps"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// startCall starts a call that runs the job's main(), unless it is under way or there is
// no room for it. The step does not wait: later steps go on watching, and ask for it again.
func (s *step) startCall(ctx context.Context, effect model.Effect) error {
	revision, err := s.revision(ctx, effect.Revision)
	if err != nil {
		return err
	}
	unlock, err := s.Locks.Lock(ctx, s.ref.String()+"/"+s.spec.Intent.UID+"/"+effect.Key())
	if errors.Is(err, store.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}

	own := *s
	own.earlier = maps.Clone(s.earlier)
	started := s.Calls.TryGo(func() error {
		if err := own.call(context.WithoutCancel(ctx), effect, revision.spec, unlock); err != nil {
			own.log().Warn("the answer to a call was not passed on", zap.Error(err))
		}
		return nil
	})
	if !started {
		unlock()
	}
	return nil
}

func (s *step) call(ctx context.Context, effect model.Effect, spec model.Spec, unlock func()) (err error) {
	defer s.recoverInto(&err)
	// Until the answer is recorded, a step would find the call still to be made.
	defer unlock()
	outcome := s.classify(effect, s.runMain(ctx, effect, spec))

	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := s.record(ctx, outcome); err != nil {
		return err
	}
	return s.Bus.Publish(ctx, s.event(events.CallReturned))
}

func (s *step) runMain(ctx context.Context, effect model.Effect, spec model.Spec) error {
	ctx, cancel := context.WithTimeout(ctx, spec.Intent.Timing.Progress)
	defer cancel()
	// A JobManager that has restarted since the pods were listed, or taken over the address, would accept the job a second time.
	jobManager := s.jobManagers[effect.Cluster.Incarnation]
	if err := s.children.CheckStillRuns(ctx, effect.Cluster, jobManager.process); err != nil {
		return err
	}
	program := flinkclient.Program{
		Jar: spec.Program.Jar, EntryClass: spec.Program.EntryClass, Args: spec.Program.Args, Parallelism: spec.Intent.Parallelism,
	}
	if effect.Action == model.Plan {
		return jobManager.Plan(ctx, program)
	}
	err := jobManager.Run(ctx, flinkclient.Submission{
		Program: program, JobID: effect.JobID, SavepointPath: effect.Path, AllowNonRestoredState: effect.AllowUnclaimed,
	})
	if errors.Is(err, flinkclient.ErrDuplicateJob) {
		return nil
	}
	return err
}
