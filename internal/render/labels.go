package render

import (
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-operator/sluice/internal/model"
)

// The labels and annotations by which Sluice knows its children, whatever their dialect calls them.
const (
	// ApplicationLabel is on every child. Its value is a digest, as a name can be too long for a label.
	ApplicationLabel = "sluice/application"
	// UIDLabel tells a resource's children from those of an earlier one of the same name.
	UIDLabel  = "sluice/uid"
	RoleLabel = "sluice/role"

	ClusterLabel     = "sluice/cluster"
	IncarnationLabel = "sluice/incarnation"
	RevisionLabel    = "sluice/revision"
	ColourLabel      = "sluice/colour"
	SearchLabel      = "sluice/search"
	// SubjectLabel is on a snapshot's resource, and has the value of its application's ApplicationLabel.
	SubjectLabel = "sluice/subject"

	// OwnerAnnotation is the resource's kind and name, for pods too, which it owns only indirectly.
	OwnerAnnotation = "sluice/owner"
	// ContainerAnnotation names Flink's container among any that are injected beside it.
	ContainerAnnotation  = "sluice/container"
	RESTPortAnnotation   = "sluice/rest-port"
	RESTSchemeAnnotation = "sluice/rest-scheme"
	// ReleaseAnnotation lets a launcher start the job that it holds back.
	ReleaseAnnotation = "sluice/release"
	// LaunchOptionsAnnotation gives a JobManager its job, and JobAnnotation names the job of a ConfigMap's recovery options.
	LaunchOptionsAnnotation = "sluice/order"
	JobAnnotation           = "sluice/job"
	// SecretAnnotation names the Secret that has the credentials which an object lacks.
	SecretAnnotation = "sluice/secret"
	// TryAnnotation tells a submitter from the one before it.
	TryAnnotation = "sluice/try"
	// ConfigMapsAnnotation is the number of the cluster's ConfigMaps that a JobManager needs.
	ConfigMapsAnnotation = "sluice/config-maps"
	// AppliedAnnotation records what Sluice has set on an object that others may add to.
	AppliedAnnotation = "sluice/applied"
	// IngressAnnotation is on a stable Service that has an Ingress.
	IngressAnnotation = "sluice/ingress"
	// TemplateAnnotation and SuspendedChildAnnotation say what a blue/green deployment has given its child.
	TemplateAnnotation       = "sluice/template"
	SuspendedChildAnnotation = "sluice/held"
	// AutoscaledAnnotation holds [model.InheritedSizes], as JSON.
	AutoscaledAnnotation = "sluice/autoscaled"
	// AdoptedAnnotation is on a workload that another operator made. For a native JobManager it selects the TaskManagers.
	AdoptedAnnotation = "sluice/adopted"
	// ExpiresAnnotation is the time at which the record of a deleted resource's last state is removed.
	ExpiresAnnotation = "sluice/expires"
	// HandledRequestsAnnotation passes the requests that a blue/green deployment has handled on to a child, which keeps the record of its last state.
	HandledRequestsAnnotation = "sluice/spent"
	// DeletedByParentAnnotation is put on a child before its blue/green deployment deletes it.
	DeletedByParentAnnotation = "sluice/dismissed"
)

// The values of RoleLabel. Running clusters carry them, so they must not change.
const (
	RoleJobManager     = "jobmanager"
	RoleTaskManager    = "taskmanager"
	RoleService        = "service"
	RoleStableService  = "route"
	RoleSearch         = "search"
	RolePreflight      = "preflight"
	RolePrune          = "prune"
	RoleAnchor         = "anchor"
	RoleLastState      = "last-state"
	RoleRevision       = "revision"
	RoleConfig         = "config"
	RoleSecret         = "secret"
	RoleSubmitter      = "submitter"
	RoleAuxiliary      = "accessory"
	RoleBlueGreenChild = "side"
)

// ApplicationLabels returns the label of all children that a resource of this name has ever had.
func ApplicationLabels(ref model.Ref) labels.Set {
	return labels.Set{ApplicationLabel: model.Digest(16, ref.Kind, ref.Name)}
}

// OwnerOf returns the resource that a child belongs to.
func OwnerOf(child metav1.Object) (model.Ref, bool) {
	kind, name, ok := strings.Cut(child.GetAnnotations()[OwnerAnnotation], "/")
	return model.Ref{Kind: kind, Namespace: child.GetNamespace(), Name: name}, ok && kind != "" && name != ""
}

// IncarnationOf returns the incarnation of the cluster that a child belongs to, or leads to.
func IncarnationOf(child metav1.Object) int {
	incarnation, _ := strconv.Atoi(child.GetLabels()[IncarnationLabel]) // Zero is no cluster's.
	return incarnation
}
