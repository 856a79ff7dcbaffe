package search

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
)

// answerFormat is the version of the JSON that StateSearch.java writes.
const answerFormat = 2

// lastMillis ends the year 9999. A later time could not be written to a status.
const lastMillis = 253402300799999

type answer struct {
	Format  int        `json:"format"`
	Problem string     `json:"problem"`
	Folders []string   `json:"folders"`
	Found   []snapshot `json:"found"`
	// LocalFolders are the paths of those folders for checkpoints and archives that are in a pod's file system.
	LocalFolders       []string        `json:"localFolders"`
	End                model.JobStatus `json:"end"`
	Timers             model.Timers    `json:"timers"`
	NoCheckpointFolder bool            `json:"noCheckpointFolder"`
}

type snapshot struct {
	Kind           model.RestoreKind `json:"kind"`
	Path           string            `json:"path"`
	Number         int64             `json:"number"`
	ModifiedMillis int64             `json:"modifiedMillis"`
	Stopped        *bool             `json:"stopped"`
}

// Parse reads the container's termination message. It leaves ID and Done to the caller.
// An error means that the program gave no answer, which says nothing about the state.
// Shared reports whether a path in the pod's file system is on a volume that outlives the pod.
func Parse(message string, shared func(path string) bool) (model.ObservedSearch, error) {
	if strings.TrimSpace(message) == "" {
		return model.ObservedSearch{}, errors.New("the search left no answer")
	}
	var a answer
	if err := json.Unmarshal([]byte(message), &a); err != nil {
		return model.ObservedSearch{}, fmt.Errorf("the search's answer cannot be read: %w", err)
	}
	if a.Format != answerFormat {
		return model.ObservedSearch{}, fmt.Errorf("the search's answer has format %d, not %d", a.Format, answerFormat)
	}
	seen := model.ObservedSearch{
		Problem: a.Problem, Folders: a.Folders, NoCheckpointFolder: a.NoCheckpointFolder, End: a.End, Timers: a.Timers,
		Unshared: slices.ContainsFunc(a.LocalFolders, func(path string) bool { return !shared(path) }),
	}
	for _, snapshot := range a.Found {
		point, err := snapshot.restorePoint()
		if err != nil {
			return model.ObservedSearch{}, err
		}
		seen.Found = append(seen.Found, model.Stored{RestorePoint: point, Stopped: snapshot.Stopped})
	}
	return seen, nil
}

func (s snapshot) restorePoint() (model.RestorePoint, error) {
	switch {
	case s.Kind != model.FromCheckpoint && s.Kind != model.FromSavepoint:
		return model.RestorePoint{}, fmt.Errorf("the search found state of the unknown kind %q", s.Kind)
	case s.Path == "" || s.Number < 1:
		return model.RestorePoint{}, fmt.Errorf("the search found a %s without a path or a number", s.Kind)
	}
	point := model.RestorePoint{Kind: s.Kind, Path: s.Path, Number: s.Number}
	// Some file systems keep no times, and report zero.
	if s.ModifiedMillis > 0 && s.ModifiedMillis <= lastMillis {
		point.At = time.UnixMilli(s.ModifiedMillis).UTC()
	}
	return point, nil
}
