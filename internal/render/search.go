package render

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/search"
)

// Search returns the pod that looks in the cluster's storage for a job's newest state, and the Secret that it needs, if any.
func (c Cluster) Search(id string, request search.Request) (*corev1.Pod, *corev1.Secret) {
	return c.storagePod(RoleSearch, id, c.Layout.SearchPod, request, nil)
}

// Prune is like [Cluster.Search], for a pod of `sluice prune`. The operator leaves such a pod alone.
func (c Cluster) Prune(id string, request search.Prune) (*corev1.Pod, *corev1.Secret) {
	return c.storagePod(RolePrune, id, c.Layout.SearchPod, request, nil)
}

func (c Cluster) storagePod(role, id string, pod model.Pod, program search.Program, lastArgs []string) (*corev1.Pod, *corev1.Secret) {
	c.Exposed = false // The pod shares nothing with the cluster.
	name := childName(c.Owner.Name, role+"-"+model.Digest(8, id))
	template, b := withSettings(pod), c.newSecretBuilder(name)
	c.labelPod(&template, role)
	if pod.SettingsFile != "" {
		mountAt(&template, path.Dir(pod.SettingsFile), corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{b.file(pod)}}})
	}
	if role == RolePreflight {
		c.mountRunner(b, &template)
	}
	template.Labels[SearchLabel] = id
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	template.Spec.TerminationGracePeriodSeconds = new(int64(1))

	args, env := program.Command(nil)
	flink := &template.Spec.Containers[0]
	flink.Resources, flink.TerminationMessagePath = searchResources(flink.Resources), ""
	for _, arg := range args {
		flink.Args = append(flink.Args, literal(arg))
	}
	flink.Args = slices.Concat(flink.Args, options(pod), lastArgs)
	flink.Env = append(flink.Env, literalVariables(env)...)
	b.moveCredentials(&template)

	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: c.meta(name, role, template.Labels, template.Annotations),
		Spec:       template.Spec,
	}, c.secret(b)
}

// searchResources asks for little, so that the pod fits on a full node. It keeps
// the JobManager's limits, since a quota may insist that there are some.
func searchResources(jobManager corev1.ResourceRequirements) corev1.ResourceRequirements {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("384Mi")}
	for name, request := range requests {
		if limit, limited := jobManager.Limits[name]; limited && limit.Cmp(request) < 0 {
			requests[name] = limit
		}
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: jobManager.Limits}
}
