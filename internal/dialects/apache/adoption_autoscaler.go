package apache

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

var _ = []dialects.AutoscalerAdopter{Deployment{}, SessionJob{}}

// splitAutoscaled takes a deployed spec apart into what the manifest had, and what Apache's autoscaler has laid over that.
func splitAutoscaled(translate func(*kube.Resource) model.Spec, r *kube.Resource, deployed json.RawMessage) (json.RawMessage, model.Autoscaled) {
	now, then := translate(r).Intent, translate(r.WithSpec(deployed)).Intent
	if now.Autoscaler == nil || then.Autoscaler == nil || then.Vertices == "" || then.Vertices == now.Vertices {
		return deployed, model.Autoscaled{}
	}
	chosen := model.Autoscaled{Vertices: then.Vertices, Slots: slices.Max(slices.Collect(maps.Values(then.Vertices.Map())))}
	spec, laidOver := members(deployed), []string{flinkconf.VertexOverridesKey}
	if own, tuned := now.Autoscaler.MemoryTuning.Manifest, then.Autoscaler.MemoryTuning.Manifest; own.Process > 0 && tuned.Process > 0 && own != tuned {
		chosen.Memory, laidOver = model.TunedMemory{TaskManagerMemory: tuned, From: own}, append(laidOver, "taskmanager.memory")
		role, ownRole := members(spec["taskManager"]), members(members(r.Spec)["taskManager"])
		role["resource"], role["resources"] = ownRole["resource"], ownRole["resources"]
		spec["taskManager"] = dialects.Encode(role)
	}
	settings, own := settingsOf(deployed), settingsOf(r.Spec)
	for _, key := range laidOver {
		settings.DeleteMap(key)
		for other, value := range own {
			if other == key || strings.HasPrefix(other, key+".") {
				settings[other] = value
			}
		}
	}
	spec["flinkConfiguration"] = dialects.Encode(settings)
	return dialects.Encode(spec), chosen
}

func settingsOf(spec json.RawMessage) flinkconf.Settings {
	return flatten(dialects.Decode[SessionJobSpec](&dialects.Findings{}, "spec", spec).FlinkConfiguration)
}

// AutoscalerConfigMap implements [dialects.AutoscalerAdopter].
func (Deployment) AutoscalerConfigMap(r *kube.Resource) string { return "autoscaler-" + r.Name }

// AutoscalerConfigMap implements [dialects.AutoscalerAdopter].
func (d SessionJob) AutoscalerConfigMap(r *kube.Resource) string {
	return Deployment(d).AutoscalerConfigMap(r)
}

// ScalingSteps implements [dialects.AutoscalerAdopter].
func (d SessionJob) ScalingSteps(data map[string]string) []model.ScalingStep {
	return Deployment(d).ScalingSteps(data)
}

// ScalingSteps implements [dialects.AutoscalerAdopter]. Apache's autoscaler lists its decisions by vertex, and then by their time.
func (Deployment) ScalingSteps(data map[string]string) []model.ScalingStep {
	steps, tracked := map[string]*model.ScalingStep{}, unpack(data["scalingTracking"]).Get("scalingRecords").Map()
	history := unpack(data["scalingHistory"]).Map()
	for _, id := range slices.Sorted(maps.Keys(history)) {
		for when, decision := range history[id].Map() {
			at, err := time.Parse(time.RFC3339Nano, when)
			change := model.VertexChange{ID: id, From: int32(decision.Get("currentParallelism").Int()), To: int32(decision.Get("newParallelism").Int())}
			if err != nil || change.From < 1 || change.To < 1 || !dialects.VertexID.MatchString(id) {
				continue
			}
			if capacity := decision.Get("metrics.TRUE_PROCESSING_RATE.average").Float(); capacity > 0 && !math.IsInf(capacity, 0) {
				change.Capacity = capacity
			}
			if steps[when] == nil {
				took := time.Duration(tracked[when].Get("restartDuration").Int()) * time.Second
				steps[when] = &model.ScalingStep{At: at.UTC().Truncate(time.Millisecond), Kind: model.StepDown, Result: model.StepAdopted, Took: max(took, 0)}
			}
			if steps[when].Changes = append(steps[when].Changes, change); change.To > change.From {
				steps[when].Kind = model.StepUp
			}
		}
	}
	var all []model.ScalingStep
	for _, when := range slices.Sorted(maps.Keys(steps)) {
		all = append(all, *steps[when])
	}
	slices.SortStableFunc(all, func(a, b model.ScalingStep) int { return a.At.Compare(b.At) })
	return all
}

// unpack reads YAML under gzip and base64. What cannot be read is empty, since a job does not depend on its history.
func unpack(packed string) gjson.Result {
	const limit = 4 << 20
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err != nil {
		return gjson.Result{}
	}
	text, _ := io.ReadAll(io.LimitReader(unzipped, limit))
	encoded, _ := yaml.YAMLToJSON(text)
	return gjson.ParseBytes(encoded)
}
