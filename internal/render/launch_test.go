package render

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

// waitingPod is the pod of a JobManager in application mode, with a folder for its volumes. Its Flink prints its arguments.
type waitingPod struct {
	*testing.T
	Cluster
	folder string
}

func newWaitingPod(t *testing.T, native bool, arguments ...string) waitingPod {
	t.Helper()
	if exec.Command("bash", "-c", "type mapfile").Run() != nil {
		t.Skip("the script needs bash 4, as Flink's image has")
	}
	l := waitingPod{t, configured(yamlPath, nil), t.TempDir()}
	l.Launch, l.Native = model.LaunchAsApplication, native
	pod := &l.Layout.JobManager.Pod
	pod.Template.Spec.Containers[0].Command, pod.Template.Spec.Containers[0].Args = []string{"printf", `%s\0`}, []string{"flink"}
	pod.Arguments = arguments
	for _, mount := range l.Workload(RoleJobManager, 1).Deployment.Spec.Template.Spec.Containers[0].VolumeMounts {
		l.must(os.MkdirAll(filepath.Join(l.folder, mount.MountPath), 0o755))
	}
	return l
}

func (l waitingPod) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// give writes launch options atomically, as the kubelet does.
func (l waitingPod) give(file string, order Launch) {
	l.Helper()
	draft := filepath.Join(l.folder, "draft")
	l.must(os.WriteFile(draft, []byte(l.LaunchOptions(order)), 0o644))
	l.must(os.Rename(draft, filepath.Join(l.folder, "sluice/orders", file)))
}

// container is one start of the pod's container.
type container struct {
	*exec.Cmd
	output *bufio.Reader
}

// start returns once the script waits.
func (l waitingPod) start() container {
	l.Helper()
	words := commandLine(l.Workload(RoleJobManager, 1).Deployment.Spec.Template)
	words[2] = strings.ReplaceAll(words[2], "/sluice/", "sluice/")
	cmd := exec.CommandContext(l.Context(), words[0], words[1:]...)
	cmd.Dir = l.folder
	output, err := cmd.StdoutPipe()
	l.must(err)
	l.must(cmd.Start())
	c := container{cmd, bufio.NewReader(output)}
	_, err = c.output.ReadString('\n')
	l.must(err)
	return c
}

func (l waitingPod) expectRuns(c container, want ...string) {
	l.Helper()
	printed, err := io.ReadAll(c.output)
	l.must(err)
	l.must(c.Wait())
	if got := strings.Split(string(bytes.TrimSuffix(printed, []byte{0})), "\x00"); !slices.Equal(got, want) {
		l.Errorf("it ran %q, want %q", got, want)
	}
}

func TestF29LaunchOptionsGoBeforeTheJobsArguments(t *testing.T) {
	const path, awkward = `s3://a b/$(C) * \n`, `-a "b" 'c'  #d; $(E) $$ $F *` + "\n"
	l := newWaitingPod(t, false, "--", awkward, "")
	c := l.start()
	l.give("own", Launch{JobID: "job", Path: path, AllowUnclaimed: true})
	l.expectRuns(c, "flink", "--job-id", "job", "--fromSavepoint", path, "--allowNonRestoredState", "--", awkward, "")
}

func TestNativeLaunchOptionsAreSettings(t *testing.T) {
	l := newWaitingPod(t, true)
	l.give("own", Launch{JobID: "job", Path: "a=b"})
	l.expectRuns(l.start(), "flink", "-D", "$internal.pipeline.job-id=job", "-D", "execution.savepoint.path=a=b", "-D", "execution.state-recovery.path=a=b")
}

func TestAPodsOwnLaunchOptionsAreGoodForOneStart(t *testing.T) {
	l := newWaitingPod(t, false)
	l.give("own", Launch{JobID: "own"})
	l.give("standing", Launch{JobID: "standing"})
	l.expectRuns(l.start(), "flink", "--job-id", "own")
	l.expectRuns(l.start(), "flink", "--job-id", "standing")
	l.expectRuns(l.start(), "flink", "--job-id", "standing")
}

func TestAnEmptyFileLaunchesNothing(t *testing.T) {
	l := newWaitingPod(t, false)
	// The kubelet writes one for an annotation that is not there.
	l.must(os.WriteFile(filepath.Join(l.folder, "sluice/orders/own"), nil, 0o644))
	l.give("standing", Launch{JobID: "standing"})
	l.expectRuns(l.start(), "flink", "--job-id", "standing")
}

func TestAJobManagerThatWaitsObeysSIGTERM(t *testing.T) {
	l := newWaitingPod(t, false)
	c := l.start()
	l.must(c.Process.Signal(syscall.SIGTERM))
	// A container's first process is spared any signal that it has no handler for. Here it would die of it, with no code.
	if err := c.Wait(); c.ProcessState.ExitCode() != 143 {
		t.Errorf("it ended with %v", err)
	}
}
