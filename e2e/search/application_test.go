//go:build e2e

package search_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/testing/lab/servers"
)

// application is a standalone cluster in application mode.
type application struct {
	*flinkclient.Client
	jobManager, taskManager *servers.Process
}

// startApplication gives the JobManager the arguments, and both processes the settings.
func (f flink) startApplication(t *testing.T, folder string, settings []string, args ...string) application {
	t.Helper()
	ports, err := servers.FreePorts(2)
	must(t, err)
	var common []string
	for _, setting := range append([]string{
		fmt.Sprint("rest.port=", ports[0]), fmt.Sprint("jobmanager.rpc.port=", ports[1]), "cluster.registration.error-delay=200", "io.tmp.dirs=" + folder,
		"execution.checkpointing.interval=1s",
	}, settings...) {
		common = append(common, "-D", setting)
	}
	start := func(script string, args ...string) *servers.Process {
		cmd := exec.Command(filepath.Join(f.home, "bin", script), slices.Concat([]string{"start-foreground"}, common, args)...)
		cmd.Dir, cmd.Env = folder, f.env
		process, err := servers.Start(cmd, filepath.Join(folder, script+".log"))
		must(t, err)
		t.Cleanup(func() {
			if process.Kill(); t.Failed() {
				t.Logf("%s:\n%s", script, process.Output())
			}
		})
		return process
	}
	return application{
		Client:      flinkclient.New("http://"+servers.Address(ports[0]), http.DefaultClient),
		taskManager: start("taskmanager.sh"), jobManager: start("standalone-job.sh", append([]string{"--job-id", jobID}, args...)...),
	}
}
