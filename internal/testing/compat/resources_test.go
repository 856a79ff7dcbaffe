package compat_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/store"
)

func stateOf(t *testing.T, r *kube.Resource) model.State {
	t.Helper()
	state, err := store.ReadState(r)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// leaves returns the values of a JSON document by their paths.
func leaves(t *testing.T, document []byte) map[string]string {
	t.Helper()
	all := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		var text string
		switch {
		case json.Unmarshal(value, &object) == nil:
			for key, member := range object {
				walk(path+"."+key, member)
			}
		case json.Unmarshal(value, &list) == nil:
			for i, member := range list {
				walk(fmt.Sprintf("%s[%d]", path, i), member)
			}
		case json.Unmarshal(value, &text) == nil:
			all[path] = text
		default:
			all[path] = string(value)
		}
	}
	walk("", document)
	return all
}

// superseded are the paths in a state whose values a migration changes on purpose.
// Format 1 took a mode that was left out for "stateless", so neither that nor what followed from it counts as consent.
// It also marked a job that finished at once, so as to repeat its work.
var superseded = []string{".format", ".policy.restore.stateless", ".current.fresh", ".target.fresh", ".current.job.brief"}

// choices has, for the end of each path that was a flag, the end of the path and the value that it has become.
var choices = map[string][2]string{
	".style.embedded": {".launch", "application"}, ".style.submitter": {".launch", "submitter"}, ".style.native": {".native", "true"},
	".restore.preferCheckpoint": {".restore.mode", "last-state"}, ".restore.savepointOnly": {".restore.checkpointFallback", "never"},
}

// actions gives those of the stored outcomes their present names.
var actions = strings.NewReplacer("Rehearse", "SubmitPreflightJob", "Dismantle", "DeleteCluster", "Provision", "ApplyCluster", "Hold", "AddFinalizer")

func TestEveryStatusOpensWhole(t *testing.T) {
	each(t, "phases/*", func(t *testing.T, r *recording) {
		state := stateOf(t, r.subject())
		if !functions.Handles(&state) {
			t.Errorf("no function serves the phase %s", state.Phase)
		}
		var stored struct{ Sluice json.RawMessage }
		kept, err := json.Marshal(state)
		if err != nil || json.Unmarshal(r.subject().Status, &stored) != nil {
			t.Fatalf("the state does not encode, or the status does not decode: %v", err)
		}
		now := leaves(t, kept)
		for path, then := range leaves(t, stored.Sluice) {
			for flag, choice := range choices {
				if parent, was := strings.CutSuffix(path, flag); was {
					path, then = parent+choice[0], choice[1]
				}
			}
			if strings.HasPrefix(path, ".outcomes") && !strings.HasSuffix(path, ".error") {
				then = actions.Replace(then)
			}
			if now[path] != then && !slices.Contains(superseded, path) {
				t.Errorf("status.sluice%s was %q, and is read as %q", path, then, now[path])
			}
		}
	})
}

// becameNative reports a native manifest with overlap, which the release ran as a standalone one.
// Its revision is migrated: a step gives it the stored name, and takes the other digests from the state.
func becameNative(spec model.Spec) bool { return spec.Intent.Native && spec.Intent.NamedByID }

func TestRevisionsComeOutTheSame(t *testing.T) {
	each(t, "*/flink*", func(t *testing.T, r *recording) {
		revisions := store.Revisions{Objects: serve(t, r).engine.Kubernetes.Revisions}
		for _, resource := range r.Resources {
			dialect := r.dialects().For(resource.Kind)
			spec := dialect.Translate(resource)
			intent, had := spec.Intent, r.Digests[resource.Name]
			if becameNative(spec) {
				intent.Revision, intent.InPlaceHash, intent.TemplateHash = spec.FirstFormatRevision(), had.Shape, had.Outline
			}
			// The release had an outline only for the adaptive scheduler.
			if !intent.Adaptive {
				intent.TemplateHash = ""
			}
			if got := (digests{intent.Revision, intent.InPlaceHash, intent.TemplateHash}); got != had {
				t.Errorf("%s has the digests %+v, and had %+v", resource.Name, got, had)
			}
			for _, stored := range r.Revisions {
				if stored.Labels[render.UIDLabel] != string(resource.UID) {
					continue
				}
				name := stored.Labels[render.RevisionLabel]
				then, err := revisions.Load(t.Context(), resource, name)
				if err != nil {
					t.Fatal(err)
				}
				spec := dialect.Translate(then)
				if becameNative(spec) {
					spec.Intent.Revision = spec.FirstFormatRevision()
				}
				if got := spec.Intent.Revision; got != name {
					t.Errorf("the stored revision %s of %s comes out as %s", name, resource.Name, got)
				}
			}
		}
	})
}

func TestAStepCarriesOnFromEveryPhase(t *testing.T) {
	each(t, "phases/*", func(t *testing.T, r *recording) {
		before := stateOf(t, r.subject())
		serve(t, r).step(t)
		if after := stateOf(t, r.subject()); after.Attempt < before.Attempt || before.Attempt > 0 && after.Stall == model.StallUnknownHistory {
			t.Errorf("attempt %d was followed by attempt %d: %s", before.Attempt, after.Attempt, after.Reason)
		}
	})
}

// standing sums up all that a rollout, a stall or the end of a job would change.
func standing(t *testing.T, r *recording) (lines []string) {
	t.Helper()
	for _, resource := range r.Resources {
		state := stateOf(t, resource)
		lines = append(lines, fmt.Sprintf("%s: %s, attempt %d, stall %q, invalid %q", resource.Name, state.Phase, state.Attempt, state.Stall, state.Invalid))
		for _, v := range state.Versions() {
			if lines = append(lines, fmt.Sprintf("revision %s on cluster %d", v.Revision, v.Cluster.Incarnation)); v.Job != nil {
				lines = append(lines, fmt.Sprintf("with job %s %s %s", v.Job.ID, v.Job.Status, v.Job.End))
			}
		}
	}
	return lines
}

// leavesAlone makes steps, which may change nothing but statuses and Sluice's own records.
func leavesAlone(t *testing.T, r *recording) {
	t.Helper()
	before, n := standing(t, r), serve(t, r)
	n.step(t)
	if after := standing(t, r); !slices.Equal(before, after) {
		t.Errorf("it was\n%s\nand is\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
	if changes := n.changesBeyondRecords(); len(changes) > 0 {
		t.Errorf("the steps made changes: %q", changes)
	}
}

func TestANewSluiceLeavesRunningJobsAlone(t *testing.T) {
	each(t, "settled/*", func(t *testing.T, r *recording) {
		leavesAlone(t, r)
		for _, resource := range r.Resources {
			state := stateOf(t, resource)
			for _, v := range state.Versions() {
				if v.JobManager != model.Serving || v.Job != nil && v.Job.Status != model.JobRunning {
					t.Errorf("revision %s of %s is not seen at work: %s", v.Revision, resource.Name, state.Reason)
				}
			}
		}
	})
}
