package flinkcluster

import (
	"math"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// basePod returns a pod with only Flink's container, and none of the cluster's labels. It shares nothing with the spec.
func (c *cluster) basePod(spec *PodSpec, container string) corev1.PodTemplateSpec {
	pod := *(&corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels.Merge(spec.PodLabels, nil), Annotations: labels.Merge(spec.PodAnnotations, nil)},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name: container, Image: c.Image.Name, ImagePullPolicy: c.Image.PullPolicy,
				Env: c.EnvVars, EnvFrom: c.EnvFrom, Resources: spec.Resources, VolumeMounts: spec.VolumeMounts,
			}},
			InitContainers: spec.InitContainers, Volumes: spec.Volumes,
			ServiceAccountName: c.ServiceAccountName, ImagePullSecrets: c.Image.PullSecrets, SecurityContext: spec.SecurityContext,
			NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, Affinity: spec.Affinity, HostAliases: spec.HostAliases,
		},
	}).DeepCopy()

	containers := []*corev1.Container{&pod.Spec.Containers[0]}
	for i := range pod.Spec.InitContainers {
		init := &pod.Spec.InitContainers[i]
		if c.google || container == submitterContainer {
			addMounts(init, spec.VolumeMounts...)
		}
		if !c.google {
			addVariables(init, c.EnvVars...)
			containers = append(containers, init)
		}
	}
	for _, common := range c.commonVolumes() {
		if !hasVolume(pod.Spec.Volumes, common.volume.Name) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, common.volume)
		}
		for _, container := range containers {
			common.addTo(container)
		}
	}
	return pod
}

func (c *cluster) clusterPod(r role) corev1.PodTemplateSpec {
	pod := c.basePod(&r.PodSpec, r.name)
	pod.Labels = labels.Merge(pod.Labels, c.identity(r))
	flink := &pod.Spec.Containers[0]
	flink.Args = []string{r.name}
	flink.LivenessProbe, flink.ReadinessProbe = r.LivenessProbe, r.ReadinessProbe
	for _, port := range slices.Concat(r.ports, r.ExtraPorts) {
		flink.Ports = append(flink.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: int32(port.ContainerPort), Protocol: port.Protocol})
	}
	if c.google {
		addVariables(flink, r.limitVariables()...)
	} else {
		pod.Spec.TerminationGracePeriodSeconds = new(int64(60))
	}
	if c.BatchScheduler != nil {
		pod.Spec.SchedulerName, pod.Annotations[podGroupAnnotation] = string(Volcano), c.auxiliaryName()
	}
	pod.Spec.Containers = append(pod.Spec.Containers, r.Sidecars...)
	return pod
}

// limitVariables tell the container its limits, in thousandths of a processor and in MiB.
func (r role) limitVariables() []corev1.EnvVar {
	prefix := "TASK_MANAGER_"
	if r.name == jobManagerName {
		prefix = "JOB_MANAGER_"
	}
	variable := func(name, limit, unit string) corev1.EnvVar {
		return corev1.EnvVar{Name: prefix + name, ValueFrom: &corev1.EnvVarSource{
			ResourceFieldRef: &corev1.ResourceFieldSelector{ContainerName: r.name, Resource: limit, Divisor: resource.MustParse(unit)},
		}}
	}
	return []corev1.EnvVar{variable("CPU_LIMIT", "limits.cpu", "1m"), variable("MEMORY_LIMIT", "limits.memory", "1Mi")}
}

func (c *cluster) jobManagerPod() model.Pod {
	r := c.jobManager()
	pod := model.Pod{Template: c.clusterPod(r), ExpandsArguments: true}
	flink := &pod.Template.Spec.Containers[0]
	if c.overREST() {
		c.linkJar(&pod.Template)
	}
	if c.applicationMode() {
		// The image's own entrypoint runs first, whichever it is.
		if flink.Args = []string{"/opt/flink/bin/standalone-job.sh", "start-foreground"}; !c.overlaps() {
			flink.Args = appendOption(flink.Args, "--job-classname", c.Job.ClassName)
		}
		if len(c.Job.Args) > 0 {
			// Without the separator, Flink would take the job's options for its own.
			pod.Arguments = append([]string{"--"}, c.Job.Args...)
		}
		// It listens only once it has its job, and the liveness probe must not end that wait.
		flink.StartupProbe = &corev1.Probe{ProbeHandler: r.rpcCheck(), PeriodSeconds: 1, FailureThreshold: math.MaxInt32}
	}
	if c.flink.HighAvailability() {
		// The leader publishes this address, and the Service's could lead to its successor.
		addVariables(flink, dialects.FieldVariable(dialects.PodIPVariable, "status.podIP"))
		flink.Args = append(flink.Args, "-D", flinkconf.RPCAddressKey+"=$("+dialects.PodIPVariable+")")
	}
	return pod
}

func (c *cluster) taskManagerPod() model.Pod {
	pod := c.clusterPod(c.taskManager())
	if c.TaskManager.DeploymentType == Deployment {
		for _, claim := range c.TaskManager.VolumeClaimTemplates {
			setVolume(&pod, claim.Name, corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{
				VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{
					ObjectMeta: metav1.ObjectMeta{Labels: claim.Labels, Annotations: claim.Annotations}, Spec: claim.Spec,
				},
			}})
		}
	}
	return model.Pod{Template: pod}
}

// searchPod keeps the init containers, which may fetch plugins or credentials, and the claims, which may hold checkpoints.
func (c *cluster) searchPod() model.Pod {
	r := c.jobManager()
	pod := c.basePod(&r.PodSpec, r.name)
	pod.Labels = labels.Merge(pod.Labels, c.commonLabels())
	for _, sidecar := range r.Sidecars {
		pod.Spec.Containers = append(pod.Spec.Containers, *sidecar.DeepCopy())
	}
	for _, claim := range r.VolumeClaimTemplates {
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + c.nameOf(r) + "-0"}
		setVolume(&pod, claim.Name, corev1.VolumeSource{PersistentVolumeClaim: source})
	}
	unmountConfig(&pod)
	return model.Pod{Template: pod}
}

// unmountConfig is for a pod that does not depend on a cluster's ConfigMap.
func unmountConfig(pod *corev1.PodTemplateSpec) {
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == configVolume })
	dialects.DeleteMounts(&pod.Spec, func(m corev1.VolumeMount) bool {
		return m.Name == configVolume || path.Clean(m.MountPath) == flinkconf.ConfigFolder
	})
}

// setVolume replaces one of the same name, as a StatefulSet does with a claim.
func setVolume(pod *corev1.PodTemplateSpec, name string, source corev1.VolumeSource) {
	others := slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
	others = append(others, corev1.Volume{Name: name, VolumeSource: source})
	pod.Spec.Volumes = others
}
