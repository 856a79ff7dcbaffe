package model

import "strings"

// ExceedsQuota reports whether an error or a blocker is the refusal of a ResourceQuota.
func ExceedsQuota(message string) bool { return strings.Contains(message, exceededQuota) }

// LacksRoom reports whether a message says that a pod fits into no quota, or onto no node.
func LacksRoom(message string) bool {
	return ExceedsQuota(message) || strings.Contains(message, unschedulable)
}
