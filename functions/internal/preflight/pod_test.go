package preflight_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sluice-operator/sluice/functions/internal/engine"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/scenario"
)

const start, cleanUp = "StartPreflightPod new", "DeleteSearchPod"

var (
	preflight, stopping = []string{engine.ReasonPreflight}, []string{engine.ReasonCancellingJob}
	passedAndStopping   = slices.Concat(preflight, stopping)
)

// goesOn is a step after which the old job is stopped for a version that is not fully checked.
func goesOn(step scenario.Step, why string) scenario.Step {
	step.Next, step.Informs, step.Warns = model.Savepointing, stopping, preflight
	step.Inspect = func(s model.State) bool { return strings.Contains(strings.Join(s.Warnings(), ""), why) }
	return step
}

func checks(kind model.PreflightKind) func(*scenario.Scene) {
	return func(s *scenario.Scene) { s.Spec.PreflightPod = kind }
}

var edited = scenario.Vary(scenario.Steady, scenario.ApplicationMode, scenario.Edited, checks(model.PreflightPod))

// shows has the pod of the present try in that state.
func shows(pod model.ObservedPreflight) func(*scenario.Scene) {
	return func(s *scenario.Scene) {
		pod.ID = s.Target().PreflightPod.ID
		s.Observed.Preflights = []model.ObservedPreflight{pod}
	}
}

func ends(verdict model.PreflightVerdict, cause string) func(*scenario.Scene) {
	return shows(model.ObservedPreflight{Verdict: verdict, Cause: cause})
}

func podGone(s *scenario.Scene) { s.Observed.Preflights = nil }

// started is a row that has begun the first pod, and goes on with the steps.
func started(name string, scene scenario.Builder, steps ...scenario.Step) scenario.Row {
	return scenario.Row{Name: name, Scene: scene, Next: model.Preflight, Then: append([]scenario.Step{{Does: start}}, steps...)}
}

func TestTheVerdictOfThePod(t *testing.T) {
	errored := scenario.Step{Given: ends(model.PreflightErrored, "404"), Does: cleanUp, Quotes: []string{"404"}}
	again := scenario.Step{After: 5 * time.Second, Given: podGone, Does: start}
	scenario.Run(t, model.Updating, []scenario.Row{
		started("a version that passes stops the old job", edited,
			scenario.Step{Given: shows(model.ObservedPreflight{})},
			scenario.Step{Given: ends(model.PreflightPassed, ""), Next: model.Savepointing, Does: cleanUp, Informs: passedAndStopping}),
		started("a version that fails leaves it alone, until the check is turned off", edited,
			scenario.Step{Given: ends(model.PreflightFailed, "no class"), Next: model.DeployFailed, Does: cleanUp, Quotes: []string{"no class"}},
			scenario.Step{Given: podGone},
			scenario.Step{Given: checks(model.PreflightNone), Next: model.Updating},
			scenario.Step{Next: model.Savepointing, Informs: stopping}),
		started("a check that could not be made is reported", edited,
			goesOn(scenario.Step{Given: ends(model.PreflightSkipped, "too old"), Does: cleanUp}, "too old")),
		started("a download has three tries", edited, errored, again, errored, again,
			scenario.Step{Given: ends(model.PreflightErrored, "404"), Next: model.DeployFailed, Does: cleanUp}),
	})
}

func TestADoubtIsSettledByTheVersionThatRuns(t *testing.T) {
	doubt := scenario.Step{Given: ends(model.PreflightInDoubt, "403"), Does: cleanUp}
	compare := scenario.Step{Given: podGone, Does: "StartPreflightPod old"}
	oldPasses, again := scenario.Step{Given: ends(model.PreflightPassed, ""), Does: cleanUp}, scenario.Step{Given: podGone, Does: start}
	scenario.Run(t, model.Updating, []scenario.Row{
		started("trouble that both have is the pod's own", edited, doubt, compare,
			goesOn(scenario.Step{Given: ends(model.PreflightInDoubt, "403"), Does: cleanUp}, "403")),
		started("trouble that only the new version has refuses it", edited, doubt, compare, oldPasses, again,
			scenario.Step{Given: ends(model.PreflightInDoubt, "403"), Next: model.DeployFailed, Does: cleanUp, Quotes: []string{"403"}}),
		started("trouble that has passed refuses nothing", edited, doubt, compare, oldPasses, again,
			scenario.Step{Given: ends(model.PreflightPassed, ""), Next: model.Savepointing, Does: cleanUp, Informs: passedAndStopping}),
	})
}

