//go:build integration

package integration

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/sluice-operator/sluice/internal/lab/servers"
)

// auditPolicy records Sluice's writes, even those that change nothing, apart from the Lease's renewals.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, resources: [{group: coordination.k8s.io}]}
  - {level: Metadata, userGroups: ["system:serviceaccounts"], verbs: [create, update, patch, delete]}
`

// controlPlane is Kubernetes without nodes. Unlike envtest's, its processes die with a test binary that crashes.
type controlPlane struct {
	dir       string
	processes []*servers.Process

	admin   *rest.Config
	client  kubernetes.Interface
	dynamic dynamic.Interface
}

func (c *controlPlane) path(name string) string { return filepath.Join(c.dir, name) }

func (c *controlPlane) start(ctx context.Context) error {
	ports, portErr := servers.FreePorts(3)
	tls, tlsErr := servers.NewCertificate(c.dir)
	if err := errors.Join(portErr, tlsErr); err != nil {
		return err
	}
	c.admin = &rest.Config{
		Host: "https://" + servers.Address(ports[0]), BearerToken: rand.Text(), TLSClientConfig: rest.TLSClientConfig{CAFile: tls.CertFile},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	c.client, c.dynamic = kubernetes.NewForConfigOrDie(c.admin), dynamic.NewForConfigOrDie(c.admin)
	if err := errors.Join(
		c.writeKubeconfig(c.path("kubeconfig"), c.admin.BearerToken),
		os.WriteFile(c.path("tokens.csv"), []byte(c.admin.BearerToken+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(c.path("audit.yaml"), []byte(auditPolicy), 0o600),
	); err != nil {
		return err
	}

	etcd := "http://" + servers.Address(ports[1])
	if _, err := c.launch(ctx, "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd,
		"--advertise-client-urls="+etcd, "--listen-peer-urls=http://"+servers.Address(ports[2])); err != nil {
		return err
	}
	apiServer, err := c.launch(ctx, "kube-apiserver", "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--secure-port="+strconv.Itoa(ports[0]),
		"--tls-cert-file="+tls.CertFile, "--tls-private-key-file="+tls.KeyFile, "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-issuer=sluice", "--service-account-key-file="+tls.CertFile, "--service-account-signing-key-file="+tls.KeyFile,
		"--service-cluster-ip-range=10.0.0.0/16", "--audit-policy-file=audit.yaml", "--audit-log-path=audit.log",
		// The first is on in OpenShift, and asks for one more right.
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", "--disable-admission-plugins=ServiceAccount")
	if err != nil {
		return err
	}
	return apiServer.Await(ctx, func(ctx context.Context) error {
		return c.client.Discovery().RESTClient().Get().AbsPath("readyz").Do(ctx).Error()
	})
}

func (c *controlPlane) startControllers(ctx context.Context) error {
	_, err := c.launch(ctx, "kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0",
		"--controllers=deployment,replicaset,statefulset,job,garbagecollector,namespace", "--kube-api-qps=500", "--kube-api-burst=1000")
	return err
}

func (c *controlPlane) launch(ctx context.Context, program string, args ...string) (*servers.Process, error) {
	process, err := servers.Start(c.command(context.WithoutCancel(ctx), program, args...), c.path(program+".log"))
	c.processes = append(c.processes, process)
	return process, err
}

func (c *controlPlane) stop() {
	for _, process := range slices.Backward(c.processes) {
		process.Kill()
	}
}

// command inherits no variable, so that it can find no other cluster than this one.
func (c *controlPlane) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, programs[program], args...)
	cmd.Dir, cmd.Env = c.dir, []string{"HOME=" + c.dir, "KUBECONFIG=" + c.path("kubeconfig"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// run runs a command as the administrator, in the folder of the tests.
func (c *controlPlane) run(ctx context.Context, input, program string, args ...string) (string, error) {
	cmd := c.command(ctx, program, args...)
	cmd.Dir, cmd.Stdin = "", strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

func (c *controlPlane) writeKubeconfig(file, token string) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.admin.Host, CertificateAuthority: c.admin.CAFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, file)
}

// writesBy counts the requests to write that the ServiceAccount of a namespace has made.
func (c *controlPlane) writesBy(namespace string) (int, error) {
	log, err := os.ReadFile(c.path("audit.log"))
	return strings.Count(string(log), `"username":"system:serviceaccount:`+namespace+`:sluice"`), err
}
