package model

import corev1 "k8s.io/api/core/v1"

// Spec is a resource in the engine's terms.
type Spec struct {
	Intent  Intent
	Program Program
	// Problems keep the manifest from being deployed; Warnings do not.
	Problems, Warnings []Problem
	// Secrets are values that must not be repeated in a status, an event or a log.
	Secrets []string

	// Layout lays out one cluster of this revision.
	Layout func(Cluster) Layout
	// Kin are the labels of this resource's children, whichever operator made them.
	Kin map[string]string
	// Host returns the host name of a colour's Ingress, or "" for no Ingress.
	Host func(Colour) string
	// HAIdentity returns the name under which a cluster keeps its HA data in ConfigMaps.
	HAIdentity func(Cluster) string
}

// Problem is something wrong with one field of a manifest.
type Problem struct {
	Field, Message string
}

func (p Problem) String() string { return p.Field + ": " + p.Message }

// Program is what a job runs.
type Program struct {
	Jar, EntryClass string
	Args            []string
}

// Layout is a cluster's Kubernetes objects as its dialect names and shapes
// them. The render package adds what the engine needs.
type Layout struct {
	JobManager, TaskManagers Workload
	// Service is the cluster's own, by which TaskManagers find their JobManager.
	Service Service
	// Route is the Service that users address. It outlives the cluster.
	Route   Service
	Ingress *Ingress
	// Tool is a pod with the job's image, volumes, identity and settings, but
	// none of the labels or variables that make it part of the cluster.
	Tool Pod
	// RevisionLabel is the label on workloads and Service that names the revision they serve.
	RevisionLabel string
	RESTPort      int32
}

// Workload is a set of identical pods.
type Workload struct {
	Name                string
	Labels, Annotations map[string]string
	Selector            map[string]string
	Replicas            int32
	Pod                 Pod
}

// Pod is a pod template whose first container runs Flink.
type Pod struct {
	Template corev1.PodTemplateSpec
	Settings map[string]string
	// SettingsVariables are the variables of that container that receive the settings as text.
	SettingsVariables []string
	// FlatFile is set for a Flink before 1.19, whose file of settings is not nested.
	FlatFile bool
}

// Service leads to a cluster's JobManager.
type Service struct {
	Name     string
	Labels   map[string]string
	Selector map[string]string
	Ports    []corev1.ServicePort
}

// Ingress leads to the REST port of the route.
type Ingress struct {
	Name   string
	Labels map[string]string
	Host   string
}
