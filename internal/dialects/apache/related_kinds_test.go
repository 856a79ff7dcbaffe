package apache

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

func onSessionCluster(t *testing.T, host []string, guest ...string) model.Spec {
	t.Helper()
	spec := SessionJob{options}.TranslateOn(manifest(t, SessionJobKind, guest...), manifest(t, DeploymentKind, append([]string{session}, host...)...))
	equal(t, "the revision without the session cluster", translate(manifest(t, SessionJobKind, guest...)).Intent.Revision, spec.Intent.Revision)
	return spec
}

func TestASessionJobInheritsFromItsSessionCluster(t *testing.T) {
	spec := onSessionCluster(t,
		[]string{folders, adaptive, `image: a b`, operator(`job.restart.failed: true, job.savepoint-on-deletion: true, unknown: 1, user.artifacts.http.header: "A:Bearer one1"`)},
		operator(`job.savepoint-on-deletion: false`), flinkKeys(`a: b`),
		`job: {upgradeMode: last-state, entryClass: M, args: [x], jarURI: "https://me:two2@example.com/a.jar?sig=three%203"}`)
	equal(t, "findings", nil, slices.Concat(spec.Problems, spec.Warnings))
	equal(t, "program", model.Program{
		Jar: "https://me:two2@example.com/a.jar?sig=three%203", EntryClass: "M", Args: []string{"x"}, Headers: map[string]string{"A": "Bearer one1"},
		Settings: map[string]string{"a": "b", jobNameKey: "shop", dialects.IntervalKey: "5 min"},
	}, spec.Program)
	equal(t, "secrets", []string{"Bearer one1", "me:two2", "one1", "three 3", "three%203", "two2"}, spec.Secrets)
	equal(t, "labels", map[string]string{"target.session": "mall"}, spec.Labels(nil))
	if i := spec.Intent; i.SessionCluster != "mall" || i.Flink != "" || i.Rollout != model.Overlap || !i.Recovery.RestartFailed || i.OnDelete != model.DeleteWithCancel ||
		!i.Adaptive || i.TaskManagers != 0 || spec.Layout != nil || spec.ChildLabels != nil || spec.SessionClusterKind != DeploymentKind {
		t.Errorf("got %+v", spec)
	}
}

func TestWhatASessionJobSendsToFlink(t *testing.T) {
	const lastState = `job: {upgradeMode: last-state}`
	got := onSessionCluster(t, []string{flinkKeys(`pipeline.name: a, execution.checkpointing: {interval: 1s, dir: /c}`)}, lastState, folders).Program
	equal(t, "settings", map[string]string{"state.checkpoints.dir": "s3://b/c", "execution.checkpointing.dir": "s3://b/c", "state.savepoints.dir": "s3://b/s"}, got.Settings)
	equal(t, "folder", "s3://b/s", got.SavepointFolder)

	old := onSessionCluster(t, []string{`flinkVersion: v1_16`}, flinkKeys(`a: b`))
	equal(t, "settings for 1.16", nil, old.Program.Settings)
	equal(t, "warnings for 1.16", []string{"spec.flinkConfiguration"}, fieldsOf(old.Warnings))
}

func TestRulesThatNeedTheSessionCluster(t *testing.T) {
	const savepoint = `job: {upgradeMode: savepoint}`
	valid(t, SessionJobKind, savepoint)
	for _, row := range []struct{ session, guest, want []string }{
		{[]string{folders}, []string{savepoint}, nil},
		{nil, []string{savepoint, folders}, nil},
		{nil, []string{savepoint}, []string{"spec.job.upgradeMode"}},
		{[]string{`flinkVersion: v1_16`}, []string{savepoint, folders}, []string{"spec.job.upgradeMode"}},
		{[]string{`job: {parallelism: 1}`}, nil, []string{"spec.deploymentName"}},
		{[]string{operator(`savepoint.history.max.age: 30 dyas`)}, nil, []string{"spec.deploymentName"}},
	} {
		equal(t, fmt.Sprint(row.guest, row.session), row.want, fieldsOf(onSessionCluster(t, row.session, row.guest...).Problems))
	}
}

func TestASessionJobsSavepointsFallBackOnItsCheckpointFolder(t *testing.T) {
	own := flinkKeys(`state.checkpoints.dir: /c`)
	equal(t, "with no other", "/c", onSessionCluster(t, nil, own).Program.SavepointFolder)
	equal(t, "with the cluster's", "", onSessionCluster(t, []string{folders}, own).Program.SavepointFolder)
}

