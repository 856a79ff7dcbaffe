//go:build e2e

package search_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/search"
)

func TestStateOfARealJob(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		root := filepath.Join(t.TempDir(), `the job's "state"`)
		checkpoints, savepoints := filepath.Join(root, "checkpoints"), filepath.Join(root, "savepoints")
		f.configure(t, "execution.checkpointing.dir: file://"+checkpoints)
		f.configure(t, "execution.checkpointing.savepoint-dir: file://"+savepoints)

		// The first run is lost, as a JobManager can be.
		_, kill := f.startLedger(t)
		await(t, "the third checkpoint", func() bool { return lastCheckpoint(t, checkpoints) >= 3 })
		kill()
		last := lastCheckpoint(t, checkpoints)
		checkpoint := filepath.Join(checkpoints, jobID, fmt.Sprint("chk-", last))
		addTruncatedSuccessors(t, checkpoint, last)

		found := f.search(t, search.Request{JobID: jobID})
		want := model.ObservedSearch{
			Folders: []string{"file://" + checkpoints, "file://" + savepoints},
			Found:   []model.Stored{restorePoint(t, model.FromCheckpoint, checkpoint, last)},
		}
		expect(t, found, want)

		// The second starts from what was found, and ends with a savepoint whose path nobody is told.
		client, _ := f.startLedger(t, "--fromSavepoint", found.Found[0].Path, "-Dexecution.checkpointing.dir=file://"+root+"/second")
		await(t, "a checkpoint of the restored job", func() bool { return lastCheckpoint(t, root+"/second") > last })
		savepoint := func(take func(context.Context, string, flinkclient.SavepointRequest) (string, error)) model.Stored {
			before := len(metadataFiles(t, savepoints))
			_, err := take(t.Context(), jobID, flinkclient.SavepointRequest{})
			must(t, err)
			await(t, "the savepoint", func() bool { return len(metadataFiles(t, savepoints)) > before })
			found := f.search(t, search.Request{JobID: jobID}).Found
			if len(found) != 2 || found[0].Kind != model.FromSavepoint || found[0].Number <= last || found[0].Stopped == nil {
				t.Fatalf("found %+v, want a savepoint after checkpoint %d, and that checkpoint", found, last)
			}
			return found[0]
		}
		if plain, final := savepoint(client.TriggerSavepoint), savepoint(client.Stop); *plain.Stopped || !*final.Stopped || final.Number <= plain.Number {
			t.Errorf("S17: the search does not tell %+v from that of the stop, %+v", plain, final)
		}
	})
}

func TestACheckpointTellsWhereRocksDBKeepsItsTimers(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		for factory, want := range map[string]model.Timers{"ROCKSDB": model.TimersInBackend, "HEAP": model.TimersOnHeap} {
			checkpoints := t.TempDir()
			_, kill := f.startLedger(t, "-Dexecution.checkpointing.dir=file://"+checkpoints, "-Dstate.backend.type=rocksdb", "-Dstate.backend.rocksdb.timer-service.factory="+factory)
			await(t, "a checkpoint", func() bool { return lastCheckpoint(t, checkpoints) >= 2 })
			kill()
			if got := f.search(t, search.Request{JobID: jobID, Folder: "file://" + checkpoints, FindTimers: true}).Timers; got != want {
				t.Errorf("with %s, got %q", factory, got)
			}
		}
	})
}

// A cluster in one process exits before it has archived its job, so the file is written here. A story on the node reads Flink's own.
func TestS23TheEndOfAJobIsInItsArchive(t *testing.T) {
	onEveryFlink(t, func(t *testing.T, f flink) {
		archives := t.TempDir()
		f.configure(t, "jobmanager.archive.fs.dir: file://"+archives)
		request := search.Request{JobID: jobID, FindEnd: true}
		if got := f.search(t, request); got.End != model.JobRunning {
			t.Errorf("before the job has ended, got %+v", got)
		}
		write(t, filepath.Join(archives, jobID), []byte(`{"archive":[{"path":"/jobs/overview","json":"{\"jobs\":[{\"state\":\"CANCELED\"}]}"}]}`))
		if got := f.search(t, request); got.End != model.JobCanceled {
			t.Errorf("after its cancellation, got %+v", got)
		}
	})
}

// startLedger runs the ledger job, and a cluster for it, in one process.
func (f flink) startLedger(t *testing.T, flags ...string) (client *flinkclient.Client, kill func()) {
	t.Helper()
	jar, err := f.lab.LedgerJar(t.Context(), f.version)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().(*net.TCPAddr)
	must(t, listener.Close())

	args := append([]string{
		"run", "--target", "local", "-D$internal.pipeline.job-id=" + jobID,
		"-Drest.bind-address=127.0.0.1", fmt.Sprint("-Drest.bind-port=", address.Port),
		"-Dexecution.checkpointing.interval=100ms", "-Dexecution.checkpointing.num-retained=3",
	}, flags...)
	var output bytes.Buffer
	cmd := exec.Command(filepath.Join(f.home, "bin", "flink"), append(args, jar)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Env = append(slices.Clone(f.env), "JVM_ARGS=-Djava.io.tmpdir="+t.TempDir())
	must(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(func() {
		kill()
		if t.Failed() {
			t.Logf("the job's output:\n%s", &output)
		}
	})
	return flinkclient.New("http://"+address.String(), http.DefaultClient), kill
}

// addTruncatedSuccessors adds later checkpoints whose metadata stops short, one at each possible byte.
func addTruncatedSuccessors(t *testing.T, checkpoint string, id int64) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(checkpoint, "_metadata"))
	must(t, err)
	for length := range content {
		id++
		binary.BigEndian.PutUint64(content[8:], uint64(id))
		snapshot(t, content[:length], filepath.Dir(checkpoint), fmt.Sprint("chk-", id))
	}
}

// lastCheckpoint is the highest number among the job's completed checkpoints, or zero.
func lastCheckpoint(t *testing.T, folder string) (last int64) {
	t.Helper()
	for _, file := range metadataFiles(t, filepath.Join(folder, jobID)) {
		number, err := strconv.ParseInt(strings.TrimPrefix(filepath.Base(filepath.Dir(file)), "chk-"), 10, 64)
		must(t, err)
		last = max(last, number)
	}
	return last
}

func metadataFiles(t *testing.T, folder string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder, "*", "_metadata"))
	must(t, err)
	return files
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 90*time.Second, true,
		func(context.Context) (bool, error) { return happened(), nil })
	if err != nil {
		t.Fatalf("waiting for %s: %v", what, err)
	}
}
