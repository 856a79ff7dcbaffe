package apache

import (
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
)

// provisioner says who can add TaskManagers to the cluster.
func (c *cluster) provisioner() model.Provisioner {
	switch {
	case c.Mode == Native:
		return model.ByFlink
	case c.job != nil && c.TaskManager.Replicas == nil:
		return model.BySluice
	default:
		return model.ByNobody
	}
}

// readAutoscaler also checks the keys of a session cluster, which its jobs inherit.
func (c *cluster) readAutoscaler() {
	keys := dialects.Autoscaler{Keys: c.config.autoscaler, Field: c.config.field, Timing: c.options.Timing, Flink: c.version}
	if c.job == nil {
		keys.Read(c.f)
		return
	}
	keys.ResetNonce, keys.Pool.AddedBy, keys.Layout = nonce(c.job.AutoscalerResetNonce), c.provisioner(), c.layout
	c.autoscaler = keys.Read(c.f)
}

func (j *sessionJob) readAutoscaler(timing model.Timing) *model.AutoscalerPolicy {
	keys := dialects.Autoscaler{
		Keys: j.config.autoscaler, Inherited: j.session.config.autoscaler, Field: j.config.field, ResetNonce: nonce(j.job.AutoscalerResetNonce),
		Timing: timing, Flink: j.session.version, Pool: model.TaskManagerPool{Shared: true}, Layout: j.session.layout,
	}
	if j.session.Mode != Standalone {
		keys.Pool.AddedBy = model.ByFlink
	}
	return keys.Read(j.f)
}
