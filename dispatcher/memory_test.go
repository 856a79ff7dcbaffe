package dispatcher

import (
	"testing"

	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
)

func TestAnEditedScriptOutdatesAReading(t *testing.T) {
	last := reading{version: "7", input: model.Input{Spec: model.Intent{Revision: "a"}}}
	for name, c := range map[string]struct {
		version string
		intent  model.Intent
		same    bool
	}{
		"nothing":             {"7", model.Intent{Revision: "a"}, true},
		"the resource":        {"8", model.Intent{Revision: "a"}, false},
		"the script":          {"7", model.Intent{Revision: "b"}, false},
		"a missing ConfigMap": {"7", model.Intent{Revision: "a", Invalid: "it is gone"}, false},
	} {
		now := &resource.Resource{Object: &kube.Resource{}, Spec: model.Spec{Intent: c.intent}}
		if now.Object.ResourceVersion = c.version; last.isOf(now) != c.same {
			t.Errorf("after a change of %s, the reading is used: %t", name, !c.same)
		}
	}
}
