package dispatcher

import (
	"context"
	"slices"
	"strconv"

	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/store"
)

// keyOf returns [render.Cluster.Key].
func (s *step) keyOf(c model.Cluster) string {
	return store.ReadRevisionIndex(s.resource).Derive("cluster " + strconv.Itoa(c.Incarnation) + " of " + string(s.resource.UID))
}

// restoreSecrets creates them again for pods that seem to wait for one. Sluice cannot see whether a Secret is there.
func (s *step) restoreSecrets(ctx context.Context) {
	if s.children == nil || s.spec.Intent.Paused {
		return
	}
	for _, c := range s.state.Clusters() {
		if c.Retired || !s.children.AwaitsSecret(c, s.now()) {
			continue
		}
		cluster, err := s.layout(ctx, c, c.Revision)
		if err == nil {
			err = s.children.ProvideSecret(ctx, cluster)
		}
		if err != nil {
			s.log().Warn("a Secret was not restored", zap.String("error", s.redact(err.Error())))
		}
	}
}

// jarOn returns the name under which the JobManagers of a cluster have the job's jar.
func (s *step) jarOn(c model.Cluster, program model.Program) string {
	if slices.ContainsFunc(s.children.JobManagers(c), func(p children.Process) bool { return render.HidesJar(p.Pod) }) {
		return render.JarName(s.keyOf(c))
	}
	return program.Jar
}
