package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/manifest"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/redact"
	"github.com/sluice-operator/sluice/internal/view"
	"github.com/sluice-operator/sluice/store"
)

// diffResult is what applying one manifest would do.
type diffResult struct {
	model.Ref
	functions.Forecast
	Fields []changedField `json:"fields,omitempty"`
	// Defaults are the settings that a new cluster would get from the fleet's defaults.
	Defaults []model.Default `json:"defaults,omitempty"`
	// ChangedDefaults are the keys whose defaults were added, changed or removed since the running version was deployed.
	ChangedDefaults []string `json:"changedDefaults,omitempty"`
	Notes           []string `json:"notes,omitempty"`
}

// changedField has its values as JSON, with secrets redacted. An empty value means that the field is not set.
type changedField struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
	// Cause marks a field whose change alone triggers a rollout.
	Cause bool `json:"cause,omitempty"`
	// TriedWith is the enclosing field that was tested as a whole, where too many fields change to test each.
	TriedWith string `json:"triedWith,omitempty"`
}

func diffCommand() *cobra.Command {
	var name nameFlags
	var paths []string
	var defaults defaultsFlag
	var output format
	cmd := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what applying manifests would do, and which state the job would start from",
		Long: `Show what applying manifests would do, which fields cause that, and which state the job would start from. The command changes nothing.

If you may write the resource, the API server makes a dry run, so the result includes its admission webhooks.
Otherwise the manifest is merged locally, and a note says so.

As with kubectl diff, the exit code is 1 if anything would change. It is 2 if the result is unknown, a manifest would be refused or an upgrade would wait.
It is 3 if any change would lose state.`,
		Example: "  sluice diff -f orders.yaml\n  helm template ./chart | sluice diff -n shop -f -",
		RunE: func(cmd *cobra.Command, _ []string) error {
			results, err := name.diffAll(cmd, paths, defaults)
			if err == nil {
				err = show(cmd.OutOrStdout(), output, items[diffResult]{results}, screen.diffResults)
			}
			if err != nil {
				return inconclusive{err}
			}
			return diffExitError(results)
		},
	}
	name.registerCompleted(cmd)
	registerFiles(cmd, &paths)
	defaults.register(cmd.Flags())
	output.register(cmd)
	return cmd
}

// diffExitError ranks a loss of state first, since another apply cannot undo it.
func diffExitError(results []diffResult) error {
	held := func(e diffResult) bool { return e.Action == "refuse" || e.Action == "wait" }
	switch {
	case slices.ContainsFunc(results, func(e diffResult) bool { return e.Loss != "" && !held(e) }):
		return errStateLoss
	case slices.ContainsFunc(results, func(e diffResult) bool { return held(e) || e.Action == "unknown" }):
		return inconclusive{errors.New("at least one manifest would be refused, would wait, or has an unknown result")}
	case slices.ContainsFunc(results, func(e diffResult) bool { return e.Action != "nothing" || len(e.Fields) > 0 }):
		return errDifferences
	default:
		return nil
	}
}

func (f *nameFlags) diffAll(cmd *cobra.Command, paths []string, defaults defaultsFlag) ([]diffResult, error) {
	a, err := f.connect()
	if err != nil {
		return nil, err
	}
	if a.reader.Defaults, err = defaults.read(); err != nil {
		return nil, err
	}
	manifests, err := (&checker{cmd: cmd, Rules: manifest.Rules{
		Dialects: a.reader.Dialects, Namespace: f.chosenNamespace(),
		Defaults: func(r *kube.Resource) flinkconf.Defaults { return a.defaultsOf(cmd.Context(), r) },
	}}).checkPaths(paths)
	if err != nil {
		return nil, err
	}
	results := []diffResult{}
	for _, m := range manifests {
		sent := m.Resource
		if f.namespace != "" && sent.Namespace != f.namespace {
			return nil, fmt.Errorf("%s is not in the namespace %s: leave -n out", m.place, f.namespace)
		}
		e, err := a.diff(cmd.Context(), sent)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.place, err)
		}
		results = append(results, e)
	}
	return results, nil
}

// defaultsOf returns the defaults from the command line or, without any, those of the resource's last deploy.
func (a *clusterClient) defaultsOf(ctx context.Context, r *kube.Resource) flinkconf.Defaults {
	if a.reader.Defaults != nil {
		return a.reader.Defaults().In(r.Namespace)
	}
	live, err := a.reader.Read(ctx, r.Ref())
	if err != nil {
		return nil // The resource is new, or the comparison will report the error.
	}
	return live.Object.Defaults
}

