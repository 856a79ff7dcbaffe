package model

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// Layout describes the Kubernetes objects of a cluster, with the names and shapes that its dialect gives them.
// The render package adds what the engine needs.
type Layout struct {
	// In native mode, only the pod of TaskManagers is used: it goes into PodTemplate.
	JobManager, TaskManagers Workload
	// Service is the cluster's own Service, through which TaskManagers find their JobManager.
	Service Service
	// StableService is the Service that users address. It outlives the cluster.
	StableService Service
	// Config is the ConfigMap to which the render package adds the JobManager's [Pod.SettingsFile]. The dialect mounts it.
	// A cluster in application mode must have one.
	Config *ConfigMap
	// PodTemplate is the ConfigMap to which the render package adds the pod template for native TaskManagers. The dialect mounts it.
	PodTemplate *ConfigMap
	// Submitter is the batch Job that runs main() under [LaunchBySubmitter]. Its Selector and Replicas are ignored.
	Submitter Workload
	// SearchPod is a pod with the JobManager's image, sidecars, volumes, service account and settings. It has the labels that a network policy
	// may select the resource's pods by, but not the labels and variables that would make it part of the cluster.
	// It outlives Config and PodTemplate, so it must not mount them.
	SearchPod Pod
	// Preflight returns a pod like SearchPod that has the job's classes and arguments, and where in it those classes are.
	// The job is nil for a session cluster, and for a job that Java cannot check.
	Preflight func() (Pod, *PreflightJob) `json:"-"`
	// Runner is [Program.Runner]. The render package mounts that jar in the pods that run main().
	Runner func() []byte `json:"-"`
	// Launcher is set if a cluster in application mode may start beside the old job. The JobManager's Args then must not name EntryClass.
	Launcher   bool
	EntryClass string

	// RevisionLabel, if set, is the label on the workloads and the Service that names the revision they serve.
	RevisionLabel string
	// SharedLabels is set if the pods of the resource's other clusters have the same labels. Selectors then need one of Sluice's own labels too.
	SharedLabels bool
	RESTPort     int32
	RESTOverTLS  bool
}

// Workload is a set of identical pods.
type Workload struct {
	Name                string
	Labels, Annotations map[string]string
	Selector            map[string]string
	Replicas            int32
	Pod                 Pod
	// Stateful, if set, makes the workload a StatefulSet instead of a Deployment.
	Stateful *Stateful
}

// Stateful holds the fields that only a StatefulSet has. Its pods start in parallel, and its PersistentVolumeClaims outlive it.
type Stateful struct {
	Service string
	Claims  []corev1.PersistentVolumeClaim
}

// Pod is a pod template whose first container runs Flink.
//
// That container's Args must end at a point where Flink takes options.
// The render package appends the settings that need it as -D key=value, then the job id and the restore path in application mode or for a
// submitter, and finally Arguments.
// In application mode, a JobManager's container without a Command must have a whole command in its Args, for the image's entrypoint to run.
type Pod struct {
	Template corev1.PodTemplateSpec
	// Arguments reach the process unchanged, whatever characters they contain, unless ExpandsArguments has Kubernetes fill in $(NAME).
	Arguments        []string
	ExpandsArguments bool

	Settings map[string]string
	// SettingsVariables are the environment variables of the Flink container that receive the settings as text.
	SettingsVariables []string
	// FlatFile is set for a Flink before 1.19, whose configuration file has no nested keys.
	FlatFile bool
	// SettingsFile, if set, is the file that receives the settings instead. Its path ends in flink-conf.yaml or config.yaml.
	SettingsFile string
}

// ConfigMap describes a ConfigMap of files.
type ConfigMap struct {
	Name          string
	Labels, Files map[string]string
}

// Service describes a Service that selects a cluster's JobManager.
type Service struct {
	Name                string
	Labels, Annotations map[string]string
	Selector            map[string]string
	Ports               []corev1.ServicePort
	// Type may be empty, which leaves the type to Kubernetes and to whoever edits the Service.
	Type     corev1.ServiceType
	Headless bool
	// Early makes the Service publish pods that are not ready yet, which TaskManagers need to reach their JobManager.
	// The cluster's own Service always does so.
	Early bool
}

// Ingress describes an Ingress to the REST port of a Service.
// Its JSON form is stored in an annotation of the object, so that Sluice can tell its own fields from those that others added.
type Ingress struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Class       string            `json:"class,omitempty"`
	Host        string            `json:"host,omitempty"`
	Path        string            `json:"path,omitempty"`
	// Prefix gives Path the type Prefix. Otherwise the ingress controller decides how the path matches.
	Prefix  bool                      `json:"prefix,omitempty"`
	TLS     []networkingv1.IngressTLS `json:"tls,omitempty"`
	Service string                    `json:"service"`
	Port    int32                     `json:"port"`
}

// AuxiliaryObject is an object that belongs to a resource and outlives each of its clusters. A change to it restarts nothing.
type AuxiliaryObject struct {
	// Kind is [DisruptionBudget], [PodAutoscaler] or [PodGroup]. A resource has at most one object of each kind.
	Kind   string
	Name   string
	Labels map[string]string
	Spec   json.RawMessage
}

// The kinds of auxiliary object, from policy/v1, autoscaling/v2 and scheduling.volcano.sh/v1beta1.
const (
	DisruptionBudget = "PodDisruptionBudget"
	PodAutoscaler    = "HorizontalPodAutoscaler"
	PodGroup         = "PodGroup"
)

// JarNameVariable is an environment variable that a dialect may give the JobManager's container.
// Sluice sets it to a secret name for the job's jar, without ".jar".
// Flink's REST API runs a jar only for a caller that knows its name, so nobody else can start the job.
const JarNameVariable = "SLUICE_JAR_NAME"
