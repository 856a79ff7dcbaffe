package apache

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

const firstVertex, secondVertex = "0123456789abcdef0123456789abcdef", "fedcba9876543210fedcba9876543210"

func TestAutoscalerKeysRedeployNothing(t *testing.T) {
	for _, kind := range []string{DeploymentKind, SessionJobKind} {
		equal(t, kind, valid(t, kind).Intent.Revision, valid(t, kind, autoscaler(`metrics.window: 1 min`), `job: {autoscalerResetNonce: 1}`).Intent.Revision)
	}
}

func TestWhoAddsTaskManagersForTheAutoscaler(t *testing.T) {
	on := autoscaler(``)
	for want, spec := range map[model.TaskManagerPool]model.Spec{
		{AddedBy: model.ByFlink}:                valid(t, DeploymentKind, on),
		{AddedBy: model.BySluice}:               valid(t, DeploymentKind, on, `mode: standalone`),
		{AddedBy: model.ByNobody}:               valid(t, DeploymentKind, on, `mode: standalone, taskManager: {replicas: 2}`),
		{AddedBy: model.ByFlink, Shared: true}:  onSessionCluster(t, []string{on}),
		{AddedBy: model.ByNobody, Shared: true}: onSessionCluster(t, []string{`mode: standalone`}, on),
	} {
		got := spec.Intent.Autoscaler.TaskManagers
		equal(t, "the TaskManagers", want, model.TaskManagerPool{AddedBy: got.AddedBy, Shared: got.Shared})
	}
}

func TestAnAutoscaledClusterOfFlink2GetsTheAdaptiveScheduler(t *testing.T) {
	settingsAt := func(sizes model.Vertices, patches ...string) map[string]string {
		return valid(t, DeploymentKind, append(patches, autoscaler(``))...).Layout(model.Cluster{Autoscaled: model.Autoscaled{Vertices: sizes}}).JobManager.Pod.Settings
	}
	const flink2, sizes = `flinkVersion: v2_0`, firstVertex + ":3"
	equal(t, "before a step", "", settingsAt("", flink2)[flinkconf.SchedulerKey])
	equal(t, "after a step", "adaptive", settingsAt(sizes, flink2)[flinkconf.SchedulerKey])
	equal(t, "on Flink 1", "", settingsAt(sizes)[flinkconf.SchedulerKey])
	equal(t, "the overrides", sizes+","+secondVertex+":5",
		settingsAt(sizes, flinkKeys(flinkconf.VertexOverridesKey+`: "`+firstVertex+`:9,`+secondVertex+`:5"`))[flinkconf.VertexOverridesKey])
}

func TestATakeoverKeepsTheAutoscalersSizes(t *testing.T) {
	const sizes = firstVertex + ":3," + secondVertex + ":5"
	existing := dialects.ExistingChildren{SessionCluster: manifest(t, DeploymentKind, session, autoscaler(``))}
	for kind, c := range map[string]struct {
		adopter dialects.Adopter
		own     string
	}{DeploymentKind: {Deployment{}, autoscaler(``)}, SessionJobKind: {SessionJob{options}, ``}} {
		r, deployed := manifest(t, kind, c.own), manifest(t, kind, c.own, flinkKeys(flinkconf.VertexOverridesKey+`: "`+sizes+`"`))
		r.Status = dialects.Encode(CommonStatus{
			JobStatus: JobStatus{JobID: "job"}, ReconciliationStatus: ReconciliationStatus{State: LifecycleDeployed, LastReconciledSpec: specRecord(deployed.Spec, false)},
		})
		got := c.adopter.AdoptionCandidate(r, existing)
		equal(t, kind+" is adopted as it is", "", got.Obstacle+got.Difference)
		equal(t, kind, model.Autoscaled{Vertices: sizes, Slots: 5}, got.Autoscaled)
	}
}

func TestATakeoverReadsTheAutoscalersHistory(t *testing.T) {
	pack := func(text string) string {
		var packed bytes.Buffer
		zipper := gzip.NewWriter(&packed)
		_, _ = zipper.Write([]byte(text))
		_ = zipper.Close()
		return base64.StdEncoding.EncodeToString(packed.Bytes())
	}
	data := map[string]string{
		"scalingHistory": pack(firstVertex + `:
  "2026-01-01T11:00:00Z": {currentParallelism: 4, newParallelism: 3, metrics: {TRUE_PROCESSING_RATE: {average: Infinity}}}
  "2026-01-01T10:00:00.5Z": {currentParallelism: 1, newParallelism: 4, metrics: {TRUE_PROCESSING_RATE: {average: 99.5}}}
  yesterday: {currentParallelism: 1, newParallelism: 4}`),
		"scalingTracking": pack(`scalingRecords: {"2026-01-01T10:00:00.5Z": {restartDuration: 42.25}}`),
	}
	ten := time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)
	equal(t, "the steps", []model.ScalingStep{
		{At: ten.Add(time.Second / 2), Kind: model.StepUp, Result: model.StepAdopted, Took: 42 * time.Second, Changes: []model.VertexChange{{ID: firstVertex, From: 1, To: 4, Capacity: 99.5}}},
		{At: ten.Add(time.Hour), Kind: model.StepDown, Result: model.StepAdopted, Changes: []model.VertexChange{{ID: firstVertex, From: 4, To: 3}}},
	}, Deployment{}.ScalingSteps(data))
	equal(t, "the steps of a damaged history", nil, Deployment{}.ScalingSteps(map[string]string{"scalingHistory": data["scalingHistory"][:12]}))
}
