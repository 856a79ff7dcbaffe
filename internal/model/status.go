package model

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Status is the part of a resource's status that every kind has.
type Status struct {
	// The generation of the spec that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Ready, Reconciling and Stalled, of which at most one is true, and Healthy.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// What the spec asks for that has no effect, or not the one intended.
	Warnings []string `json:"warnings,omitempty"`
	// Sluice's own record of the application. Do not edit it.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Sluice *State `json:"sluice,omitempty"`
}

// Warnings returns the status warnings that come from the state, as opposed to those about the manifest.
func (s *State) Warnings() (warnings []string) {
	if newest := cmp.Or(s.Target, s.Current); newest != nil {
		if newest.Preflight.Unchecked != "" {
			warnings = append(warnings, newest.UncheckedWarning())
		}
		if newest.PreflightPod.Unchecked != "" {
			warnings = append(warnings, newest.PreflightPod.Warning(newest.Revision))
		}
	}
	if s.Autoscaler.Cause != "" {
		warnings = append(warnings, "the autoscaler cannot give the job the capacity that it needs: "+s.Autoscaler.Cause)
	}
	if s.Ignored != "" {
		warnings = append(warnings, s.Ignored)
	}
	return warnings
}
