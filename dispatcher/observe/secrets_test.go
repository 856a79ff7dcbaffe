package observe

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// oneSecret was created at second 20.
type oneSecret struct {
	kube.Secrets
	err error
}

func (s oneSecret) Get(context.Context, string, string) (*corev1.Secret, error) {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Unix(20, 0)}, Data: map[string][]byte{"USER": []byte("shop"), "PIN": []byte("hunter2")},
	}, s.err
}

// observerOf has a cluster 1 that is older than the Secret, and a cluster 2 that is newer.
func observerOf(err error) *Observer {
	since := func(second int64) *podSecrets {
		return &podSecrets{uses: []kube.SecretUse{{Name: "db", Since: time.Unix(second, 0)}}}
	}
	return &Observer{secrets: map[int]*podSecrets{1: since(10), 2: since(30)}, Children: &children.Set{}, Resource: &resource.Resource{
		Reader: &resource.Reader{Kubernetes: kube.API{Secrets: oneSecret{err: err}}}, Spec: model.Spec{Secrets: []string{"shop-1234"}},
	}}
}

func TestACauseIsRedactedWithTheSecretsThatCanBeRead(t *testing.T) {
	secrets := corev1.Resource("secrets")
	for want, err := range map[string]error{
		"NoSuchKey: ${USER}, ${PIN}, ******": nil,
		"NoSuchKey: shop, hunter2, ******":   apierrors.NewForbidden(secrets, "db", errors.New("no role")),
		"NoSuchKey ****** (the message is withheld, since the Secret db cannot be read: timeout)":            errors.New("timeout"),
		"NoSuchKey ****** (the message is withheld, since the Secret db was deleted after the pods started)": apierrors.NewNotFound(secrets, "db"),
	} {
		if got := observerOf(err).RedactReply(t.Context(), model.Cluster{Incarnation: 2}, "NoSuchKey: shop, hunter2, shop-1234"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOnlyTheWordsOfAJobThatIsOlderThanItsSecretAreWithheld(t *testing.T) {
	const crashes, waits = "a jobmanager pod crashes: container flink ends with exit code 1, after a.DeniedException: ", "a taskmanager pod cannot pull the image"
	observed := model.Observed{Clusters: []model.ObservedCluster{
		{Incarnation: 1, Crash: crashes + "hunter1", Blocker: waits}, {Incarnation: 2, Crash: crashes + "hunter2"},
	}}
	err := observerOf(nil).redactObserved(t.Context(), &observed, time.Unix(40, 0))
	got := []string{observed.Clusters[0].Crash, observed.Clusters[0].Blocker, observed.Clusters[1].Crash}
	want := []string{crashes + "****** (the message is withheld, since the Secret db was changed after the pods started)", waits, crashes + "${PIN}"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q: %v", got, err)
	}
}

// fillCauses sets each field below a value that is named like a cause, and records its path.
func fillCauses(value reflect.Value, path string, filled map[*string]string) {
	switch kind := value.Kind(); kind { //nolint:exhaustive // No other kind holds a cause.
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillCauses(value.Elem(), path, filled)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fillCauses(value.Index(0), path, filled)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.Type == reflect.TypeFor[string]() && slices.Contains([]string{"Failure", "Cause", "Problem", "Blocker", "Crash"}, field.Name) {
				inner.SetString("hunter2")
				filled[(*string)(inner.Addr().UnsafePointer())] = path + "." + field.Name
			} else if field.IsExported() {
				fillCauses(inner, path+"."+field.Name, filled)
			}
		}
	}
}

func TestEveryCauseFromFlinkOrFromAPodIsRedacted(t *testing.T) {
	var observed model.Observed
	filled := map[*string]string{}
	for _, name := range []string{"Clusters", "Searches", "Preflights", "Snapshot"} {
		fillCauses(reflect.ValueOf(&observed).Elem().FieldByName(name), name, filled)
	}
	o := observerOf(nil)
	o.Spec.Secrets = []string{"hunter2"}
	if err := o.redactObserved(t.Context(), &observed, time.Unix(40, 0)); err != nil || len(filled) == 0 {
		t.Fatalf("%d causes: %v", len(filled), err)
	}
	for text, path := range filled {
		if *text != "******" {
			t.Errorf("%s is %q", path, *text)
		}
	}
}
