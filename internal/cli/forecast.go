package cli

import (
	"fmt"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/internal/kube"
)

// fate is what a change of operator would mean for a resource.
type fate string

const (
	fateAdopted   fate = "adopted"
	fateLeftAlone fate = "leftAlone"
	fateOwn       fate = "own"
	fateNew       fate = "new"
	fateUnknown   fate = "unknown"
)

// forecast is one entry of the report of `sluice migrate --check`.
type forecast struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Fate      fate   `json:"fate"`
	Message   string `json:"message"`
	JobID     string `json:"jobId,omitempty"`
	// Rival is the operator that has just written the status.
	Rival string `json:"rival,omitempty"`
	// Waits says why the next upgrade would wait.
	Waits string `json:"waits,omitempty"`
	// Differences are what would act differently afterwards.
	Differences []string `json:"differences,omitempty"`
}

func forecastOf(r *kube.Resource, p dispatcher.Prospect, err error) forecast {
	f := forecast{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Fate: fateAdopted, Message: "would be adopted", JobID: p.JobID, Rival: p.Rival, Waits: p.Waits}
	switch {
	case err != nil:
		f.Fate, f.Message = fateUnknown, "cannot be examined: "+err.Error()
	case p.Objection != "":
		f.Fate, f.Message = fateLeftAlone, "would not be adopted: "+p.Objection
	case p.Own:
		f.Fate, f.Message = fateOwn, "is Sluice's already"
	case !p.Inherited:
		f.Fate, f.Message = fateNew, "was never deployed, and would be treated as new"
	case p.After != "":
		f.Message += " after " + p.After + ", and examined further then"
	case p.JobID != "":
		f.Message += ", with job " + p.JobID
	}
	for _, contrast := range p.Contrasts {
		f.Differences = append(f.Differences, contrast.String())
	}
	return f
}

func countFates(forecasts []forecast) map[fate]int {
	counts := map[fate]int{}
	for _, f := range forecasts {
		counts[f.Fate]++
	}
	return counts
}

func (s screen) forecasts(all items[forecast]) {
	for _, f := range all.Items {
		s.line("%s %s/%s %s", f.Kind, f.Namespace, f.Name, f.Message)
		if f.Rival != "" {
			s.line("  %s has just written its status, and has to be stopped first", f.Rival)
		}
		if f.Waits != "" {
			s.line("  its next upgrade would wait: %s", f.Waits)
		}
		for _, difference := range f.Differences {
			s.line("  %s", difference)
		}
	}
	s.line("%d of %d resources would be adopted", countFates(all.Items)[fateAdopted], len(all.Items))
}

func judgeForecasts(forecasts []forecast) error {
	switch counts := countFates(forecasts); {
	case counts[fateUnknown] > 0:
		return trouble{fmt.Errorf("%d could not be examined", counts[fateUnknown])}
	case counts[fateLeftAlone] > 0:
		return fmt.Errorf("%d would be left alone", counts[fateLeftAlone])
	default:
		return nil
	}
}