func TestAPodThatDoesNotRun(t *testing.T) {
	full := model.ObservedPreflight{NoRoom: true, Cause: "Insufficient memory"}
	noImage := model.ObservedPreflight{Broken: true, Cause: "ImagePullBackOff"}
	scenario.Run(t, model.Updating, []scenario.Row{
		started("full nodes delay the upgrade by half a minute", edited,
			scenario.Step{Given: shows(full), Quotes: []string{full.Cause}},
			goesOn(scenario.Step{After: 30 * time.Second, Does: cleanUp}, full.Cause)),
		started("a quota does not delay it", edited,
			goesOn(scenario.Step{Given: scenario.Answered(model.Outcome{Refused: true, Error: "exceeded quota: pods"})}, "exceeded quota")),
		started("an image may be pushed until the progress timeout", edited,
			scenario.Step{After: 4 * time.Minute, Given: shows(noImage), Quotes: []string{noImage.Cause}},
			scenario.Step{After: time.Minute, Next: model.DeployFailed, Does: cleanUp, Quotes: []string{noImage.Cause}}),
		started("a pod that stays pending is offered its Secret again", edited,
			scenario.Step{Given: shows(model.ObservedPreflight{Pending: true})},
			scenario.Step{After: 10 * time.Second, Does: "StartPreflightPod new"}),
		started("turning the check off ends the wait", edited,
			scenario.Step{Given: shows(noImage)},
			scenario.Step{Given: checks(model.PreflightNone), Next: model.Savepointing, Does: cleanUp, Informs: stopping}),
	})
}

func TestWhichRolloutsHaveAPod(t *testing.T) {
	restores := func(s *scenario.Scene) {
		s.Spec.Preflight, s.Spec.PreflightPod = model.PreflightRestore, model.PreflightRestore
	}
	sessionCluster := scenario.Vary(scenario.SessionCluster, scenario.Edited, checks(model.PreflightPod))
	scenario.Run(t, model.Updating, []scenario.Row{
		{
			Name: "an overlapping rollout has its own JobManager", Scene: scenario.Vary(scenario.Steady, scenario.Edited, checks(model.PreflightPod)),
			Next: model.ClusterStarting, Does: "ApplyCluster new", Informs: []string{engine.ReasonCreatingCluster},
		},
		{
			Name: "but that restores nothing under the adaptive scheduler", Scene: scenario.Vary(scenario.Steady, scenario.Edited, restores),
			Given: func(s *scenario.Scene) { s.Spec.AdaptiveScheduler = true }, Next: model.Preflight, Does: "ApplyCluster new",
			Then: []scenario.Step{{Does: start + ", ApplyCluster new", With: func(e model.Effect) bool {
				return e.Preflight == model.PreflightRestore && e.Path == scenario.Checkpoint7.Path
			}}},
		},
		{Name: "a suspension starts no version", Scene: edited, Given: func(s *scenario.Scene) { s.Spec.Suspend = true }, Next: model.Savepointing, Informs: stopping},
		started("a session cluster is not drained for a version that fails", sessionCluster, scenario.Step{
			Given: ends(model.PreflightFailed, "too little memory"), Next: model.DeployFailed, Does: cleanUp,
			Inspect: func(s model.State) bool { return !s.Draining },
		}),
		started("it is for one that passes", sessionCluster, scenario.Step{Given: ends(model.PreflightPassed, ""), Next: model.Draining, Does: cleanUp, Informs: preflight}),
	})
}
