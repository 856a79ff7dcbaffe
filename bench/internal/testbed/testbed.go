// Package testbed gives the benchmarks the lab's node, and namespaces on it in which to run an operator.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/testing/lab"
)

// Testbed is the node, with Sluice's CRDs.
type Testbed struct {
	Lab       *lab.Lab
	Node      *lab.Node
	Client    kubernetes.Interface
	Resources dynamic.Interface
	// ToPods reaches the addresses of pods.
	ToPods *http.Client
	// Sluice is the path of the binary.
	Sluice string
}

// Open starts the node unless it runs, with the images of the given Flink versions.
func Open(ctx context.Context, sluice string, flinkVersions ...string) (t *Testbed, err error) {
	t = &Testbed{Sluice: sluice}
	if t.Lab, err = lab.Open(); err != nil {
		return nil, err
	}
	if t.Node, err = t.Lab.Up(ctx, flinkVersions...); err != nil {
		return nil, err
	}
	if err := t.connect(ctx); err != nil {
		return nil, errors.Join(err, t.Close(context.WithoutCancel(ctx)))
	}
	return t, nil
}

func (t *Testbed) connect(ctx context.Context) error {
	config, err := clientcmd.BuildConfigFromFlags("", t.Node.Kubeconfig())
	if err != nil {
		return err
	}
	config.QPS = -1
	t.Client, t.Resources = kubernetes.NewForConfigOrDie(config), dynamic.NewForConfigOrDie(config)
	t.ToPods = &http.Client{Transport: &http.Transport{DialContext: t.Node.Dial}}
	return t.Install(ctx)
}

// Install puts Sluice's CRDs in the place of any others.
func (t *Testbed) Install(ctx context.Context) error {
	if output, err := exec.CommandContext(ctx, t.Sluice, "install", "--take-over", "--kubeconfig", t.Node.Kubeconfig()).CombinedOutput(); err != nil {
		return fmt.Errorf("sluice install: %w\n%s", err, output)
	}
	return nil
}

// FlinkAt returns a client for the JobManager in a pod.
func (t *Testbed) FlinkAt(pod corev1.Pod) *flinkclient.Client {
	return flinkclient.New("http://"+net.JoinHostPort(pod.Status.PodIP, "8081"), t.ToPods)
}

// Close leaves the node as it was found.
func (t *Testbed) Close(ctx context.Context) error {
	if t.Node.Started() {
		return t.Lab.Down(ctx)
	}
	return nil
}
