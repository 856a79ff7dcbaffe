package model

import (
	"encoding/json"
	"regexp"
	"slices"
	"time"
)

const (
	// LastStateFormat is the version of the JSON form of [LastState].
	LastStateFormat = 1
	// LastStateLifetime is how long the record outlives its resource.
	LastStateLifetime = 30 * 24 * time.Hour
)

// LastState is a record of a resource's state that outlives the resource, so that a new resource of the same name does not start empty.
// It is kept up to date while the resource exists, since a finalizer can be removed by force.
type LastState struct {
	Format int    `json:"format,omitempty"`
	UID    string `json:"uid,omitempty"`
	// Jobs are the jobs that may hold the resource's newest state, the latest first. If there are none, only Ran is known.
	Jobs []*Job `json:"jobs,omitempty"`
	Ran  bool   `json:"ran,omitempty"`
	// Cluster is set if the first of the Jobs may still be running on a session cluster.
	Cluster Cluster `json:"cluster,omitzero"`
	// Stateless marks a record that holds no state, and is kept only for its Cluster.
	Stateless bool `json:"stateless,omitempty"`
	// OfStatelessChild marks the record of a blue or green child whose upgrade mode was stateless.
	// Its parent has no finalizer, and may have been deleted before it could pass on an upgrade mode with state.
	OfStatelessChild bool       `json:"ofStatelessChild,omitempty"`
	CheckpointFolder string     `json:"checkpointFolder,omitempty"`
	Used             UsedValues `json:"spent,omitempty"`
	// Archives is set if the clusters of all the Jobs had [Cluster.Archives].
	Archives bool `json:"archives,omitempty"`
	// Restored is set once the resource has been restored from a backup. The record may come from the same backup, and be out of date.
	Restored bool `json:"restored,omitempty"`
}

// AppliesTo reports whether a new resource with that upgrade mode has to heed the record, which may be nil.
func (l *LastState) AppliesTo(mode UpgradeMode) bool {
	return l != nil && !l.Stateless && (!l.OfStatelessChild || mode != UpgradeStateless)
}

// Digest tells records apart. It is empty for a nil record.
func (l *LastState) Digest() string {
	if l == nil {
		return ""
	}
	return Digest(16, l.Encode())
}

var passwordInURL = regexp.MustCompile(`(://[^/":@]*):[^/"@]+@`)

// Encode returns the record as JSON. It leaves passwords out of the paths, since more people may read the record than the resource.
func (l *LastState) Encode() string {
	encoded, _ := json.Marshal(l) // Nothing in it can fail to encode.
	return passwordInURL.ReplaceAllString(string(encoded), "$1@")
}

// LastRun returns the launch time of the latest job that ran, or the zero time.
func (l *LastState) LastRun() time.Time {
	if i := slices.IndexFunc(l.Jobs, func(job *Job) bool { return job.Ran }); i >= 0 {
		return l.Jobs[i].LaunchedAt
	}
	return time.Time{}
}

// ObservedLastState is the last-state record that is stored under a resource's name. The zero value means that there is none.
type ObservedLastState struct {
	Digest string `json:"digest,omitempty"`
	UID    string `json:"uid,omitempty"`
	// Record is set only for a resource that has not begun its first deploy. A blue/green deployment gets the record of the child that ran last.
	Record *LastState `json:"record,omitempty"`
}
