package sim

import (
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/dialects/flinkapplication"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

// remembering is a real dialect that translates each manifest only once, to save time.
type remembering struct {
	dialects.Dialect
	translated map[translation]model.Spec
}

type translation struct {
	uid, spec string
}

func newDialect(w *world) dialects.Dialect {
	options := dialects.Options{Timing: timing}
	if w.chance(0.2) {
		options.IngressHostFormat = "{{$jobCluster}}.example.com"
	}
	return remembering{flinkapplication.Dialect{Options: options}, map[translation]model.Spec{}}
}

func (d remembering) Translate(r *kube.Resource) model.Spec {
	key := translation{string(r.UID), string(r.Spec)}
	spec, known := d.translated[key]
	if !known {
		spec = d.Dialect.Translate(r)
		d.translated[key] = spec
	}
	spec.Intent.Generation, spec.Intent.Deleting = r.Generation, r.DeletionTimestamp != nil
	return spec
}
