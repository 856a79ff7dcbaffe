package flinkapplication

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/model"
)

// The keys that Lyft's operator puts on its children, and that users' tools select by.
const (
	appLabel           = "flink-app"
	roleLabel          = "flink-deployment-type"
	hashLabel          = "flink-app-hash"
	selectorLabel      = "pod-deployment-selector"
	colourLabel        = "flink-application-version"
	jobAnnotation      = "flink-job-properties"
	restartsAnnotation = "restart-nonce"
)

const (
	roleVariable       = "FLINK_DEPLOYMENT_TYPE"
	propertiesVariable = "FLINK_PROPERTIES"
)

type role string

const (
	jobManager  role = "jobmanager"
	taskManager role = "taskmanager"
)

func (a *application) config(r role) *PodConfig {
	if r == jobManager {
		return &a.JobManagerConfig.PodConfig
	}
	return &a.TaskManagerConfig.PodConfig
}

func (a *application) clusterName(c model.Cluster) string { return a.name + "-" + c.ID }

func stableServiceName(name string, colour model.Colour) string {
	if colour == "" {
		return name
	}
	return name + "-" + string(colour)
}

func (a *application) layout(c model.Cluster) model.Layout {
	app := labels.Set{appLabel: a.name}
	service := model.Service{Name: a.clusterName(c), Labels: app, Selector: a.identity(c, jobManager)}
	for _, port := range a.ports() {
		service.Ports = append(service.Ports, corev1.ServicePort{Name: port.name, Port: int32(port.number)})
	}
	stable := service
	stable.Name = stableServiceName(a.name, c.Colour)

	searchPod := a.pod(c, jobManager, labels.Merge(a.labels, app), a.annotations, nil)
	return model.Layout{
		JobManager:    a.workload(c, jobManager, "-jm", *a.JobManagerConfig.Replicas),
		TaskManagers:  a.workload(c, taskManager, "-tm", a.taskManagers()),
		Service:       service,
		StableService: stable,
		SearchPod:     searchPod,
		Preflight: func() (model.Pod, *model.PreflightJob) {
			pod := searchPod
			pod.Arguments = a.mainArgs()
			return pod, &model.PreflightJob{Jar: a.JarName, EntryClass: *a.EntryClass, Source: model.JarInUploadFolder}
		},
		RevisionLabel: hashLabel,
		RESTPort:      int32(*a.UIPort),
	}
}

func (a *application) ingress(colour model.Colour) *model.Ingress {
	name := stableServiceName(a.name, colour)
	host := a.options.IngressHost(name)
	if host == "" {
		return nil
	}
	return &model.Ingress{Name: name, Labels: labels.Merge(a.labels, labels.Set{appLabel: a.name}), Host: host, Service: name, Port: int32(*a.UIPort)}
}

// identity returns the labels that only one role of one cluster has.
func (a *application) identity(c model.Cluster, r role) labels.Set {
	identity := labels.Set{
		appLabel:      a.name,
		roleLabel:     string(r),
		selectorLabel: model.Digest(8, a.uid, c.ID, fmt.Sprint(c.Incarnation), string(r)),
	}
	if c.Colour != "" {
		identity[colourLabel] = string(c.Colour)
	}
	return identity
}

func (a *application) workload(c model.Cluster, r role, suffix string, replicas int32) model.Workload {
	selector := labels.Merge(a.labels, a.identity(c, r))
	annotations := labels.Merge(a.annotations, labels.Set{jobAnnotation: fmt.Sprintf(
		"jarName: %s\nparallelism: %d\nentryClass:%s\nprogramArgs:\"%s\"", a.JarName, a.Parallelism, *a.EntryClass, a.ProgramArgs)})
	if a.RestartNonce != "" {
		annotations[restartsAnnotation] = a.RestartNonce
	}
	if c.Colour != "" {
		annotations[colourLabel] = string(c.Colour)
	}

	pod := a.pod(c, r, selector, labels.Merge(a.annotations, labels.Set{hashLabel: c.Revision}),
		[]corev1.EnvVar{{Name: roleVariable, Value: string(r)}})
	flink := &pod.Template.Spec.Containers[0]
	flink.Args = []string{string(r)}
	for _, port := range a.ports() {
		if r == jobManager || port.name != "ui" {
			flink.Ports = append(flink.Ports, corev1.ContainerPort{Name: port.name, ContainerPort: int32(port.number)})
		}
	}
	if r == jobManager {
		flink.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/overview", Port: intstr.FromInt32(int32(*a.UIPort))}},
			PeriodSeconds: 2, TimeoutSeconds: 1, FailureThreshold: 5,
		}
	}

	workloadLabels := labels.Merge(selector, nil)
	delete(workloadLabels, selectorLabel)
	return model.Workload{
		Name:   stableServiceName(a.clusterName(c), c.Colour) + suffix,
		Labels: workloadLabels, Annotations: annotations, Selector: selector, Replicas: replicas, Pod: pod,
	}
}

func (a *application) pod(c model.Cluster, r role, podLabels, annotations map[string]string, roleEnv []corev1.EnvVar) model.Pod {
	config := a.config(r)
	settingsVariables := []string{"OPERATOR_FLINK_CONFIG", propertiesVariable}
	env := []corev1.EnvVar{
		{Name: "AWS_METADATA_SERVICE_TIMEOUT", Value: "5"},
		{Name: "AWS_METADATA_SERVICE_NUM_ATTEMPTS", Value: "20"},
		{Name: "APP_NAME", Value: a.name},
		{Name: settingsVariables[0]},
		{Name: settingsVariables[1]},
		dialects.FieldVariable("HOST_NAME", "metadata.name"),
		dialects.FieldVariable("HOST_IP", "status.podIP"),
	}
	if c.Colour != "" {
		env = append(env, corev1.EnvVar{Name: "FLINK_APPLICATION_VERSION", Value: string(c.Colour)})
	}

	return model.Pod{
		Settings: a.settings(c, r), SettingsVariables: settingsVariables,
		FlatFile: a.version.Before(flinkconf.Flink1_19),
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: podLabels, Annotations: annotations},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{{
					Name:            a.options.ContainerName(string(r)),
					Image:           a.Image,
					ImagePullPolicy: a.ImagePullPolicy,
					Env:             append(append(env, roleEnv...), config.EnvConfig.Env...),
					EnvFrom:         config.EnvConfig.EnvFrom,
					Resources:       *config.Resources,
					VolumeMounts:    a.VolumeMounts,
				}},
				Volumes:            a.Volumes,
				ImagePullSecrets:   a.ImagePullSecrets,
				ServiceAccountName: a.ServiceAccountName,
				SecurityContext:    a.SecurityContext,
				SchedulerName:      a.options.SchedulerName,
				NodeSelector:       config.NodeSelector,
				Tolerations:        config.Tolerations,
				Affinity:           config.Affinity,
			},
		},
	}
}

type namedPort struct {
	name, field string
	number      Port
}

func (a *application) ports() []namedPort {
	return []namedPort{
		{"rpc", "spec.rpcPort", *a.RPCPort},
		{"blob", "spec.blobPort", *a.BlobPort},
		{"query", "spec.queryPort", *a.QueryPort},
		{"ui", "spec.uiPort", *a.UIPort},
		{"metrics", "spec.metricsQueryPort", *a.MetricsQueryPort},
	}
}
