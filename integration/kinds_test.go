//go:build integration

package integration

import (
	"errors"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/sluice-operator/sluice/internal/dialects/apache"
	"github.com/sluice-operator/sluice/internal/model"
)

func TestScaleSubresource(t *testing.T) {
	s := newScene(t)
	s.start()
	d := s.deployment("session")
	d.create(apache.FlinkDeployment{Spec: sessionCluster()})
	d.await("the cluster runs", isStable)
	jobManagers := s.podUIDs("component=jobmanager")

	_, err := shared.run(t.Context(), "", "kubectl", "scale", "--namespace", s.namespace, "flinkdep/session", "--replicas=3")
	s.must(err)
	s.eventually("an autoscaler would find three pods", func() error {
		var scale autoscalingv1.Scale
		object, err := d.api().Get(t.Context(), d.name, metav1.GetOptions{}, "scale")
		s.must(err)
		s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &scale))
		return errors.Join(differs(scale.Spec.Replicas, 3), differs(scale.Status.Replicas, 3), differs(len(s.podUIDs(scale.Status.Selector)), 3))
	})
	d.await("the cluster has settled", isStable)
	s.check("the JobManager", differs(s.podUIDs("component=jobmanager"), jobManagers))
}

func TestInvalidSpecIsReportedByItsField(t *testing.T) {
	s := newScene(t)
	s.start()
	d, spec := s.deployment("session"), sessionCluster()
	spec.ServiceAccount = ""
	d.create(apache.FlinkDeployment{Spec: spec})
	d.await("the first spec is refused", func(d apache.FlinkDeployment) error {
		return errors.Join(differs(d.Status.LifecycleState, apache.LifecycleFailed), lacks(d.Status.Error, "spec.serviceAccount"))
	})
	s.check("its pods", differs(len(s.podUIDs("")), 0))

	d.patch(`{"spec": {"serviceAccount": "flink"}}`)
	d.await("the cluster runs", isStable)
	running := s.podUIDs("")
	for field, patch := range map[string]string{
		"spec.taskManager.resource.memory": `{"spec": {"taskManager": {"resource": {"memory": "plenty"}}}}`,
		"spec.jobManager.replicas":         `{"spec": {"jobManager": {"replicas": 2}}}`,
		"spec.flinkVersion":                `{"spec": {"flinkVersion": "v1_13"}}`,
	} {
		d.patch(patch)
		refused := d.await(field+" is refused", func(d apache.FlinkDeployment) error { return lacks(d.Status.Error, field) })
		s.check("the JobManager", differs(refused.Status.JobManagerDeploymentStatus, "READY"))
	}
	s.check("the pods", differs(s.podUIDs(""), running))
	d.remove()
}

func TestCanaryIsAnswered(t *testing.T) {
	s := newScene(t)
	s.start()
	canary := s.deployment("canary")
	canary.create(apache.FlinkDeployment{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"flink.apache.org/canary": "true"}}})
	canary.await("the canary is ready", func(d apache.FlinkDeployment) error {
		return errors.Join(differs(meta.IsStatusConditionTrue(d.Status.Conditions, model.ConditionReady), true), differs(d.Status.Error, ""))
	})
	s.check("its pods", differs(len(s.podUIDs("")), 0))
	canary.remove()
}

func TestSnapshotOfAMissingJobIsAbandoned(t *testing.T) {
	s := newScene(t)
	s.start()
	snapshot := s.snapshot("orphan")
	snapshot.create(apache.FlinkStateSnapshot{Spec: apache.SnapshotSpec{
		JobReference: &apache.JobReference{Kind: apache.DeploymentKind, Name: "no-such-job"}, Savepoint: &apache.SavepointSpec{},
	}})
	snapshot.await("it is abandoned", func(now apache.FlinkStateSnapshot) error {
		return errors.Join(
			differs(now.Status.State, apache.SnapshotAbandoned), differs(now.Labels["snapshot.state"], apache.SnapshotAbandoned),
			lacks(now.Status.Error, "no-such-job"))
	})
	snapshot.remove()
}

func TestPairCreatesItsChild(t *testing.T) {
	s := newScene(t)
	s.start()
	spec := sessionCluster()
	spec.Job = &apache.JobSpec{JarURI: "local:///job.jar", Parallelism: 1}
	pair, blue := s.pair("pair"), s.deployment("pair-blue")
	pair.create(apache.FlinkBlueGreenDeployment{Spec: apache.BlueGreenSpec{Template: apache.DeploymentTemplate{Spec: spec}}})

	child := blue.await("the child has the template's spec", func(d apache.FlinkDeployment) error { return differs(d.Spec, spec) })
	s.check("its label", differs(child.Labels["flink/blue-green-deployment-type"], "BLUE"))
	parent := pair.await("the pair waits for it", func(p apache.FlinkBlueGreenDeployment) error {
		return differs(p.Status.BlueGreenState, "TRANSITIONING_TO_BLUE")
	})
	s.check("its owner", differs(metav1.IsControlledBy(&child, &parent), true))

	pair.remove()
	blue.awaitGone()
}
