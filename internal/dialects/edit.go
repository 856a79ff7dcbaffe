package dialects

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/kube"
)

// Editor changes manifests in the engine's terms. Each method returns a new spec.
type Editor interface {
	Edit(*kube.Resource, Edit) (json.RawMessage, error)
	// Revert returns an earlier spec under the present policy. Its own could rewind the job, or ask for something again.
	Revert(now, then json.RawMessage) json.RawMessage
	// CopySize returns the spec with the parallelism, the TaskManagers and the vertex overrides of another.
	CopySize(spec, from json.RawMessage) json.RawMessage
}

// Edit is a change to a manifest. A zero field is left as it is.
type Edit struct {
	Image, Jar  string
	Args        []string
	Parallelism int32
	Suspend     *bool
}

// EditPaths says where in its spec a kind keeps what can be edited. Each is a path with dots.
type EditPaths struct {
	// Image is empty for a kind that has none.
	Image, Jar, Args, Parallelism, Settings string
	// Job, unless empty, is what a session cluster lacks.
	Job string
	// SuspendField suspends the job with the JSON value SuspendValue, and resumes it with ResumeValue. Without such a field, [SuspendKey] does.
	SuspendField, SuspendValue, ResumeValue string

	// Policy lists the fields that are no part of a revision, and PolicyKeys the beginnings of such settings.
	Policy, PolicyKeys []string
	// SkipState is the field that lets a job drop the state of operators that it lacks.
	SkipState string
	// TaskManagers is empty for a kind that does not count them.
	TaskManagers string
}

// Edit returns the spec with the change.
func (p EditPaths) Edit(spec json.RawMessage, e Edit) (json.RawMessage, error) {
	switch {
	case e.Image != "" && p.Image == "":
		return nil, errors.New("a session job has no image of its own: deploy the image to its session cluster")
	case p.Job != "" && Member(spec, p.Job) == nil && (e.Jar != "" || e.Args != nil || e.Parallelism != 0 || e.Suspend != nil):
		return nil, errors.New("a session cluster has no job of its own")
	}
	if e.Image != "" {
		spec = With(spec, p.Image, e.Image)
	}
	if e.Jar != "" {
		spec = With(spec, p.Jar, e.Jar)
	}
	if e.Args != nil {
		spec = With(spec, p.Args, e.Args)
	}
	if e.Parallelism != 0 {
		spec = With(spec, p.Parallelism, e.Parallelism)
	}
	if e.Suspend != nil {
		spec = p.suspend(spec, *e.Suspend)
	}
	return spec, nil
}

func (p EditPaths) suspend(spec json.RawMessage, on bool) json.RawMessage {
	key := append(strings.Split(p.Settings, "."), SuspendKey)
	switch {
	case on && p.SuspendField == "":
		return replace(spec, key, json.RawMessage(`"true"`))
	case on:
		return With(spec, p.SuspendField, json.RawMessage(p.SuspendValue))
	case p.SuspendField != "" && Member(spec, p.SuspendField) != nil:
		spec = With(spec, p.SuspendField, json.RawMessage(p.ResumeValue))
	}
	return replace(spec, key, nil)
}

// Revert returns the earlier spec with the present values of all that is policy.
// It may skip state only if both specs may: a consent that was given for a later version would silently drop that version's state.
func (p EditPaths) Revert(now, then json.RawMessage) json.RawMessage {
	if string(Member(then, p.SkipState)) == "true" {
		then = replace(then, strings.Split(p.SkipState, "."), Member(now, p.SkipState))
	}
	for _, field := range p.Policy {
		then = replace(then, strings.Split(field, "."), Member(now, field))
	}
	present, all := Members(Member(now, p.Settings)), Members(Member(then, p.Settings))
	maps.Copy(all, present)
	for key := range all {
		begins := func(start string) bool { return strings.HasPrefix(key, start) }
		if begins(directivePrefix) && !slices.Contains(scriptKeys, key) || slices.ContainsFunc(p.PolicyKeys, begins) {
			then = replace(then, append(strings.Split(p.Settings, "."), key), present[key])
		}
	}
	return then
}

// CopySize returns the spec with the size of another.
func (p EditPaths) CopySize(spec, from json.RawMessage) json.RawMessage {
	for _, field := range []string{p.Parallelism, p.TaskManagers} {
		if field != "" {
			spec = replace(spec, strings.Split(field, "."), Member(from, field))
		}
	}
	settings := Members(Member(from, p.Settings))
	for _, key := range []string{flinkconf.ParallelismKey, flinkconf.VertexOverridesKey} {
		spec = replace(spec, append(strings.Split(p.Settings, "."), key), settings[key])
	}
	return spec
}
