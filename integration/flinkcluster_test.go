//go:build integration

package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	fc "github.com/sluice-operator/sluice/internal/dialects/flinkcluster"
	"github.com/sluice-operator/sluice/internal/model"
)

type flinkCluster struct{ custom[fc.FlinkCluster] }

func (s *scene) flinkCluster(name string) flinkCluster {
	return flinkCluster{custom[fc.FlinkCluster]{s, fc.Dialect{}.Kind(), name}}
}

func sessionFlinkCluster() fc.Spec {
	return fc.Spec{FlinkVersion: "1.20", Image: fc.ImageSpec{Name: "flink:1.20"}, TaskManager: fc.TaskManagerSpec{Replicas: new(int32(1))}}
}

func isRunning(c fc.FlinkCluster) error {
	return errors.Join(differs(c.Status.State, fc.ClusterRunning), differs(meta.IsStatusConditionTrue(c.Status.Conditions, model.ConditionReady), true))
}

// awaitChildren waits until these are all that the namespace has of their kinds.
func (c flinkCluster) awaitChildren(want ...string) {
	c.Helper()
	c.eventually(fmt.Sprint("the children are ", want), func() error {
		var got []string
		for _, kind := range []schema.GroupVersionResource{
			appsv1.SchemeGroupVersion.WithResource("statefulsets"), batchv1.SchemeGroupVersion.WithResource("jobs"), services, ingresses,
			policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets"), autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers"),
		} {
			list, err := shared.dynamic.Resource(kind).Namespace(c.namespace).List(c.Context(), metav1.ListOptions{})
			c.must(err)
			for _, item := range list.Items {
				got = append(got, kind.Resource+"/"+item.GetName())
			}
		}
		return differs(got, want)
	})
}

// The examples of Google's and Spotify's operators are not part of this repository.
func TestFlinkClusterManifestsLoseNoFieldAndRender(t *testing.T) {
	google, _ := filepath.Glob("../../shared/manifests/google/*.yaml")
	spotify, _ := filepath.Glob("../../shared/manifests/spotify/*.yaml")
	if len(google)+len(spotify) == 0 {
		t.Skip("there are no manifests of Google's or Spotify's beside the checkout")
	}
	s := newScene(t)
	// Many share a name, and a dry run returns what would be stored.
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}

	for _, file := range append(google, spotify...) {
		sent := s.documents(file)
		s.must(differs(len(sent), 1))
		sent[0].SetNamespace(s.namespace)
		stored, err := s.flinkCluster("").api().Create(t.Context(), sent[0], dryRun)
		if err == nil {
			err = differs(stored.Object["spec"], sent[0].Object["spec"])
		}
		s.check(file, err)
		_, err = shared.run(t.Context(), "", "sluice", "validate", "-f", file)
		s.check(file, err)

		// Warnings go to the other stream.
		render := shared.command(t.Context(), "sluice", "render", "-f", file)
		render.Dir = ""
		rendered, err := render.Output()
		s.check(file+" renders", errors.Join(err, lacks(string(rendered), "kind: StatefulSet")))
		output := filepath.Join(t.TempDir(), "rendered.yaml")
		s.must(os.WriteFile(output, rendered, 0o600))
		for _, child := range s.documents(output) {
			// Volcano is not installed.
			if child.GetKind() == model.PodGroup {
				continue
			}
			child.SetNamespace(s.namespace)
			served, _ := meta.UnsafeGuessKindToResource(child.GroupVersionKind())
			_, err := shared.dynamic.Resource(served).Namespace(s.namespace).Create(t.Context(), child, dryRun)
			s.check(file+": "+child.GetKind()+" "+child.GetName(), err)
		}
	}
}