func (a *clusterClient) diff(ctx context.Context, sent *kube.Resource) (diffResult, error) {
	e := diffResult{Ref: sent.Ref()}
	live, err := a.Find(ctx, sent.Ref())
	if err != nil && !errors.Is(err, view.ErrNotFound) {
		return e, err
	}
	run, err := a.dryRunApply(ctx, live, sent)
	if err != nil {
		return e, err
	}
	applied := run.applied
	applied.Script = sent.Script
	preview, uncertain, err := a.direct.Preview(ctx, applied)
	if err != nil {
		return e, view.WithRemedy(err)
	}
	if run.skipped != nil {
		e.Notes = append(e.Notes, "admission webhooks may change or reject the manifest, as the API server made no dry run: "+preview.ConcealAll(ctx, run.skipped.Error()))
	}
	record, unread := preview.Predecessor(ctx, time.Now())
	if unread != nil {
		e.Notes = append(e.Notes, "it is unknown whether a deleted resource of this name has left state: "+view.WithRemedy(unread).Error())
	}
	e.Forecast = functions.ForecastOf(preview.Spec.Intent, preview.State, record)
	if run.rejected != nil {
		e.Forecast = functions.Forecast{Action: "refuse", How: "the API server rejects the change: " + preview.ConcealAll(ctx, run.rejected.Error())}
	}
	if uncertain != nil {
		e.Notes = append(e.Notes, "this result may be wrong if the operator runs with flags that are part of a revision: "+view.WithRemedy(uncertain).Error())
	}
	if preview.Spec.Intent.Paused {
		e.Notes = append(e.Notes, "the resource is paused, so nothing happens before `sluice unpause`")
	}
	if e.Action == "create" || e.Action == "upgrade" || e.Action == "restore" {
		if e.Defaults = shownDefaults(&preview.Spec); len(e.Defaults) > 0 && a.reader.Defaults == nil {
			e.Notes = append(e.Notes, "these defaults are those of the last deploy; pass --defaults if they have changed since")
		}
	}
	if live == nil {
		return e, nil
	}

	live.Defaults, applied = preview.Object.Defaults, preview.Manifest()
	if live, err = a.withScript(ctx, live); err != nil {
		return e, view.WithRemedy(err)
	}
	e.Fields = a.changedFields(live, applied)
	// The spec may be ahead of what runs, as after a deploy that failed.
	if v := preview.State.Current; v != nil && (e.Action == "upgrade" || e.Action == "rescale") {
		running, err := (store.Revisions{Objects: a.API.Revisions}).Load(ctx, live, v.Revision)
		if err == nil {
			unchanged := *applied
			unchanged.Defaults, running.Defaults = running.Defaults, live.Defaults
			e.ChangedDefaults = changedDefaults(a.translate(&unchanged).Defaults, preview.Spec.Defaults)
		}
		if err == nil && a.translate(running).Intent.Revision != a.translate(live).Intent.Revision {
			listed := map[string]bool{}
			for _, field := range e.Fields {
				listed[field.Path] = true
			}
			for _, field := range a.changedFields(running, applied) {
				if field.Cause && !listed[field.Path] {
					e.Fields = append(e.Fields, field)
				}
			}
		}
	}
	e.Notes = append(e.Notes, groupNotes(e.Fields)...)
	return e, nil
}

// maxGroups bounds the changes that are tested separately, as each takes two translations of the whole manifest.
const maxGroups = 64

// changedFields finds the causes by making each change alone, and by leaving each out. So it needs no list of them.
func (a *clusterClient) changedFields(before, after *kube.Resource) (fields []changedField) {
	var secrets redact.Redactor
	old, now := a.translate(before), a.translate(after)
	secrets.Add(slices.Concat(old.Secrets, now.Secrets)...)
	secrets.Learn(manifest.Authored(before))
	secrets.Learn(manifest.Authored(after))
	asks := func(r *kube.Resource) (asked string, valid bool) {
		intent := a.translate(dialects.WithoutGitOpsLabels(r)).Intent
		return fmt.Sprint(intent.Revision, intent.Nonces, intent.Suspend), intent.Invalid == ""
	}
	askedBefore, _ := asks(before)
	askedAfter, _ := asks(after)
	differs := func(asked string, other *kube.Resource) bool {
		instead, valid := asks(other)
		return valid && instead != asked
	}
	was, is := manifest.NewTree(secrets.Object(manifest.Authored(before))), manifest.NewTree(secrets.Object(manifest.Authored(after)))
	for _, group := range manifest.Groups(manifest.Differences(before, after), maxGroups) {
		cause := differs(askedBefore, group.Path.Copy(after, before)) || differs(askedAfter, group.Path.Copy(before, after))
		for _, path := range group.Differences {
			field := changedField{Path: path.String(), Old: string(was.At(path)), New: string(is.At(path)), Cause: cause}
			if cause && len(group.Differences) > 1 {
				field.TriedWith = group.Path.String()
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// groupNotes names the groups that were tested as a whole.
func groupNotes(fields []changedField) (notes []string) {
	for _, field := range fields {
		if field.TriedWith != "" {
			notes = append(notes, "so many fields change that "+field.TriedWith+" was tested as a whole: some of its fields may not be causes")
		}
	}
	return slices.Compact(notes)
}

func (s screen) diffResults(all items[diffResult]) {
	for _, e := range all.Items {
		s.line("%s %s/%s: %s", e.Kind, e.Namespace, e.Name, e.Action)
		detail := func(label, text string) {
			if text != "" {
				s.line("  %-9s%s", label, text)
			}
		}
		for _, f := range e.Fields {
			label := "changes"
			if f.Cause && e.Action != "nothing" {
				label = "because"
			}
			place, old, now := changedLines(f.Old, f.New)
			detail(label, fmt.Sprintf("%s%s: %.200s → %.200s", f.Path, place, cmp.Or(old, "not set"), cmp.Or(now, "not set")))
		}
		if len(e.ChangedDefaults) > 0 {
			detail("changes", "the defaults for "+strings.Join(e.ChangedDefaults, ", "))
		}
		for _, one := range e.Defaults {
			detail("default", describeDefault(one))
		}
		detail("how", e.How)
		detail("state", e.From)
		detail("downtime", e.Downtime)
		detail("loss", e.Loss)
		for _, note := range e.Notes {
			detail("note", note)
		}
	}
}
