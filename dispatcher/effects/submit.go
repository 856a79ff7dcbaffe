package effects

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/dispatcher/observe"
	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// IsSlow reports whether an action runs the job's main(), or moves or deletes files. Such an action runs in the background.
func IsSlow(action model.Action) bool {
	return slices.Contains([]model.Action{model.Plan, model.PlanVertices, model.SubmitPreflightJob, model.Submit, model.UploadJar, model.DisposeSavepoint}, action)
}

// ApplySlow performs a slow effect for the given revision, and waits for its outcome.
func (p *Performer) ApplySlow(ctx context.Context, effect model.Effect, spec model.Spec) model.Outcome {
	ctx, cancel := context.WithTimeout(ctx, spec.Intent.Timing.Progress)
	defer cancel()
	jobManager := p.JobManagers[effect.Cluster.Incarnation]
	if effect.Action == model.DisposeSavepoint {
		return p.OutcomeOf(ctx, effect, jobManager.DisposeSavepoint(ctx, effect.Path))
	}
	program := flinkclient.Program{
		Jar: spec.Program.Jar, EntryClass: spec.Program.EntryClass, Args: spec.Program.Args,
		Parallelism: spec.Intent.Parallelism, Settings: spec.Program.Settings,
	}
	if effect.Vertices != "" {
		program.Settings = labels.Merge(program.Settings, labels.Set{flinkconf.VertexOverridesKey: string(effect.Vertices)})
	}
	var err error
	if !effect.Cluster.OnSessionCluster() {
		program.Jar, program.Title = p.jarOn(effect.Cluster, spec.Program), spec.Program.Jar
	} else if program.Jar, err = p.uploadJar(ctx, jobManager.Client, effect.Revision, spec.Program); err != nil || effect.Action == model.UploadJar {
		return p.OutcomeOf(ctx, effect, err)
	}
	vertices, err := runMain(ctx, jobManager, effect, program, claimMode(effect, spec.Program))
	outcome := p.OutcomeOf(ctx, effect, err)
	if outcome.Vertices = vertices; !effect.Cluster.OnSessionCluster() {
		return outcome
	}

	// If the jar is missing, another call for the same job has deleted it after this call found it. That is no refusal.
	outcome.Refused = outcome.Refused && !strings.Contains(err.Error(), program.Jar+" does not exist")
	if err == nil || outcome.Refused {
		_ = jobManager.DeleteJar(ctx, program.Jar) // A jar that stays is deleted by the next upload.
		// A backoff counts from the end of the whole call.
		outcome.At = p.Now()
	}
	return outcome
}

// runMain returns vertices only for [model.PlanVertices].
func runMain(ctx context.Context, j observe.JobManager, effect model.Effect, program flinkclient.Program, mode flinkclient.ClaimMode) (model.Vertices, error) {
	// A JobManager that has restarted since the pods were listed, or that has taken over the address, would accept the job a second time.
	if err := j.Recheck(ctx, j.Process); err != nil {
		return "", err
	}
	if effect.Action == model.Plan {
		return "", j.Plan(ctx, program)
	}
	if effect.Action == model.PlanVertices {
		vertices, err := j.PlanVertices(ctx, program)
		sizes, _ := observe.SizesOf(vertices)
		return sizes, err
	}
	err := j.Run(ctx, flinkclient.Submission{
		Program: program, JobID: effect.JobID, SavepointPath: effect.Path, AllowNonRestoredState: effect.AllowUnclaimed,
		ClaimMode: mode,
	})
	if errors.Is(err, flinkclient.ErrDuplicateJob) {
		err = nil
	} else if err == nil && effect.Action == model.Submit {
		ctx, cancel := context.WithTimeout(ctx, observe.FlinkTimeout)
		defer cancel()
		err = j.CheckSingleJob(ctx, effect.JobID)
	}
	return "", err
}

func claimMode(effect model.Effect, program model.Program) flinkclient.ClaimMode {
	switch {
	case effect.Action == model.SubmitPreflightJob:
		return flinkclient.NoClaim
	case effect.Path == "" || !effect.NoClaim:
		return ""
	case program.Claims:
		return flinkclient.Claim
	default:
		return flinkclient.NoClaim
	}
}
