package apache

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// Flink gives the same names to what it adds to the pods that it makes.
const (
	configVolume   = "flink-config-volume"
	templateVolume = "pod-template-volume"
	templateFolder = "/opt/flink/pod-template"
)

const defaultEntryPath = "/docker-entrypoint.sh"

// basePod is a role's pod before it becomes part of the cluster.
func (c *cluster) basePod(r *role) corev1.PodTemplateSpec {
	pod := *r.template.DeepCopy()
	r.keys.addTo(&pod)
	flink := &pod.Spec.Containers[0]
	r.resources.addTo(&flink.Resources)
	flink.Command = []string{cmp.Or(c.config.flink.First(entryPathKey), defaultEntryPath)}
	return pod
}

func (c *cluster) clusterPod(instance model.Cluster, r *role, ports ...corev1.ContainerPort) corev1.PodTemplateSpec {
	pod := c.basePod(r)
	pod.Labels = labels.Merge(pod.Labels, c.identity(r.component))
	mount(&pod, dialects.ConfigMapVolume(configVolume, c.configName(instance)), flinkconf.ConfigFolder)

	flink := &pod.Spec.Containers[0]
	flink.Ports = slices.DeleteFunc(flink.Ports, func(own corev1.ContainerPort) bool {
		return slices.ContainsFunc(ports, func(port corev1.ContainerPort) bool { return port.Name == own.Name })
	})
	flink.Ports = append(flink.Ports, ports...)
	return pod
}

func (c *cluster) jobManagerPod(instance model.Cluster) model.Pod {
	pod := model.Pod{Template: c.clusterPod(instance, c.jobManager,
		corev1.ContainerPort{Name: restPortName, ContainerPort: c.ports.restBind},
		corev1.ContainerPort{Name: rpcPortName, ContainerPort: c.ports.rpc},
		corev1.ContainerPort{Name: blobPortName, ContainerPort: c.ports.blob},
	)}
	flink := &pod.Template.Spec.Containers[0]
	if flink.Args = c.jobManagerArgs(); c.overREST {
		c.jar.link.AddTo(&pod.Template)
	}
	if c.Mode != Native && c.config.flink.HighAvailability() {
		// The leader publishes this address, and the Service's could lead to a standby.
		flink.Args = append(flink.Args, "-D", flinkconf.RPCAddressKey+"=$("+dialects.PodIPVariable+")")
	}
	setVariable(flink, dialects.FieldVariable(dialects.PodIPVariable, "status.podIP"))
	if c.addsStartupProbe() {
		flink.StartupProbe = c.startupProbe()
	}

	if c.Mode == Native {
		mount(&pod.Template, dialects.ConfigMapVolume(templateVolume, c.templateName(instance)), templateFolder)
	} else if c.applicationMode() && len(c.job.Args) > 0 {
		// Without the separator, Flink would take the job's options for its own.
		pod.Arguments = append([]string{"--"}, c.job.Args...)
	}
	// The image's own folder may not be writable. Flink's deployer adds this volume too.
	if folder := cmp.Or(c.config.flink.First(artifactsFolderKey), "/opt/flink/artifacts"); c.downloads() && dialects.MountIndex(flink.VolumeMounts, folder) < 0 {
		mount(&pod.Template, corev1.Volume{Name: "user-artifacts-volume", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}, folder)
	}
	c.provideUserLib(&pod.Template)
	return pod
}

// provideUserLib is needed since Flink looks for the job on the user's class path only if that folder exists.
func (c *cluster) provideUserLib(pod *corev1.PodTemplateSpec) {
	if c.jar.classPath != nil && dialects.MountIndex(pod.Spec.Containers[0].VolumeMounts, dialects.UserLibFolder) < 0 {
		mount(pod, corev1.Volume{Name: "user-lib-dir", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}, dialects.UserLibFolder)
	}
}

func (c *cluster) jobManagerArgs() []string {
	if words := c.config.flink.First(entryArgsKey); words != "" {
		// The key holds words for a shell, as under Flink's own deployer. That is how a variable gets into a setting.
		script := fmt.Sprintf(`exec kubernetes-jobmanager.sh %s %s "$@"`, c.target(), strings.ReplaceAll(words, "\n", " "))
		return []string{"bash", "-c", script, "kubernetes-jobmanager"}
	}
	if c.Mode == Native {
		return []string{"kubernetes-jobmanager.sh", c.target()}
	}
	args := []string{"jobmanager"}
	if c.applicationMode() {
		if args = []string{"standalone-job"}; c.job.EntryClass != "" && !c.overlaps {
			args = append(args, "--job-classname", dialects.EscapeVariables(c.job.EntryClass))
		}
		if c.jar.remote {
			args = append(args, "--jars", dialects.EscapeVariables(c.job.JarURI))
		}
	}
	return args
}

func (c *cluster) addsStartupProbe() bool {
	return c.policy.startupProbe && c.jobManager.template.Spec.Containers[0].StartupProbe == nil
}

// startupProbe never gives up: it is there to keep the pod from being ready before Flink answers.
func (c *cluster) startupProbe() *corev1.Probe {
	probe, port := &corev1.Probe{PeriodSeconds: 1, FailureThreshold: math.MaxInt32}, intstr.FromString(restPortName)
	switch {
	case !c.config.flink.RESTOverTLS():
		probe.HTTPGet = &corev1.HTTPGetAction{Path: "/config", Port: port}
	case c.config.flink.Enabled("security.ssl.rest.authentication-enabled"):
		// The kubelet has no certificate to show.
		probe.TCPSocket = &corev1.TCPSocketAction{Port: port}
	default:
		probe.HTTPGet = &corev1.HTTPGetAction{Path: "/config", Port: port, Scheme: corev1.URISchemeHTTPS}
	}
	return probe
}

func (c *cluster) taskManagerPod(instance model.Cluster) model.Pod {
	if c.Mode == Native {
		return model.Pod{Template: *c.taskManager.template.DeepCopy()}
	}
	pod := c.clusterPod(instance, c.taskManager, corev1.ContainerPort{Name: taskManagerPortName, ContainerPort: c.ports.taskManager})
	pod.Spec.Containers[0].Args = []string{"taskmanager"}
	return model.Pod{Template: pod}
}

// searchPod keeps the init containers, which may fetch plugins or credentials, but no sidecar that would keep it from ending.
func (c *cluster) searchPod() model.Pod {
	pod := c.basePod(c.jobManager)
	pod.Labels = labels.Merge(pod.Labels, c.commonLabels())
	delete(pod.Labels, componentLabel)
	flink := &pod.Spec.Containers[0]
	flink.StartupProbe, flink.ReadinessProbe, flink.LivenessProbe, flink.Lifecycle, flink.Ports = nil, nil, nil, nil, nil
	dialects.DeleteMounts(&pod.Spec, func(m corev1.VolumeMount) bool { return m.Name == configVolume || m.Name == templateVolume })
	return model.Pod{Template: pod}
}

func mount(pod *corev1.PodTemplateSpec, volume corev1.Volume, folder string) {
	flink := &pod.Spec.Containers[0]
	pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
	flink.VolumeMounts = append(flink.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: folder})
}
