package redact

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/internal/kube"
)

// SecretReader gathers the values of the Secrets that pods use. It asks for each Secret once.
type SecretReader struct {
	Values Values

	client    kube.Secrets
	namespace string
	replies   map[string]secretReply
}

type secretReply struct {
	secret *corev1.Secret
	err    error
}

// NewSecretReader returns a reader that knows no value yet.
func NewSecretReader(client kube.Secrets, namespace string) *SecretReader {
	return &SecretReader{Values: Values{}, client: client, namespace: namespace, replies: map[string]secretReply{}}
}

// Read adds the values of a Secret. An error says why the pod may have other values.
func (r *SecretReader) Read(ctx context.Context, use kube.SecretUse) error {
	reply, asked := r.replies[use.Name]
	if !asked {
		if reply.secret, reply.err = r.client.Get(ctx, r.namespace, use.Name); reply.err == nil {
			r.Values.AddSecret(reply.secret.Data)
		}
		r.replies[use.Name] = reply
	}
	switch {
	case apierrors.IsNotFound(reply.err):
		if use.Outdated(nil) {
			return fmt.Errorf("the Secret %s was deleted after the pods started", use.Name)
		}
	case reply.err != nil:
		return fmt.Errorf("the Secret %s cannot be read: %w", use.Name, reply.err)
	case use.Outdated(reply.secret):
		return fmt.Errorf("the Secret %s was changed after the pods started", use.Name)
	}
	return nil
}
