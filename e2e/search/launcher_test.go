//go:build e2e

package search_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/launcher"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

// held is a standalone application cluster whose job the launcher holds back.
type held struct {
	application
	file string
}

// hold starts a cluster that has the job's jar in one of Flink's folders, lib or usrlib.
func (f flink) hold(t *testing.T, jarFolder string, hold launcher.Hold, args ...string) held {
	t.Helper()
	jar, err := f.lab.LedgerJar(t.Context(), f.version)
	must(t, err)
	folder := t.TempDir()
	class, err := base64.StdEncoding.DecodeString(launcher.EncodedClass())
	must(t, err)
	write(t, filepath.Join(folder, "classes", launcher.Class+".class"), class)
	// Flink looks for usrlib beside lib.
	libraries, err := filepath.Glob(filepath.Join(f.home, "lib", "*.jar"))
	must(t, err)
	link := func(target, in string) {
		must(t, os.MkdirAll(filepath.Join(folder, in), 0o755))
		must(t, os.Symlink(target, filepath.Join(folder, in, filepath.Base(target))))
	}
	for _, library := range libraries {
		link(library, "lib")
	}
	link(jar, jarFolder)
	f.env = append(slices.Clone(f.env), "YARN_CONF_DIR="+filepath.Join(folder, "classes"), "FLINK_LIB_DIR="+folder+"/lib/")
	hold.WarmUpJob, hold.Slots, hold.File = model.WarmUpJob, 1, filepath.Join(folder, "release")
	settings := []string{"state.backend=rocksdb", "state.checkpoints.dir=file://" + folder, "resourcemanager.taskmanager-timeout=3000"}
	return held{f.startApplication(t, folder, settings, slices.Concat([]string{"--job-classname", launcher.Class}, hold.Options(), []string{"--"}, args)...), hold.File}
}

// awaitWarmUps also checks that no other job is listed.
func (h held) awaitWarmUps(t *testing.T, count int) {
	t.Helper()
	await(t, "the warm-up jobs", func() bool {
		jobs, _ := h.Jobs(t.Context())
		for _, job := range jobs {
			if job.Name != model.WarmUpJob || job.State == flinkclient.JobFailed {
				t.Fatalf("before the release, Flink lists %+v", job)
			}
		}
		if !h.jobManager.Running() {
			t.Fatal("the JobManager has ended")
		}
		return len(slices.DeleteFunc(jobs, func(job flinkclient.Job) bool { return job.State != flinkclient.JobFinished })) >= count
	})
}

// release returns the statistics of the job once it has a checkpoint.
func (h held) release(t *testing.T, path string, allowNonRestoredState bool) (stats flinkclient.Checkpoints) {
	t.Helper()
	write(t, h.file+".new", []byte(launcher.Release(path, allowNonRestoredState)))
	must(t, os.Rename(h.file+".new", h.file))
	await(t, "a checkpoint of the job", func() bool {
		stats, _ = h.Checkpoints(t.Context(), jobID)
		return stats.Latest != nil
	})
	return stats
}

func TestTheLauncherHoldsAJobUntilItsStateIsNamed(t *testing.T) {
	// It reaches into Flink, so it is tried on all versions.
	onFlinks(t, lab.AllFlinkVersions(), func(t *testing.T, f flink) {
		output := filepath.Join(t.TempDir(), "ledger")
		ranMain := func() bool {
			_, err := os.Stat(output + ".note")
			return err == nil
		}
		savepoints := filepath.Join(t.TempDir(), `the job's "savepoints"`)

		t.Run("before main()", func(t *testing.T) {
			first := f.hold(t, "usrlib", launcher.Hold{EntryClass: ledger.Class, BeforeMain: true}, "--ledger", output, "--note", "first")
			if first.awaitWarmUps(t, 1); ranMain() {
				t.Error("main() has run")
			}
			if stats := first.release(t, "", false); stats.LastRestore != nil {
				t.Errorf("the job has restored %+v", stats.LastRestore)
			}
			_, err := first.TriggerSavepoint(t.Context(), jobID, flinkclient.SavepointRequest{Directory: "file://" + savepoints})
			must(t, err)
			await(t, "the savepoint", func() bool { return len(metadataFiles(t, savepoints)) == 1 })
		})
		t.Run("at the submission", func(t *testing.T) {
			must(t, os.Remove(output+".note"))
			second := f.hold(t, "usrlib", launcher.Hold{}, "--ledger", output, "--note", "second", "--uid", "other")
			if second.awaitWarmUps(t, 2); !ranMain() {
				t.Error("main() has not run")
			}
			savepoint := "file:" + filepath.Dir(metadataFiles(t, savepoints)[0])
			if stats := second.release(t, savepoint, true); stats.LastRestore == nil || stats.LastRestore.Path != savepoint {
				t.Errorf("the job has restored %+v, want %s", stats.LastRestore, savepoint)
			}
		})
		t.Run("a main() that fails, in a jar among Flink's own", func(t *testing.T) {
			third := f.hold(t, "lib", launcher.Hold{}, "--wrong").jobManager
			if code := third.ExitCode(); code != 1 || !strings.HasSuffix(third.Output(), "Caused by: java.lang.IllegalArgumentException: --wrong is not a flag with a value\n") {
				t.Errorf("the JobManager has ended with code %d, and its log does not end with the cause", code)
			}
		})
	})
}
