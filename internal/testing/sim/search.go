package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/sim/flink"
)

// searchAnswer is what the program in a search pod writes.
type searchAnswer struct {
	Format             int           `json:"format"`
	Problem            string        `json:"problem"`
	Folders            []string      `json:"folders"`
	LocalFolders       []string      `json:"localFolders"`
	Timers             model.Timers  `json:"timers"`
	NoCheckpointFolder bool          `json:"noCheckpointFolder"`
	End                string        `json:"end"`
	Found              []searchFound `json:"found"`
}

type searchFound struct {
	Kind           model.RestoreKind `json:"kind"`
	Path           string            `json:"path"`
	Number         int64             `json:"number"`
	ModifiedMillis int64             `json:"modifiedMillis"`
	Stopped        bool              `json:"stopped"`
}

func (a *searchAnswer) add(snapshot flink.Snapshot) {
	found := searchFound{model.FromSavepoint, snapshot.Path, snapshot.ID, snapshot.Time.UnixMilli(), snapshot.Kind == flink.StopSavepoint}
	if snapshot.Kind == flink.Checkpoint {
		found.Kind = model.FromCheckpoint
	}
	a.Found = append(a.Found, found)
}

// search answers as the program in a search pod does. Like that, it goes by names.
func (c *cluster) search(pod *corev1.Pod) string {
	answer, storage := searchAnswer{Format: 2}, c.flink.Storage()
	args, settings := pod.Spec.Containers[0].Args, c.settingsOf(pod)
	jobID, hint := args[4], args[5]
	if c.unsearchable > 0 {
		answer.Problem = "the storage does not answer"
		return string(encode(answer))
	}
	if path := settings["sluice.search.check"]; path != "" {
		if snapshot, there := storage.Lookup(path); there && !flink.PodLocal(path) {
			answer.add(snapshot)
		}
		return string(encode(answer))
	}

	notBefore, _ := strconv.ParseInt(settings["sluice.search.not-before"], 10, 64) // None is 0.
	report := func(name string, folders ...string) {
		var found []flink.Snapshot
		for _, folder := range slices.DeleteFunc(folders, func(f string) bool { return f == "" }) {
			answer.Folders = append(answer.Folders, folder)
			for _, snapshot := range storage.List(folder) {
				if strings.HasPrefix(snapshot.Path, folder+name) && snapshot.Time.UnixMilli() >= notBefore {
					found = append(found, snapshot)
				}
			}
		}
		if len(found) > 0 {
			answer.add(slices.MaxFunc(found, func(a, b flink.Snapshot) int { return cmp.Compare(a.ID, b.ID) }))
			answer.add(slices.MaxFunc(found, func(a, b flink.Snapshot) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) }))
		}
	}
	report("/"+jobID+"/chk-", settings[checkpointFolderKey], hint)
	if settings["sluice.search.timers"] != "" && len(answer.Found) > 0 {
		answer.Timers = model.TimersInBackend
	}
	answer.NoCheckpointFolder = len(answer.Folders) == 0
	// The other folders stand for object storage.
	answer.LocalFolders = slices.DeleteFunc(slices.Clone(answer.Folders), func(folder string) bool { return !flink.PodLocal(folder) })
	report("/savepoint-"+jobID[:6]+"-", settings[savepointFolderKey], settings["sluice.search.savepoint-folder"])

	if archives := settings["jobmanager.archive.fs.dir"]; archives != "" && settings["sluice.search.end"] != "" {
		end, _ := storage.Archive(archives, jobID)
		answer.End = cmp.Or(string(end), string(model.JobRunning))
	}
	return string(encode(answer))
}
