package dispatcher

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/sluice-operator/sluice/dispatcher/observe"
	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/children"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
)

// Every change in Kubernetes causes a new event.
// So while the same event keeps being redelivered for a resource that only waits, the step has to ask only Flink.
// In case an event was lost, the resource and its children are still read again after these numbers of polls.
const (
	pollsToResource = 4
	pollsToChildren = 20
)

// Memory caches what steps have read from Kubernetes about the resources that only wait.
type Memory struct{ readings *cache.Expiring }

// NewMemory returns an empty cache.
func NewMemory() *Memory { return &Memory{cache.NewExpiring()} }

// reading is what one step has read. It is never changed once it is stored.
type reading struct {
	event, version string
	// resourceAt is when the resource was last read. After expires, a full step is needed.
	resourceAt, expires time.Time
	// input is the step's input without Flink's answers.
	input model.Input
	// jobManagers is keyed by the incarnation of the cluster.
	jobManagers map[int][]children.Process
}

// isOf also compares the intent, since no event tells of an edit of the ConfigMap that has the job's script.
func (r reading) isOf(now *resource.Resource) bool {
	return now.Object.ResourceVersion == r.version && now.Spec.Intent.Revision == r.input.Spec.Revision && now.Spec.Intent.Invalid == r.input.Spec.Invalid
}

// pollFromMemory runs a step that takes the Kubernetes objects from the cache. It may refresh counters.
// If there is anything more to do, it reports that a full step is needed.
func (s *step) pollFromMemory(ctx context.Context) (again time.Duration, enough bool) {
	now := s.now()
	last, remembered := s.lastReading(now)
	if !remembered {
		return 0, false
	}
	s.Spec.Intent, s.State = last.input.Spec, last.input.State
	input, uneventful := s.askFlinkAgain(ctx, last, now)
	if !uneventful || !s.observeLoad(ctx, &input) {
		return 0, false
	}
	decision := functions.Decide(input)
	if s.saveSamples(ctx, input, decision); len(decision.Effects)+len(decision.Notices) > 0 || model.Progressed(&input.State, &decision.State) {
		return 0, false
	}

	if refreshed := !decision.State.Equal(&input.State); refreshed || now.Sub(last.resourceAt) >= pollsToResource*input.Spec.Timing.Poll {
		if s.Reread(ctx) != nil || !last.isOf(s.Resource) || refreshed && s.Write(ctx, decision.State) != nil {
			return 0, false
		}
		last.version, last.resourceAt, last.input.State = s.Object.ResourceVersion, now, decision.State
		s.keep(last)
	}
	s.found = input.State.Phase
	return max(decision.After, ShortestDelay), true
}

func (s *step) lastReading(now time.Time) (reading, bool) {
	if s.Memory == nil {
		return reading{}, false
	}
	stored, _ := s.Memory.readings.Get(s.Ref)
	last, ok := stored.(reading)
	return last, ok && last.event == s.cause.ID && now.Before(last.expires)
}

// askFlinkAgain adds Flink's answers to a cached input.
// An answer with free text in it is never uneventful, since only a full step can redact text.
func (s *step) askFlinkAgain(ctx context.Context, last reading, now time.Time) (input model.Input, uneventful bool) {
	input, uneventful, s.observer.JobManagers = last.input, true, map[int]observe.JobManager{}
	input.Now, input.Observed.Clusters = now, slices.Clone(input.Observed.Clusters)
	for i := range input.Observed.Clusters {
		seen := &input.Observed.Clusters[i]
		if processes := last.jobManagers[seen.Incarnation]; len(processes) > 0 {
			s.observer.ObserveFlink(ctx, seen, s.observer.VersionsOn(seen), slices.Clone(processes), nil, now)
			uneventful = uneventful && answersCalmly(*seen)
		}
	}
	return input, uneventful
}

func answersCalmly(seen model.ObservedCluster) bool {
	if seen.Flink == nil {
		return seen.Unreachable == ""
	}
	return !slices.ContainsFunc(seen.Flink.Jobs, func(job model.ObservedJob) bool {
		return len(job.Failures) > 0 || job.Savepoint != nil || job.RequestedCheckpoint != nil || job.LastCheckpoint != nil
	})
}

// cacheReading stores what a full step has read, if that step found nothing to do.
func (s *step) cacheReading(input model.Input, decision model.Decision) {
	if s.Memory == nil {
		return
	}
	state := &decision.State
	trusted := trustedFor(state, input.Spec.Timing)
	// A session job is not cached, since its cluster can change without any event for the job.
	if trusted == 0 || len(decision.Effects) > 0 || model.Progressed(&input.State, state) ||
		state.Machine != model.ApplicationMachine && state.Machine != model.SessionMachine || s.Spec.SessionClusterKind != "" || slices.ContainsFunc(state.Snapshots, model.Snapshot.InFlight) {
		return
	}
	last := reading{
		event: s.cause.ID, version: s.Object.ResourceVersion, resourceAt: input.Now, expires: input.Now.Add(trusted),
		input: model.Input{Spec: input.Spec, State: *state, Observed: input.Observed}, jobManagers: map[int][]children.Process{},
	}
	last.input.Observed.Clusters, last.input.Observed.Load = slices.Clone(input.Observed.Clusters), nil
	for i := range last.input.Observed.Clusters {
		seen := &last.input.Observed.Clusters[i]
		if seen.Blocker+seen.Crash+seen.Eviction != "" || len(seen.Unregistered) > 0 || !answersCalmly(*seen) {
			return
		}
		if seen.Flink = nil; len(s.observer.VersionsOn(seen)) == 0 {
			continue
		}
		for _, process := range s.observer.Children.JobManagers(model.Cluster{ID: seen.ID, Incarnation: seen.Incarnation}) {
			process.Pod = addressOf(process.Pod)
			last.jobManagers[seen.Incarnation] = append(last.jobManagers[seen.Incarnation], process)
		}
	}
	s.keep(last)
}

// trustedFor returns how long a cached reading may be used instead of the API server.
func trustedFor(state *model.State, timing model.Timing) time.Duration {
	switch {
	case state.Phase.Settled() && !state.Unsettled && !state.Health.Health.Poor():
		return pollsToChildren * timing.Poll
	case state.Phase == model.ClusterStarting, state.Phase == model.SubmittingJob:
		return timing.Poll / 3 // The Event that says why a pod does not start wakes nobody.
	default:
		return 0
	}
}

func (s *step) keep(last reading) {
	s.Memory.readings.Set(s.Ref, last, last.expires.Sub(last.resourceAt))
}

// forget drops the cached reading, and whatever pollFromMemory has copied from it into the step.
func (s *step) forget() {
	*s = *s.newStep(s.Sibling(s.Ref.Kind, s.Ref.Name), s.cause)
	if s.Memory != nil {
		s.Memory.readings.Delete(s.Ref)
	}
}

// addressOf returns only the parts of a pod that are needed to reach it.
func addressOf(pod *corev1.Pod) *corev1.Pod {
	annotations := map[string]string{}
	for _, key := range []string{render.OwnerAnnotation, render.RESTSchemeAnnotation} {
		annotations[key] = pod.Annotations[key]
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Annotations: annotations},
		Status:     corev1.PodStatus{PodIP: pod.Status.PodIP},
	}
}
