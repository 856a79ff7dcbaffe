//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
)

func (s *site) snapshotAPI() dynamic.ResourceInterface {
	return resources.Resource(apache.Snapshot{}.Kind().Resource()).Namespace(s.namespace)
}

func (s *site) snapshotResources(selector string) []apache.FlinkStateSnapshot {
	s.t.Helper()
	list, err := s.snapshotAPI().List(context.Background(), metav1.ListOptions{LabelSelector: selector})
	must(s.t, err)
	encoded, err := list.MarshalJSON()
	must(s.t, err)
	var decoded struct{ Items []apache.FlinkStateSnapshot }
	must(s.t, json.Unmarshal(encoded, &decoded))
	return decoded.Items
}

// stored reports whether the files of a savepoint are there.
func (s *site) stored(path string) bool {
	return slices.ContainsFunc(s.snapshots("savepoints/*"), func(found snapshot) bool { return found.path == path })
}

func periodicSavepoints(d deployment) {
	const periodic, interval = "snapshot.trigger-type=PERIODIC", operatorKey + "periodic.savepoint.interval"
	origin, taken := d.current().JobStatus.UpgradeSavepointPath, map[string]bool{}
	d.expectUndisturbed(func() {
		d.deploy(func(s *deploymentSpec) {
			s.FlinkConfiguration[interval], s.FlinkConfiguration[operatorKey+"savepoint.history.max.count"] = "2s", 2
		})
		d.eventually("four savepoints were taken", func() bool {
			for _, snapshot := range d.snapshotResources(periodic + ",snapshot.state=COMPLETED") {
				taken[snapshot.Status.Path] = true
			}
			return len(taken) >= 4
		})
		d.deploy(func(s *deploymentSpec) { delete(s.FlinkConfiguration, interval) })
	})

	d.eventually("two are left, beside the one that the job started from", func() bool {
		kept := d.snapshotResources(periodic)
		return len(kept) == 2 && d.stored(kept[0].Status.Path) && d.stored(kept[1].Status.Path) && d.savepoints() == 3
	})
	if !d.stored(origin) {
		d.t.Errorf("%s was disposed of", origin)
	}
}

func requestedSnapshots(d deployment) {
	request := func(name string, spec apache.SnapshotSpec) (*resident, string) {
		m := newManifest[apache.SnapshotSpec, apache.SnapshotStatus](d.site, apache.Snapshot{}.Kind(), name)
		spec.JobReference = &apache.JobReference{Kind: apache.DeploymentKind, Name: d.name}
		m.apply(func(s *apache.SnapshotSpec) { *s = spec })
		done := m.await(name+" has a result", func(s apache.SnapshotStatus) bool { return s.ResultTimestamp != "" })
		if done.State != apache.SnapshotCompleted {
			d.t.Fatalf("%s is %s: %s", name, done.State, done.Error)
		}
		return m.resident, done.Path
	}

	d.expectUndisturbed(func() {
		savepoint, path := request("savepoint", apache.SnapshotSpec{Savepoint: &apache.SavepointSpec{}})
		if path != d.newestSavepoint() {
			d.t.Errorf("the savepoint is %q, and the newest files are %s", path, d.newestSavepoint())
		}
		savepoint.startDeletion(metav1.DeletePropagationBackground)
		if savepoint.awaitGone(); d.stored(path) {
			d.t.Errorf("%s has outlived its resource", path)
		}

		// Its files are subsumed by the next checkpoint within seconds.
		_, path = request("checkpoint", apache.SnapshotSpec{Checkpoint: &apache.CheckpointSpec{}})
		if folder := "file:/data/checkpoints/" + d.current().JobStatus.JobID + "/chk-"; !strings.HasPrefix(path, folder) {
			d.t.Errorf("the checkpoint is %q, want one like %s", path, folder)
		}
	})
}
