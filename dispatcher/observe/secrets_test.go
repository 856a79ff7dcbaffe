package observe

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

type oneSecret struct {
	kube.Secrets
	err error
}

func (s oneSecret) Get(context.Context, string, string) (*corev1.Secret, error) {
	return &corev1.Secret{Data: map[string][]byte{"USER": []byte("shop"), "PIN": []byte("hunter2")}}, s.err
}

func TestACauseIsRedactedWithTheSecretsThatCanBeRead(t *testing.T) {
	secrets := corev1.Resource("secrets")
	for want, err := range map[string]error{
		"NoSuchKey: ${USER}, ${PIN}, ******": nil,
		"NoSuchKey: shop, hunter2, ******":   apierrors.NewForbidden(secrets, "db", errors.New("no role")),
		"NoSuchKey ****** (the message is withheld, since the Secret db cannot be read: timeout)": errors.New("timeout"),
	} {
		o := Observer{podSecrets: []string{"db"}, Resource: &resource.Resource{
			Reader: &resource.Reader{Kubernetes: kube.API{Secrets: oneSecret{err: err}}}, Spec: model.Spec{Secrets: []string{"shop-1234"}},
		}}
		cause := "NoSuchKey: shop, hunter2, shop-1234"
		if o.RedactCauses(t.Context(), &cause); cause != want {
			t.Errorf("got  %s\nwant %s", cause, want)
		}
	}
}
