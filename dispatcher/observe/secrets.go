package observe

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/redact"
)

// RedactCauses removes secrets from texts that come from a job's own code, which may quote the Secrets of its pods.
// If a Secret cannot be read just now, the texts are withheld. The step goes on, since it may have a job to rescue.
func (o *Observer) RedactCauses(ctx context.Context, causes ...*string) {
	values, err := o.readSecrets(ctx)
	for _, cause := range causes {
		if err != nil {
			*cause = fmt.Sprintf("%s (the message is withheld, since %v)", redact.Withhold(*cause), err)
		}
		*cause = o.RedactWith(values, *cause)
	}
}

func (o *Observer) readSecrets(ctx context.Context) (redact.Values, error) {
	values := redact.Values{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(o.podSecrets))) {
		secret, err := o.Kubernetes.Secrets.Get(ctx, o.Ref.Namespace, name)
		switch {
		case err == nil:
			values.AddSecret(secret.Data)
		// Whoever has taken that permission from Sluice has chosen to see the messages as they are.
		case !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err):
			return nil, fmt.Errorf("the Secret %s cannot be read: %w", name, err)
		}
	}
	return values, nil
}

// noteTaskManagerSecrets adds the Secrets of pods that may be gone, since a failure outlives the TaskManager on which it happened.
func (o *Observer) noteTaskManagerSecrets(ctx context.Context) {
	for _, v := range o.State.Versions() {
		if !v.Cluster.OnSessionCluster() && o.Spec.Layout == nil {
			continue
		}
		if cluster, err := o.Layout(ctx, v.Cluster, v.Revision); err == nil {
			o.podSecrets = slices.Concat(o.podSecrets, kube.SecretsOf(&cluster.Layout.TaskManagers.Pod.Template.Spec))
		}
	}
}
