//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"

	"github.com/sluice-operator/sluice/internal/image"
)

const operatorPods = "app.kubernetes.io/component=operator"

// helmRelease is Sluice as Helm installs it, in a namespace of its own that admits only restricted pods.
type helmRelease struct {
	*app
	home string
}

func newHelmRelease(a *app) *helmRelease {
	a.t.Helper()
	ctx, archive := a.t.Context(), filepath.Join(a.t.TempDir(), "image.tar")
	_, err := image.Spec{Name: image.DefaultName, Arch: runtime.GOARCH}.Build(ctx, archive)
	must(a.t, err)
	must(a.t, node.Import(ctx, archive))
	must(a.t, theLab.LoadServers(ctx, node))

	r := &helmRelease{app: a, home: newNamespace(a.t)}
	_, err = client.CoreV1().Namespaces().Patch(ctx, r.home, types.MergePatchType,
		[]byte(`{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`), metav1.PatchOptions{})
	must(a.t, err)
	a.t.Cleanup(func() {
		if a.t.Failed() || os.Getenv("SLUICE_E2E_LOGS") != "" {
			r.atHome().dumpPods()
		}
		r.helm("uninstall", "sluice", "--ignore-not-found")
	})
	return r
}

func (r *helmRelease) atHome() *site { return &site{t: r.t, namespace: r.home} }

func (r *helmRelease) helm(args ...string) {
	r.t.Helper()
	helm, err := theLab.Program(context.Background(), "helm")
	must(r.t, err)
	if output, err := exec.Command(helm, append(args, "--kubeconfig", node.Kubeconfig(), "--namespace", r.home)...).CombinedOutput(); err != nil {
		r.t.Fatalf("helm %s: %v\n%s", args[0], err, output)
	}
}

// install returns when all pods are ready. The CRDs are there already, and are the other stories' too.
func (r *helmRelease) install(values ...string) {
	r.t.Helper()
	r.helm("upgrade", "--install", "sluice", "../deploy/helm/sluice", "--wait", "--timeout", patience.String(),
		"--set", "crds.install=false,apiGroups={flink.k8s.io},extraArgs={--stability-window=3s}",
		"--set", "namespaces={"+r.namespace+"},instance="+r.home, "--set", strings.Join(values, ","))
}

// offerVolume returns the name of a storage class that has one volume.
func (r *helmRelease) offerVolume() string {
	r.t.Helper()
	folder := r.path("volume")
	must(r.t, os.Mkdir(folder, 0o777))
	must(r.t, os.Chmod(folder, 0o777))
	r.provision(folder, r.home, corev1.ReadWriteOnce)
	return r.home
}

func (r *helmRelease) host(service string) string {
	return "sluice-" + service + "." + r.home + ".svc.cluster.local"
}

// certify makes a Secret for the events endpoint and returns its name. The CA goes into the site's ca.crt.
func (r *helmRelease) certify() string {
	r.t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey(r.host("events"), nil, nil)
	must(r.t, err)
	must(r.t, os.WriteFile(r.path("ca.crt"), chain, 0o600))
	secret, err := client.CoreV1().Secrets(r.home).Create(r.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "events-tls"}, Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key},
	}, metav1.CreateOptions{})
	must(r.t, err)
	return secret.Name
}

// producerURL has the credentials that the chart made for the application's namespace.
func (r *helmRelease) producerURL() string {
	r.t.Helper()
	secret, err := client.CoreV1().Secrets(r.home).Get(r.t.Context(), "sluice-credentials", metav1.GetOptions{})
	must(r.t, err)
	user := "producer-" + r.namespace
	return "nats://" + user + ":" + string(secret.Data[user]) + "@" + r.host("nats") + ":4222"
}
