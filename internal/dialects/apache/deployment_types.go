package apache

import (
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FlinkDeployment is a Flink cluster: for one job if it has one, and otherwise for FlinkSessionJobs.
//
// +kubebuilder:resource:shortName=flinkdep
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.taskManager.replicas,statuspath=.status.taskManager.replicas,selectorpath=.status.taskManager.labelSelector
// +kubebuilder:printcolumn:name="Job Status",type=string,JSONPath=.status.jobStatus.state
// +kubebuilder:printcolumn:name="Lifecycle State",type=string,JSONPath=.status.lifecycleState
type FlinkDeployment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DeploymentSpec `json:"spec,omitzero"`
	// +kubebuilder:pruning:PreserveUnknownFields
	// +structType=atomic
	Status DeploymentStatus `json:"status,omitzero"`
}

// DeploymentSpec is the cluster to run.
type DeploymentSpec struct {
	// The image of JobManager and TaskManagers. By default, the official one of flinkVersion.
	Image string `json:"image,omitempty"`
	// IfNotPresent by default.
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// The account of all pods. In native mode it needs rights on pods and ConfigMaps.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// The Flink in the image, from v1_15 to v2_4.
	FlinkVersion string `json:"flinkVersion,omitempty"`
	// In native mode, the default, Flink starts its own TaskManagers. In standalone mode Sluice does.
	Mode Mode `json:"mode,omitempty"`

	// Flink's settings, nested or with dots. Keys that start with "kubernetes.operator." or "sluice." are for Sluice.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	FlinkConfiguration Configuration `json:"flinkConfiguration,omitempty"`
	// The files log4j-console.properties and logback-console.xml.
	LogConfiguration map[string]string `json:"logConfiguration,omitempty"`
	// The pod that both roles start from. Flink runs in its container flink-main-container.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate json.RawMessage `json:"podTemplate,omitempty"`

	JobManager  RoleSpec     `json:"jobManager,omitzero"`
	TaskManager RoleSpec     `json:"taskManager,omitzero"`
	Ingress     *IngressSpec `json:"ingress,omitempty"`
	// Without a job, this is a session cluster.
	Job *JobSpec `json:"job,omitempty"`
	// Any new value restarts the cluster, and its job from its state.
	RestartNonce *int64 `json:"restartNonce,omitempty"`
}

// Mode says who starts the TaskManagers.
//
// +kubebuilder:validation:Enum=native;standalone
type Mode string

// The modes.
const (
	Native     Mode = "native"
	Standalone Mode = "standalone"
)

// Configuration is a tree of settings, whose leaves are strings, numbers, booleans and lists of those.
type Configuration map[string]any

// RoleSpec shapes the pods of JobManagers or of TaskManagers.
type RoleSpec struct {
	// More than one JobManager needs high availability. For TaskManagers, replicas times slots replaces job.parallelism.
	Replicas *int32 `json:"replicas,omitempty"`
	// The older notation, which resources replaces if that is not empty.
	Resource  Resource  `json:"resource,omitzero"`
	Resources Resources `json:"resources,omitzero"`
	// Merged over the common podTemplate.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	PodTemplate json.RawMessage `json:"podTemplate,omitempty"`
}

// Resource is what Flink's container requests.
type Resource struct {
	CPU *float64 `json:"cpu,omitempty"`
	// As Flink writes sizes, or else as Kubernetes does: 2048m, 2g and 2Gi are the same.
	Memory           string `json:"memory,omitempty"`
	EphemeralStorage string `json:"ephemeralStorage,omitempty"`
}

// Resources are those of Flink's container. Memory is read as in [Resource].
type Resources struct {
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Requests map[corev1.ResourceName]Amount `json:"requests,omitempty"`
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Limits map[corev1.ResourceName]Amount `json:"limits,omitempty"`
	Claims []corev1.ResourceClaim         `json:"claims,omitempty"`
}

// Amount is a quantity as it was written. Kubernetes' own type would turn 2000m of memory into 2.
type Amount string

// UnmarshalJSON takes a string or a number.
func (a *Amount) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, (*string)(a)) == nil {
		return nil
	}
	if json.Unmarshal(data, &number) != nil {
		return errors.New("must be a string or a number")
	}
	*a = Amount(number)
	return nil
}

// IngressSpec leads to Flink's REST API and web UI. A change to it restarts nothing.
type IngressSpec struct {
	// A host, a path or both, in which {{name}} and {{namespace}} stand for the resource's.
	Template    string                    `json:"template,omitempty"`
	ClassName   string                    `json:"className,omitempty"`
	Annotations map[string]string         `json:"annotations,omitempty"`
	Labels      map[string]string         `json:"labels,omitempty"`
	TLS         []networkingv1.IngressTLS `json:"tls,omitempty"`
}
