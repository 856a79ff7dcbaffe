package flinkcluster

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// PodSpec is what JobManager, TaskManagers and the job's submitter each say of their pods.
type PodSpec struct {
	Resources       corev1.ResourceRequirements `json:"resources,omitzero"`
	Volumes         []corev1.Volume             `json:"volumes,omitempty"`
	VolumeMounts    []corev1.VolumeMount        `json:"volumeMounts,omitempty"`
	InitContainers  []corev1.Container          `json:"initContainers,omitempty"`
	NodeSelector    map[string]string           `json:"nodeSelector,omitempty"`
	Tolerations     []corev1.Toleration         `json:"tolerations,omitempty"`
	Affinity        *corev1.Affinity            `json:"affinity,omitempty"`
	HostAliases     []corev1.HostAlias          `json:"hostAliases,omitempty"`
	SecurityContext *corev1.PodSecurityContext  `json:"securityContext,omitempty"`
	PodLabels       map[string]string           `json:"podLabels,omitempty"`
	PodAnnotations  map[string]string           `json:"podAnnotations,omitempty"`
}

// RoleSpec is what JobManager and TaskManagers have in common.
type RoleSpec struct {
	PodSpec `json:",inline"`

	// From Flink 1.10 on, the percentage of the container's memory that Flink's process gets: 80, or 100 without flinkVersion.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MemoryProcessRatio *int32 `json:"memoryProcessRatio,omitempty"`
	// Before Flink 1.10, the percentage that is kept out of the heap. 25 by default.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MemoryOffHeapRatio *int32 `json:"memoryOffHeapRatio,omitempty"`
	// The least that is kept out of it. 600M by default.
	MemoryOffHeapMin resource.Quantity `json:"memoryOffHeapMin,omitzero"`

	// Ports of Flink's container that no Service leads to.
	ExtraPorts           []NamedPort                    `json:"extraPorts,omitempty"`
	Sidecars             []corev1.Container             `json:"sidecars,omitempty"`
	VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates,omitempty"`
	LivenessProbe        *corev1.Probe                  `json:"livenessProbe,omitempty"`
	ReadinessProbe       *corev1.Probe                  `json:"readinessProbe,omitempty"`
}

// Port is a port's number.
//
// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
type Port int32

// NamedPort is a port of a container.
type NamedPort struct {
	Name string `json:"name,omitempty"`
	// +required
	ContainerPort Port `json:"containerPort"`
	// +kubebuilder:validation:Enum=TCP;UDP;SCTP
	Protocol corev1.Protocol `json:"protocol,omitempty"`
}

// JobManagerSpec shapes the JobManager and the ways to it.
type JobManagerSpec struct {
	RoleSpec `json:",inline"`

	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1
	Replicas *int32 `json:"replicas,omitempty"`
	// Who can reach the JobManager's Service. Cluster by default.
	AccessScope        AccessScope       `json:"accessScope,omitempty"`
	ServiceAnnotations map[string]string `json:"ServiceAnnotations,omitempty"`
	ServiceLabels      map[string]string `json:"ServiceLabels,omitempty"`
	Ports              JobManagerPorts   `json:"ports,omitzero"`
	Ingress            *IngressSpec      `json:"ingress,omitempty"`
}

// AccessScope selects the type of a Service.
//
// +kubebuilder:validation:Enum=Cluster;VPC;External;NodePort;Headless
type AccessScope string

// The scopes.
const (
	ScopeCluster  AccessScope = "Cluster"
	ScopeVPC      AccessScope = "VPC"
	ScopeExternal AccessScope = "External"
	ScopeNodePort AccessScope = "NodePort"
	ScopeHeadless AccessScope = "Headless"
)

// JobManagerPorts are 6123, 6124, 6125 and 8081 by default.
type JobManagerPorts struct {
	RPC   *Port `json:"rpc,omitempty"`
	Blob  *Port `json:"blob,omitempty"`
	Query *Port `json:"query,omitempty"`
	UI    *Port `json:"ui,omitempty"`
}

// IngressSpec leads to Flink's REST API and web UI. A change to it restarts nothing.
type IngressSpec struct {
	// A host, in which {{$clusterName}} stands for the resource's name.
	HostFormat    string            `json:"hostFormat,omitempty"`
	Annotations   map[string]string `json:"annotations,omitempty"`
	UseTLS        bool              `json:"useTls,omitempty"`
	TLSSecretName string            `json:"tlsSecretName,omitempty"`
}

// TaskManagerSpec shapes the TaskManagers.
type TaskManagerSpec struct {
	RoleSpec `json:",inline"`

	// 3 by default, and required without flinkVersion.
	// +kubebuilder:validation:Minimum=1
	Replicas *int32 `json:"replicas,omitempty"`
	// StatefulSet by default.
	DeploymentType          DeploymentType   `json:"deploymentType,omitempty"`
	Ports                   TaskManagerPorts `json:"ports,omitzero"`
	HorizontalPodAutoscaler *AutoscalerSpec  `json:"horizontalPodAutoscaler,omitempty"`
}

// DeploymentType is the kind of a workload.
//
// +kubebuilder:validation:Enum=StatefulSet;Deployment
type DeploymentType string

// The kinds.
const (
	StatefulSet DeploymentType = "StatefulSet"
	Deployment  DeploymentType = "Deployment"
)

// TaskManagerPorts are 6121, 6122 and 6125 by default.
type TaskManagerPorts struct {
	Data  *Port `json:"data,omitempty"`
	RPC   *Port `json:"rpc,omitempty"`
	Query *Port `json:"query,omitempty"`
}

// AutoscalerSpec is that of a HorizontalPodAutoscaler, which scales this resource.
//
// +kubebuilder:validation:XValidation:rule="!has(self.minReplicas) || self.minReplicas <= self.maxReplicas",message="minReplicas cannot be above maxReplicas"
type AutoscalerSpec struct {
	// +kubebuilder:validation:Minimum=1
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// +required
	// +kubebuilder:validation:Minimum=1
	MaxReplicas int32                                          `json:"maxReplicas"`
	Metrics     []autoscalingv2.MetricSpec                     `json:"metrics,omitempty"`
	Behavior    *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior,omitempty"`
}
