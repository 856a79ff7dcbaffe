package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/store"
)

var errFolderInPod = errors.New("is on no shared volume, so a savepoint there would go with the job's pods")

// checkFolder refuses a folder that Flink would write to without complaint, before a stop deletes the job's checkpoints too.
// An empty one stands for the cluster's own.
func (s *step) checkFolder(ctx context.Context, c model.Cluster, folder string) error {
	if folder == "" {
		var err error
		// A job must be able to stop without its stored manifest.
		if folder, err = s.ownFolder(ctx, c); err != nil && !errors.Is(err, store.ErrNoRevision) {
			return err
		}
	}
	if !strings.Contains(folder, "$") && s.jobManagers[c.Incarnation].holds(folder) {
		return fmt.Errorf("the folder %s %w", folder, errFolderInPod)
	}
	return nil
}

// ownFolder returns the folder for savepoints that a cluster was started with.
func (s *step) ownFolder(ctx context.Context, c model.Cluster) (string, error) {
	if c.Borrowed() {
		host, err := s.neighbour(ctx, s.spec.HostKind, c.Seat.Host)
		if err != nil || host == nil || host.state.Current == nil {
			return "", err
		}
		return host.ownFolder(ctx, host.state.Current.Cluster)
	}
	cluster, err := s.layout(ctx, c, c.Revision)
	return dialects.SavepointFolder.In(cluster.Layout.JobManager.Pod.Settings), err
}

// manifestFolder returns the folder for savepoints that the manifest names now, unless only a pod can spell it out.
func (s *step) manifestFolder(c model.Cluster) string {
	folder := s.spec.Program.SavepointFolder
	if folder == "" && s.spec.Layout != nil && s.spec.Intent.Invalid == "" {
		folder = dialects.SavepointFolder.In(s.spec.Layout(c).JobManager.Pod.Settings)
	}
	if strings.Contains(folder, "$") {
		return ""
	}
	return folder
}
