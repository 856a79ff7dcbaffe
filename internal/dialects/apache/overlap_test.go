package apache

import (
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const (
	overlap = `flinkConfiguration: {sluice.rollout: overlap}`
	replace = `flinkConfiguration: {sluice.rollout: replace}`
)

// claiming is a manifest whose job overlaps on a session cluster.
const claiming = `mode: standalone, flinkConfiguration: {execution.state-recovery.claim-mode: CLAIM}`

func TestOverlapKeepsTheMode(t *testing.T) {
	for fields, taskManagers := range map[string]int32{``: 0, standalone: 2} {
		i := valid(t, DeploymentKind, overlap, fields).Intent
		if i.Rollout != model.Overlap || i.Preflight != model.PreflightPlan || i.Launch != model.LaunchAsApplication || i.Native != (fields == "") || !i.NamedByID {
			t.Errorf("%s: got %+v", fields, i)
		}
		equal(t, "TaskManagers", taskManagers, i.TaskManagers)
		if i.Revision == valid(t, DeploymentKind, fields).Intent.Revision {
			t.Error("the key is no part of the revision")
		}
	}
	equal(t, "replace is the default", valid(t, DeploymentKind).Intent, valid(t, DeploymentKind, replace).Intent)
	restoring := valid(t, DeploymentKind, overlap, flinkKeys(`sluice.preflight: restore`))
	equal(t, "the preflight", model.PreflightRestore, restoring.Intent.Preflight)
	equal(t, "the revision with another preflight", valid(t, DeploymentKind, overlap).Intent.Revision, restoring.Intent.Revision)
	equal(t, "the launch of a job that claims its state", model.LaunchByREST, valid(t, DeploymentKind, overlap, claiming).Intent.Launch)
	equal(t, "the launch on an old Flink", model.LaunchByREST, valid(t, DeploymentKind, overlap, `flinkVersion: v1_17`).Intent.Launch)
	for length, want := range map[int]model.LaunchMode{36: model.LaunchAsApplication, 37: model.LaunchByREST} {
		r := manifest(t, DeploymentKind, overlap)
		r.Name = strings.Repeat("a", length)
		equal(t, "the launch of "+r.Name, want, translate(r).Intent.Launch)
	}
}

func TestAnOverlappingClusterOfTheFirstFormatStaysASessionCluster(t *testing.T) {
	spec := valid(t, DeploymentKind, overlap)
	equal(t, "its revision", "b9b9c541", spec.FirstFormatRevision())
	equal(t, "its jar", dialects.LinkedJar, spec.Program.Jar)
	old := spec.Layout(model.Cluster{ID: "b9b9c541", NamedByID: true, Launch: model.LaunchByREST})
	equal(t, "its target", "remote", old.JobManager.Pod.Settings["execution.target"])
	equal(t, "its TaskManagers", int32(2), old.TaskManagers.Replicas)
}

func TestAFleetsDefaultGivesWayWhereAJobCannotOverlap(t *testing.T) {
	spec := under(t, flinkconf.Defaults{dialects.RolloutKey: "overlap"}, DeploymentKind, `podTemplate: {spec: {hostNetwork: true}}`)
	equal(t, "the rollout", model.Replace, spec.Intent.Rollout)
	equal(t, "the problems", nil, spec.Problems)
	equal(t, "the warnings", []string{"spec.podTemplate.spec.hostNetwork"}, fieldsOf(spec.Warnings))
}

// The manifest may have changed since a cluster was made, even to a session cluster's.
func TestHAIdentityFollowsTheCluster(t *testing.T) {
	instance := model.Cluster{ID: "0123abcd", NamedByID: true}
	for _, fields := range []string{overlap, replace, session} {
		identity := valid(t, DeploymentKind, ha, fields).HAIdentity
		equal(t, fields, []string{"shop", "shop-0123abcd"}, []string{identity(model.Cluster{ID: instance.ID}), identity(instance)})
	}
	equal(t, "Flink's", "shop-0123abcd", valid(t, DeploymentKind, ha, overlap).Layout(instance).TaskManagers.Pod.Settings[flinkconf.ClusterIDKey])
}

func TestOverlapLinksTheJar(t *testing.T) {
	for fields, want := range map[string][]string{
		``:                                       {"/opt/shop.jar", dialects.UserLibFolder, ""},
		`job: {jarURI: "s3://b/shop.jar"}`:       {"s3://b/shop.jar", dialects.UserLibFolder, ""},
		`job: {jarURI: null}`:                    {"", dialects.UserLibFolder, ""},
		`job: {jarURI: "local:///a%20$(B).jar"}`: {"/a $$(B).jar", dialects.UserLibFolder, ""},
		flinkKeys(`pipeline.classpaths: ["file:///a.jar", "file:///b/"]`): {"/opt/shop.jar", dialects.UserLibFolder, flinkconf.JoinList([]string{"file:///a.jar", "file:///b/"})},
	} {
		pod := layout(t, overlap, claiming, fields, `job: {args: [a]}`).JobManager.Pod
		equal(t, fields, want, slices.Concat(flinkOf(pod).Args[5:], pod.Arguments))
	}
}

func TestWhatCannotOverlapIsToldWhy(t *testing.T) {
	const hostPort = `{podTemplate: {spec: {containers: [{name: flink-main-container, ports: [{containerPort: 1, hostPort: 1}]}]}}}`
	for fields, want := range map[string]string{
		session:                                 keyField(dialects.RolloutKey),
		flinkKeys(`sluice.rollout: blue-green`): keyField(dialects.RolloutKey),
		`flinkVersion: v1_18, job: {jarURI: "s3://b/shop.jar"}`: "spec.job.jarURI",
		`flinkVersion: v1_17, job: {args: [-py, shop.py]}`:      "spec.job",
		flinkKeys(hostNetworkKey + `: true`):                    keyField(hostNetworkKey),
		`podTemplate: {spec: {hostNetwork: true}}`:              "spec.podTemplate.spec.hostNetwork",
		`taskManager: ` + hostPort:                              "spec.taskManager.podTemplate.spec.containers[0].ports[0].hostPort",
	} {
		equal(t, fields, []string{want}, fieldsOf(translate(manifest(t, DeploymentKind, overlap, fields)).Problems))
	}

	for fields, want := range map[string]string{
		reactive:                              "spec.flinkConfiguration.scheduler-mode",
		flinkKeys(`web.submit.enable: false`): keyField("web.submit.enable"),
		flinkKeys(`user.artifacts.artifact-list: "s3://b/a.jar"`):              keyField("user.artifacts.artifact-list"),
		`job: {jarURI: null}, ` + flinkKeys(`pipeline.jars: "local:///a.jar"`): keyField(jarsKey),
	} {
		valid(t, DeploymentKind, overlap, fields)
		equal(t, fields, []string{want}, fieldsOf(translate(manifest(t, DeploymentKind, overlap, claiming, fields)).Problems))
	}

	equal(t, "a session job", []string{keyField(dialects.RolloutKey)}, fieldsOf(translate(manifest(t, SessionJobKind, overlap)).Problems))
	equal(t, "a blue/green deployment", []string{`spec.template.spec.flinkConfiguration["sluice.rollout"]`}, fieldsOf(translate(manifest(t, BlueGreenKind, inTemplate(overlap))).Problems))
	valid(t, DeploymentKind, session, replace)
	valid(t, SessionJobKind, replace)
	valid(t, BlueGreenKind, inTemplate(replace))
}
