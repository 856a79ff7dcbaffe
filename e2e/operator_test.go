//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// newNamespace returns a namespace that lasts as long as the test.
func newNamespace(t *testing.T) string {
	t.Helper()
	namespace, err := client.CoreV1().Namespaces().Create(t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"}}, metav1.CreateOptions{})
	must(t, err)
	t.Cleanup(func() {
		must(t, client.CoreV1().Namespaces().Delete(context.Background(), namespace.Name, metav1.DeleteOptions{}))
	})
	return namespace.Name
}

// operator is one `sluice run`, which can be started again. Its log is shown if the test fails.
type operator struct {
	t       *testing.T
	program string
	args    []string
	log     string
	// inside runs it in the node's network, where it reaches pods as it would from a pod.
	inside  bool
	process *exec.Cmd
}

func startOperator(t *testing.T, namespace string, inside bool, flags ...string) *operator {
	t.Helper()
	return startOperatorFrom(t, binary, namespace, inside, flags...)
}

func startOperatorFrom(t *testing.T, program, namespace string, inside bool, flags ...string) *operator {
	t.Helper()
	folder := t.TempDir()
	o := &operator{t: t, program: program, inside: inside, log: filepath.Join(folder, "log"), args: append([]string{
		"run", "--kubeconfig", node.Kubeconfig(), "--namespace", namespace, "--data-dir", folder,
		"--metrics-listen=", "--log-format=console", "--stability-window=3s",
	}, flags...)}
	o.start()
	t.Cleanup(func() {
		o.stop()
		log, _ := os.ReadFile(o.log)
		if bytes.Contains(log, []byte("\tpanic\t")) {
			t.Error("a step panicked")
		}
		if t.Failed() || os.Getenv("SLUICE_E2E_LOGS") != "" {
			t.Logf("the log of sluice run:\n%s", log)
		}
	})
	return o
}

func (o *operator) start() {
	o.t.Helper()
	log, err := os.OpenFile(o.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		o.t.Error(err)
		return
	}
	defer log.Close()
	if o.process = exec.Command(o.program, o.args...); o.inside {
		o.process = node.Command(context.Background(), o.program, append(o.args, "--flink-access=direct")...)
		// From there the other operators seem dead, and it would sweep away the notes by which commands find them.
		o.process.Env = append(os.Environ(), "XDG_CACHE_HOME="+filepath.Dir(o.log))
	}
	o.process.Dir, o.process.Stdout, o.process.Stderr = filepath.Dir(o.program), log, log
	if err := o.process.Start(); err != nil {
		o.t.Error(err)
	}
}

func (o *operator) stop() {
	o.signal(syscall.SIGCONT)
	o.signal(syscall.SIGTERM)
	if err := o.process.Wait(); err != nil {
		o.t.Errorf("sluice run ended with %v", err)
	}
}

// without has something happen while no operator runs.
func (o *operator) without(action func()) {
	o.stop()
	defer o.start()
	action()
}

func (o *operator) signal(signal syscall.Signal) {
	if err := o.process.Process.Signal(signal); err != nil {
		o.t.Errorf("sending %s to sluice run: %v", signal, err)
	}
}

// starts counts how often it has got as far as operating.
func (o *operator) starts() int {
	log, _ := os.ReadFile(o.log) // A log that is not there counts none.
	return bytes.Count(log, []byte("\toperating\t"))
}

func (o *operator) lastLogged() time.Time {
	info, err := os.Stat(o.log)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (o *operator) kill() {
	o.signal(syscall.SIGKILL)
	_ = o.process.Wait() // It reports the signal.
}