// The kubelet here runs no submitter, so the job gets no further than that.
func TestFlinkClusterChildrenComeAndGo(t *testing.T) {
	s := newScene(t)
	o := s.start()
	c, spec := s.flinkCluster("job"), sessionFlinkCluster()
	spec.Job = &fc.JobSpec{JarFile: "/job.jar", Parallelism: new(int32(1))}
	spec.JobManager.AccessScope, spec.JobManager.Ingress = fc.ScopeNodePort, &fc.IngressSpec{HostFormat: "{{$clusterName}}.example.com"}
	spec.PodDisruptionBudget = &policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(0))}
	spec.TaskManager.HorizontalPodAutoscaler = &fc.AutoscalerSpec{MaxReplicas: 3}
	c.create(fc.FlinkCluster{Spec: spec})

	cluster := []string{
		"statefulsets/job-jobmanager", "statefulsets/job-taskmanager", "jobs/job-job-submitter",
		"services/job-jobmanager", "services/job-taskmanager", "ingresses/job-jobmanager", "poddisruptionbudgets/flink-job",
	}
	c.awaitChildren(append(cluster, "horizontalpodautoscalers/flink-job")...)
	s.eventually("the submitter has a pod", func() error { return differs(len(s.podUIDs(batchv1.JobNameLabel)), 1) })
	c.await("the status tells of them", func(c fc.FlinkCluster) error {
		parts := c.Status.Components
		return errors.Join(differs(c.Status.State, fc.ClusterRunning), below(int(parts.JobManagerService.NodePort), 1), differs(parts.Job.State, fc.JobDeploying))
	})

	pods := s.podUIDs("")
	c.patch(`{"spec": {"podDisruptionBudget": {"maxUnavailable": null, "minAvailable": 2}, "taskManager": {"horizontalPodAutoscaler": {"maxReplicas": 5}}}}`)
	s.eventually("the budget and the autoscaler have followed", func() error {
		budget, err := shared.client.PolicyV1().PodDisruptionBudgets(s.namespace).Get(t.Context(), "flink-job", metav1.GetOptions{})
		s.must(err)
		scaler, err := shared.client.AutoscalingV2().HorizontalPodAutoscalers(s.namespace).Get(t.Context(), "flink-job", metav1.GetOptions{})
		s.must(err)
		return errors.Join(differs(budget.Spec.MaxUnavailable, nil), differs(budget.Spec.MinAvailable, new(intstr.FromInt32(2))), differs(scaler.Spec.MaxReplicas, 5))
	})
	c.patch(`{"spec": {"taskManager": {"horizontalPodAutoscaler": null}}}`)
	c.awaitChildren(cluster...)
	s.check("the pods", differs(s.podUIDs(""), pods))

	c.remove()
	c.awaitChildren()
	s.eventually("the pods are gone", func() error { return differs(len(s.podUIDs("")), 0) })
	o.terminate()
}

func TestFlinkClusterScales(t *testing.T) {
	s := newScene(t)
	s.start()
	c := s.flinkCluster("session")
	c.create(fc.FlinkCluster{Spec: sessionFlinkCluster()})
	c.await("the cluster runs", isRunning)
	jobManagers := s.podUIDs("component=jobmanager")

	for _, replicas := range []int32{3, 2} {
		_, err := shared.run(t.Context(), "", "kubectl", "scale", "--namespace", s.namespace, "fc/session", fmt.Sprint("--replicas=", replicas))
		s.must(err)
		s.eventually("an autoscaler would find that many pods", func() error {
			var scale autoscalingv1.Scale
			object, err := c.api().Get(t.Context(), c.name, metav1.GetOptions{}, "scale")
			s.must(err)
			s.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &scale))
			return errors.Join(differs(scale.Status.Replicas, replicas), differs(len(s.podUIDs(scale.Status.Selector)), int(replicas)))
		})
		c.await("the cluster has settled", isRunning)
	}
	s.check("the JobManager", differs(s.podUIDs("component=jobmanager"), jobManagers))
}

func TestInvalidFlinkClusterIsReportedByItsField(t *testing.T) {
	s := newScene(t)
	s.start()
	refuses := func(field string) func(fc.FlinkCluster) error {
		return func(c fc.FlinkCluster) error {
			return lacks(fmt.Sprint(meta.FindStatusCondition(c.Status.Conditions, model.ConditionStalled)), field)
		}
	}
	c, spec := s.flinkCluster("session"), sessionFlinkCluster()
	spec.JobManager.Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
	c.create(fc.FlinkCluster{Spec: spec})
	c.await("the first spec is refused", refuses("spec.jobManager.resources"))
	c.awaitChildren()

	c.patch(`{"spec": {"jobManager": null}}`)
	c.await("the cluster runs", isRunning)
	running := s.podUIDs("")
	for field, patch := range map[string]string{
		"taskmanager.numberOfTaskSlots":      `{"spec": {"flinkProperties": {"taskmanager.numberOfTaskSlots": "many"}}}`,
		"spec.jobManager.ingress.hostFormat": `{"spec": {"jobManager": {"ingress": {"hostFormat": "no host"}}}}`,
		"spec.podDisruptionBudget":           `{"spec": {"podDisruptionBudget": {"minAvailable": 1, "maxUnavailable": 1}}}`,
	} {
		c.patch(patch)
		s.check("the state", differs(c.await(field+" is refused", refuses(field)).Status.State, fc.ClusterRunning))
		c.patch(`{"spec": {"flinkProperties": null, "jobManager": null, "podDisruptionBudget": null}}`)
		c.await("the refusal is lifted", isRunning)
	}
	s.check("the pods", differs(s.podUIDs(""), running))
	c.remove()
}
