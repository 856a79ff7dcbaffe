package flinkapplication

import (
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// inPlaceHash digests every field that cannot change without a new cluster. A change to its form would restart every job.
func (a *application) inPlaceHash() (string, error) {
	return dialects.Fingerprint(struct {
		Spec                Deployment        `json:"spec"`
		ProcessMemory       bool              `json:"processMemory"`
		Labels              map[string]string `json:"labels,omitempty"`
		Annotations         map[string]string `json:"annotations,omitempty"`
		ContainerNameFormat string            `json:"containerNameFormat,omitempty"`
		SchedulerName       string            `json:"schedulerName,omitempty"`
	}{a.Deployment, a.processMemory, a.labels, a.annotations, a.options.ContainerNameFormat, a.options.SchedulerName})
}

func (a *application) revision(inPlaceHash string) string {
	return model.Digest(dialects.RevisionDigits, inPlaceHash, strconv.Itoa(int(a.Parallelism)))
}

// firstFormatRevision returns the name that revision format 1 gave to the manifest. It counted the autoscaler's keys among Flink's.
func (a *application) firstFormatRevision() string {
	first := *a
	first.FlinkConfig = flinkconf.Settings(labels.Merge(labels.Set(a.FlinkConfig), labels.Set(a.autoscalerKeys)))
	inPlaceHash, _ := first.inPlaceHash() // A manifest that was stored has one.
	return a.revision(inPlaceHash)
}
