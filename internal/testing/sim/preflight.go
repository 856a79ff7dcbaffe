package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// preflight answers as the program in a preflight pod does.
func (c *cluster) preflight(pod *corev1.Pod) string {
	answer := func(verdict model.PreflightVerdict, cause string) string {
		c.happen(groupFault, "preflight pod: "+string(verdict))
		return string(encode(map[string]string{"verdict": string(verdict), "cause": cause}))
	}
	args, settings := pod.Spec.Containers[0].Args, c.settingsOf(pod)
	class, from := settings["sluice.preflight.class"], settings["sluice.preflight.from"]
	state, stored := c.flink.Storage().Lookup(from)
	operator := slices.Index(args, "--uid") + 1
	switch {
	case class != "" && class != ledger.Class:
		return answer(model.PreflightFailed, "its main class cannot be loaded: ClassNotFoundException: "+class)
	case stored && state.Operator != args[operator] && settings["sluice.preflight.allow-non-restored-state"] == "":
		return answer(model.PreflightFailed, "the state does not fit: the new job has no operator "+state.Operator)
	case c.unsearchable > 0:
		return answer(model.PreflightInDoubt, "its storage cannot be read")
	case from != "" && !stored:
		return answer(model.PreflightSkipped, "the state cannot be read")
	default:
		return answer(model.PreflightPassed, "")
	}
}
