package effects

import (
	"context"
	"errors"
	"fmt"

	"github.com/sluice-operator/sluice/dispatcher/observe"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/search"
	"github.com/sluice-operator/sluice/store"
)

// applyWithLayout performs the effects that need the layout of a cluster.
func (p *Performer) applyWithLayout(ctx context.Context, effect model.Effect) error {
	revision := effect.Cluster.Revision
	searches := effect.Action == model.SearchStorage || effect.Action == model.CheckState
	if searches {
		revision = effect.Revision
	}
	cluster, err := p.layout(ctx, effect.Cluster, revision)
	if searches && errors.Is(err, store.ErrNoRevision) {
		// The storage is most likely where the manifest has it now.
		// If it is not, the search misses the job's last known checkpoint, which reveals the mistake.
		cluster, err = p.layout(ctx, effect.Cluster, p.Spec.Intent.Revision)
	}
	if err != nil {
		return err
	}
	switch effect.Action {
	case model.ApplyCluster:
		return p.Children.ApplyCluster(ctx, cluster, effect.Revision, effect.TaskManagers)
	case model.ApplyService:
		return p.Children.ApplyStableService(ctx, cluster)
	case model.StartLauncher:
		return p.Children.StartLauncher(ctx, cluster, effect.Launcher, effect.Slots, nil)
	case model.Start:
		launch := render.Launch{JobID: effect.JobID, Path: effect.Path, AllowUnclaimed: effect.AllowUnclaimed}
		switch {
		case cluster.Launch == model.LaunchBySubmitter:
			return p.Children.RunSubmitter(ctx, cluster, effect.ID, launch)
		case effect.Launcher.Process != "":
			return p.Children.StartLauncher(ctx, cluster, effect.Launcher, effect.Slots, &launch)
		default:
			return p.Children.Start(ctx, cluster, effect.Process, launch)
		}
	case model.EnableHARecovery:
		return p.Children.EnableHARecovery(ctx, cluster, effect.JobID)
	case model.SearchStorage:
		// The savepoint of an upgrade may have gone to a folder that only the new manifest names.
		return p.Children.Search(ctx, cluster, effect.ID, search.Request{
			JobID: effect.JobID, Folder: effect.Path, SavepointFolder: p.manifestFolder(effect.Cluster), NotBefore: effect.NotBefore, FindEnd: effect.FindEnd, FindTimers: effect.FindTimers,
		})
	case model.CheckState:
		return p.Children.Search(ctx, cluster, effect.ID, search.Request{Check: effect.Path})
	default:
		return fmt.Errorf("unknown action %s", effect.Action)
	}
}

func (p *Performer) startPreflightPod(ctx context.Context, effect model.Effect) error {
	revision, err := p.Revision(ctx, effect.Revision)
	if err != nil {
		return err
	}
	cluster, err := p.Layout(ctx, effect.Cluster, effect.Revision)
	if err != nil {
		return err
	}
	return p.Children.Preflight(ctx, cluster, effect.ID, search.Preflight{
		Kind: effect.Preflight, Parallelism: revision.Spec.Intent.Parallelism, From: effect.Path, AllowNonRestoredState: effect.AllowUnclaimed,
	})
}

// layout returns a cluster with the layout of the named revision, to fit the objects that it has.
func (p *Performer) layout(ctx context.Context, c model.Cluster, revision string) (render.Cluster, error) {
	cluster, err := p.Layout(ctx, c, revision)
	cluster.Exposed = p.Children != nil && p.Children.Exposed(c)
	return cluster, err
}

func (p *Performer) setPodDeletionCost(ctx context.Context, effect model.Effect) error {
	asking, cancel := context.WithTimeout(ctx, observe.FlinkTimeout)
	defer cancel()
	tasks, err := p.JobManagers[effect.Cluster.Incarnation].TasksByHost(asking, effect.JobID)
	if err != nil {
		return err
	}
	return p.Children.SetPodDeletionCost(ctx, effect.Cluster, tasks)
}

// RestoreSecrets creates a cluster's Secret again if a pod seems to wait for it.
// Sluice may lack the permission to read Secrets, so it does not check whether one exists.
func (p *Performer) RestoreSecrets(ctx context.Context) (failures error) {
	if p.Children == nil || p.Spec.Intent.Paused {
		return nil
	}
	for _, c := range p.State.Clusters() {
		if c.Retired || !p.Children.AwaitsSecret(c, p.Now()) {
			continue
		}
		cluster, err := p.layout(ctx, c, c.Revision)
		if err == nil {
			err = p.Children.ProvideSecret(ctx, cluster)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