func TestASnapshotThatAnotherOperatorTookIsAdopted(t *testing.T) {
	r := manifest(t, SnapshotKind)
	r.Status = []byte(`{"state": "COMPLETED", "path": "/theirs", "resultTimestamp": "2026-01-02T12:00:00Z"}`)
	if request := translate(r).Intent.Snapshot; !request.Exists || request.Path != "/theirs" || !request.TakenAt.Equal(noon) {
		t.Errorf("got %+v", request)
	}
}

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func TestASnapshotsResourceRequestsWhatWasDue(t *testing.T) {
	job := manifest(t, SessionJobKind, operator(`savepoint.dispose-on-delete: true`))
	for name, row := range map[string]struct {
		snapshot model.Snapshot
		order    model.SnapshotSpec
	}{
		"shop-savepoint-periodic-1767355200000": {
			model.Snapshot{Kind: model.FromSavepoint, Trigger: model.Periodic, Native: true}, model.SnapshotSpec{Native: true, Dispose: true, Retries: 2}},
		"shop-savepoint-upgrade-1767355200000": {
			model.Snapshot{Kind: model.FromSavepoint, Trigger: model.Upgrade, Path: "/s"}, model.SnapshotSpec{Path: "/s", Exists: true, TakenAt: noon, Dispose: true, Retries: -1}},
		"shop-checkpoint-manual-1767355200000": {
			model.Snapshot{Kind: model.FromCheckpoint, Trigger: model.Manual}, model.SnapshotSpec{Retries: 2}},
	} {
		row.snapshot.DueAt, row.order.Kind, row.order.Trigger = noon, row.snapshot.Kind, row.snapshot.Trigger
		r := render.Snapshot(job, SnapshotKind, translate(job).SnapshotManifest(row.snapshot))
		spec := translate(r)
		equal(t, "name", name, r.Name)
		equal(t, name, model.Intent{Machine: model.SnapshotMachine, Snapshot: row.order, Timing: options.Timing, Fields: model.Fields{Reference: "spec.jobReference"}}, spec.Intent)
		equal(t, "subject", model.Ref{Kind: SessionJobKind, Name: "shop"}, spec.SnapshotOf)
		equal(t, "labels", map[string]string{
			"snapshot.type": upper(row.order.Kind), "snapshot.trigger-type": upper(row.order.Trigger), "snapshot.state": "TRIGGER_PENDING",
			"job-reference.kind": SessionJobKind, "job-reference.name": "shop",
		}, spec.Labels(&model.State{}))
	}
	equal(t, "the defaults", model.SnapshotSpec{Kind: model.FromSavepoint, Trigger: model.Manual, Dispose: true, Retries: -1}, valid(t, SnapshotKind).Intent.Snapshot)
}

func TestTheSnapshotOfAJobWithALongName(t *testing.T) {
	job := manifest(t, SessionJobKind)
	job.Name = strings.Repeat("a.", 126) + "a"
	got := translate(job).SnapshotManifest(model.Snapshot{Kind: model.FromCheckpoint, Trigger: model.Periodic, DueAt: noon})
	if _, labelled := got.Labels[referenceNameLabel]; labelled || len(validation.IsDNS1123Subdomain(got.Name)) > 0 {
		t.Errorf("got %s with %v", got.Name, got.Labels)
	}
}

func TestBlueGreen(t *testing.T) {
	const fields = `restartNonce: 1, ingress: {template: example.com}, future: 1, job: {upgradeMode: savepoint, initialSavepointPath: /first, savepointRedeployNonce: 2}`
	spec := valid(t, BlueGreenKind, inTemplate(folders), inTemplate(fields), inTemplate(flinkKeys(`rest.port: 80, execution.savepoint.path: /first`)),
		`ingress: {template: "{{name}}.example.com"}`,
		`configuration: {kubernetes.operator.bluegreen.deployment-deletion.delay: 2s, kubernetes.operator.bluegreen.reconciliation.reschedule-interval: "5000"}`)
	equal(t, "policy", model.BlueGreenPolicy{Template: spec.Intent.BlueGreen.Template, Grace: 10 * time.Minute, Overlap: 2 * time.Second}, spec.Intent.BlueGreen)
	equal(t, "poll", 5*time.Second, spec.Intent.Timing.Poll)
	equal(t, "nonces", model.Nonces{Restart: "1", Redeploy: "2"}, spec.Intent.Nonces)
	equal(t, "restore", model.RestorePolicy{From: "/first", FromNeedsNonce: true}, spec.Intent.Restore)
	equal(t, "ingress", &model.Ingress{Name: "shop", Host: "shop.example.com", Service: "shop-green-rest", Port: 80}, spec.Ingress(model.Green))

	for _, from := range []string{"", "/later"} {
		suspended := from == ""
		r := render.BlueGreenChild(manifest(t, BlueGreenKind), &spec, model.Child{Colour: model.Green, From: from}, suspended)
		child := translate(r)
		if i := child.Intent; r.Name != "shop-green" || r.Labels[colourLabel] != "GREEN" || members(r.Spec)["future"] == nil || i.Invalid != "" ||
			i.Revision != spec.Intent.Revision || i.Restore.From != from || i.Suspend != suspended || i.Nonces != (model.Nonces{Restart: "1"}) ||
			child.Ingress("").Host != "green-example.com" {
			t.Errorf("from %q: got %s", from, r.Spec)
		}
	}

	base, edited := valid(t, BlueGreenKind).Intent, valid(t, BlueGreenKind, inTemplate(operator(`job.restart.failed: true`))).Intent
	if base.Revision != edited.Revision || base.BlueGreen.Template == edited.BlueGreen.Template {
		t.Errorf("an edit for the active child leads from %+v to %+v", base, edited)
	}
}
