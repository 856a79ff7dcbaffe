package dispatcher

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

// slow reports an action that runs the job's main(), or moves or deletes files.
func slow(action model.Action) bool {
	return slices.Contains([]model.Action{model.Plan, model.Survey, model.Rehearse, model.Submit, model.Stage, model.Dispose}, action)
}

// startCall starts a slow action, unless it is under way or there is no room
// for it. The step does not wait: later steps go on watching, and ask for it again.
func (s *step) startCall(ctx context.Context, effect model.Effect) error {
	spec, err := s.specOf(ctx, effect)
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
	own.earlier, own.neighbours = maps.Clone(s.earlier), maps.Clone(s.neighbours)
	started := s.Calls.TryGo(func() error {
		if err := own.call(context.WithoutCancel(ctx), effect, spec, unlock); err != nil {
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
	outcome := s.await(ctx, effect, spec)

	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := s.record(ctx, outcome); err != nil {
		return err
	}
	return s.Bus.Publish(ctx, s.event(events.CallReturned))
}

func (s *step) await(ctx context.Context, effect model.Effect, spec model.Spec) model.Outcome {
	ctx, cancel := context.WithTimeout(ctx, spec.Intent.Timing.Progress)
	defer cancel()
	jobManager := s.jobManagers[effect.Cluster.Incarnation]
	if effect.Action == model.Dispose {
		return s.classify(effect, jobManager.DisposeSavepoint(ctx, effect.Path))
	}
	program := flinkclient.Program{
		Jar: spec.Program.Jar, EntryClass: spec.Program.EntryClass, Args: spec.Program.Args,
		Parallelism: spec.Intent.Parallelism, Settings: spec.Program.Settings,
	}
	if !effect.Cluster.Borrowed() {
		program.Jar, program.Title = s.jarOn(effect.Cluster, spec.Program), spec.Program.Jar
		return s.runMain(ctx, jobManager, effect, program)
	}

	var err error
	if program.Jar, err = s.stage(ctx, jobManager.Client, effect.Revision, spec.Program); err != nil || effect.Action == model.Stage {
		return s.classify(effect, err)
	}
	outcome := s.runMain(ctx, jobManager, effect, program)
	// Another call for the same job has deleted the jar that this one found.
	outcome.Refused = outcome.Refused && !strings.Contains(outcome.Error, program.Jar+" does not exist")
	if outcome.Error == "" || outcome.Refused {
		_ = jobManager.DeleteJar(ctx, program.Jar) // One that stays is removed with the next upload.
		// A backoff counts from the end of the whole call.
		outcome.At = s.now()
	}
	return outcome
}

func (s *step) runMain(ctx context.Context, j jobManager, effect model.Effect, program flinkclient.Program) model.Outcome {
	// A JobManager that has restarted since the pods were listed, or taken over the address, would accept the job a second time.
	if err := j.recheck(ctx, j.process); err != nil {
		return s.classify(effect, err)
	}
	if effect.Action == model.Plan {
		return s.classify(effect, j.Plan(ctx, program))
	}
	if effect.Action == model.Survey {
		vertices, err := j.PlanVertices(ctx, program)
		outcome := s.classify(effect, err)
		outcome.Vertices, _ = sizesOf(vertices)
		return outcome
	}
	err := j.Run(ctx, flinkclient.Submission{
		Program: program, JobID: effect.JobID, SavepointPath: effect.Path, AllowNonRestoredState: effect.AllowUnclaimed,
		ClaimMode: claimMode(effect),
	})
	if errors.Is(err, flinkclient.ErrDuplicateJob) {
		err = nil
	} else if err == nil && effect.Action == model.Submit {
		ctx, cancel := context.WithTimeout(ctx, flinkTimeout)
		defer cancel()
		err = j.CheckSingleJob(ctx, effect.JobID)
	}
	return s.classify(effect, err)
}

func claimMode(effect model.Effect) flinkclient.ClaimMode {
	if effect.NoClaim && (effect.Path != "" || effect.Action == model.Rehearse) {
		return flinkclient.NoClaim
	}
	return ""
}
