package search

import (
	_ "embed" // for the class
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

//go:embed StatePrune.class
var pruneClass []byte

// PruneAction is what a [Prune] does.
type PruneAction string

const (
	// List reports the folder of each job in the checkpoint folders, and the HA folders of each cluster with the resource's name.
	List PruneAction = "list"
	// Measure reports the size and the age of the Paths, and the jobs that the Kept refer to.
	Measure PruneAction = "measure"
	// Remove deletes the Paths, and reports those that it has deleted.
	Remove PruneAction = "remove"
)

// Prune is one run of the program behind `sluice prune`.
type Prune struct {
	Action PruneAction
	// Folder is a further checkpoint folder, and may be empty.
	Folder string
	// Paths and Kept are as a [List] has reported them. The program ignores any other path.
	Paths, Kept []string
}

// Command implements [Program].
func (p Prune) Command(overrides []string) (args []string, env map[string]string) {
	args, env = command("StatePrune", pruneClass, append([]string{string(p.Action), p.Folder}, overrides...))
	return append(args, "-D", "sluice.prune.paths="+strings.Join(p.Paths, "\n"), "-D", "sluice.prune.kept="+strings.Join(p.Kept, "\n")), env
}

// PruneAnswer is what the program has found or done.
type PruneAnswer struct {
	Problem string   `json:"problem"`
	Folders []Folder `json:"folders"`
	// Referred are the jobs in whose folders the checkpoints of [Prune.Kept] have files.
	Referred []string `json:"referred"`
}

// Folder holds the checkpoints of one job, or else the HA data or the job results of one cluster.
type Folder struct {
	Path string `json:"path"`
	HA   bool   `json:"ha"`
	// Jobs are the ids in the names of the folder and its files. Only a [List] reports them, and only a [Measure] reports the rest.
	Jobs           []string `json:"jobs"`
	Bytes          int64    `json:"bytes"`
	ModifiedMillis int64    `json:"modifiedMillis"`
	HasCheckpoint  bool     `json:"hasCheckpoint"`
}

// ParsePrune finds the answer in the container's log, since it is too long for a termination message.
// If the program has met a problem, the answer has what was done before it.
func ParsePrune(log string) (answer PruneAnswer, err error) {
	_, after, found := strings.Cut(log, "\nsluice-prune: ")
	if !found {
		return answer, fmt.Errorf("the pod gave no answer, and its log ends with: %s", strings.TrimSpace(log[max(len(log)-500, 0):]))
	}
	if err := json.NewDecoder(strings.NewReader(after)).Decode(&answer); err != nil {
		return PruneAnswer{}, fmt.Errorf("the pod's answer cannot be read: %w", err)
	}
	if answer.Problem != "" {
		return answer, errors.New(answer.Problem)
	}
	return answer, nil
}
