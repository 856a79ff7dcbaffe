package render

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/model"
)

// Workload is a Deployment or a StatefulSet. Exactly one is set.
type Workload struct {
	Deployment  *appsv1.Deployment
	StatefulSet *appsv1.StatefulSet
}

func (w Workload) object() Object {
	if w.StatefulSet != nil {
		return w.StatefulSet
	}
	return w.Deployment
}

// Workload returns the workload of JobManagers or of TaskManagers, at the given size.
func (c Cluster) Workload(role string, replicas int32) Workload {
	w := c.Layout.TaskManagers
	if role == RoleJobManager {
		w = c.Layout.JobManager
	}
	b := c.clusterSecretBuilder()
	template := c.pod(b, w.Pod, role, nil)
	// A user's label gives way to Sluice's label of the same name, in the selector too.
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for key := range c.selector(w.Selector) {
		selector.MatchLabels[key] = template.Labels[key]
	}
	meta := c.meta(w.Name, role, labels.Merge(w.Labels, c.RevisionLabels(c.Revision)), w.Annotations)
	b.redactMetadata(&meta)
	if needed := len(c.ConfigMaps()); role == RoleJobManager && needed > 0 {
		meta.Annotations[ConfigMapsAnnotation] = strconv.Itoa(needed)
	}

	if w.Stateful != nil {
		return Workload{StatefulSet: &appsv1.StatefulSet{
			TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"}, ObjectMeta: meta,
			Spec: appsv1.StatefulSetSpec{
				Replicas: &replicas, Selector: selector, Template: template,
				ServiceName: w.Stateful.Service, VolumeClaimTemplates: w.Stateful.Claims, PodManagementPolicy: appsv1.ParallelPodManagement,
			},
		}}
	}
	return Workload{Deployment: &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas, Selector: selector, Template: template,
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		},
	}}
}

// Submitter returns the Job that runs main() for one try at a launch. It is suspended, and is never run again.
func (c Cluster) Submitter(try string, launch Launch) *batchv1.Job {
	w := c.Layout.Submitter
	template := c.pod(c.clusterSecretBuilder(), w.Pod, RoleSubmitter, c.options(launch))
	template.Spec.RestartPolicy, template.Annotations[TryAnnotation] = corev1.RestartPolicyNever, try
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: c.meta(w.Name, RoleSubmitter, w.Labels, labels.Merge(w.Annotations, labels.Set{TryAnnotation: try})),
		Spec:       batchv1.JobSpec{Suspend: new(true), BackoffLimit: new(int32(0)), Template: template},
	}
}

func (c Cluster) pod(b *secretBuilder, pod model.Pod, role string, launch []string) corev1.PodTemplateSpec {
	pod = c.settingsPod(b, pod)
	template := withSettings(pod)
	flink := &template.Spec.Containers[0]
	flink.Args = append(flink.Args, options(pod)...)
	if role == RoleJobManager && c.Launch == model.LaunchAsApplication {
		c.awaitLaunchOptions(&template)
	}
	for _, option := range launch {
		flink.Args = append(flink.Args, literal(option))
	}
	flink.Args = append(flink.Args, arguments(pod)...)
	c.labelPod(&template, role)
	c.mountSettings(b, &template)
	if role == RoleSubmitter || role == RoleJobManager && c.Launch != model.LaunchBySubmitter {
		c.mountRunner(b, &template)
	}
	b.moveCredentials(&template)
	return template
}

// arguments returns those of the job, as Kubernetes has to be given them.
func arguments(pod model.Pod) (args []string) {
	for _, argument := range pod.Arguments {
		if !pod.ExpandsArguments {
			argument = literal(argument)
		}
		args = append(args, argument)
	}
	return args
}
