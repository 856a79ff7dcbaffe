package observe

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/redact"
)

// cause is a text that a job's own code had a part in, so it may quote the Secrets of that job's pods.
type cause struct {
	text *string
	from *podSecrets
	// ofPod marks a description of a pod, in which only what follows [children.QuoteStart] comes from the job.
	ofPod bool
}

// podSecrets lists the user's Secrets in the pods of one cluster, or in the pod of a search or a preflight.
type podSecrets struct {
	uses            []kube.SecretUse
	jobManagerStart time.Time
}

func secretsOfCluster(pods *children.Set, c model.Cluster, now time.Time) *podSecrets {
	return &podSecrets{uses: pods.ClusterSecrets(c, now), jobManagerStart: pods.JobManagerStart(c, now)}
}

// noteSecrets records the Secrets of the resource's own clusters.
func (o *Observer) noteSecrets(clusters []model.ObservedCluster, now time.Time) {
	for _, seen := range clusters {
		o.secrets[seen.Incarnation] = secretsOfCluster(o.Children, model.Cluster{ID: seen.ID, Incarnation: seen.Incarnation}, now)
	}
}

// secretsOf returns an empty list for a cluster whose pods were not read.
func (o *Observer) secretsOf(incarnation int) *podSecrets {
	return cmp.Or(o.secrets[incarnation], &podSecrets{})
}

// noteTaskManagerSecrets adds the Secrets of pods that may be gone, since a failure outlives the TaskManager on which it happened.
func (o *Observer) noteTaskManagerSecrets(ctx context.Context) {
	for _, v := range o.State.Versions() {
		if !v.Cluster.OnSessionCluster() && o.Spec.Layout == nil {
			continue
		}
		if cluster, err := o.Layout(ctx, v.Cluster, v.Revision); err == nil {
			secrets := o.secretsOf(v.Cluster.Incarnation)
			for _, use := range kube.SecretsOf(&cluster.Layout.TaskManagers.Pod.Template.Spec, secrets.jobManagerStart) {
				use.Optional = true // Perhaps no TaskManager has started, for want of this very Secret.
				secrets.uses = append(secrets.uses, use)
			}
		}
	}
}

// RedactReply removes secrets from an error with which a cluster's JobManager has replied.
func (o *Observer) RedactReply(ctx context.Context, c model.Cluster, text string) string {
	o.redactCauses(ctx, cause{text: &text, from: o.secretsOf(c.Incarnation)})
	return text
}

// redactCauses hides the values of the Secrets, and withholds a job's message if it may have values that Sluice does not know.
// The step goes on even if a Secret cannot be read, since it may have a job to rescue.
func (o *Observer) redactCauses(ctx context.Context, causes ...cause) {
	secrets := redact.NewSecretReader(o.Kubernetes.Secrets, o.Ref.Namespace)
	for _, c := range causes {
		var unknown error
		for _, use := range c.from.uses {
			// Whoever has taken that permission from Sluice has chosen to see the messages as they are.
			if err := secrets.Read(ctx, use); unknown == nil && !apierrors.IsForbidden(err) {
				unknown = err
			}
		}
		if unknown != nil {
			c.withhold(unknown)
		}
		*c.text = o.RedactWith(secrets.Values, *c.text)
	}
}

func (c cause) withhold(why error) {
	description, quote := "", *c.text
	if c.ofPod {
		before, after, quotes := strings.Cut(*c.text, children.QuoteStart)
		if !quotes {
			return
		}
		description, quote = before+children.QuoteStart, after
	}
	*c.text = fmt.Sprintf("%s%s (the message is withheld, since %v)", description, redact.Withhold(quote), why)
}
