package application

import (
	"testing"

	"github.com/sluice-operator/sluice/internal/model"
)

func TestARescaleNamesWhatChanges(t *testing.T) {
	from := model.Size{Parallelism: 2, TaskManagers: 1}
	for want, to := range map[string]model.Size{
		"the parallelism from 2 to 4":  {Parallelism: 4, TaskManagers: 2},
		"vertex 0a from 2 to 4":        {Parallelism: 2, TaskManagers: 2, Vertices: "0a:4"},
		"the TaskManagers from 1 to 2": {Parallelism: 2, TaskManagers: 2},
	} {
		if got := describeResize(&model.Version{Size: from}, &model.Version{Size: to}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
