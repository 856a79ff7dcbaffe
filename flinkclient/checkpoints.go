package flinkclient

import (
	"context"
	"math"
	"time"
)

// Checkpoints is what a JobManager has seen of a job's snapshots.
type Checkpoints struct {
	// Completed and Failed count savepoints too.
	Completed, Failed, Restored int32
	// Latest is the newest checkpoint that is not a savepoint. Its files may be gone.
	Latest          *Checkpoint
	LatestSavepoint *Checkpoint
	LastRestore     *Restore
}

// Checkpoint is a completed checkpoint or savepoint. The two share one rising
// series of ids, which goes on in a job restored from either.
type Checkpoint struct {
	ID int64
	// Path is empty if no other job could be restored from the checkpoint.
	Path string
	// Time is when the checkpoint completed.
	Time     time.Time
	Duration time.Duration
	// Stopping marks the savepoint of a stop.
	Stopping bool
	// Bytes is the full size of the state, however little of it was new.
	Bytes int64
}

// Restore is a job's start, or restart, from a snapshot.
type Restore struct {
	ID   int64
	Path string
	Time time.Time
}

type checkpointsReply struct {
	Counts *struct {
		Completed int32 `json:"completed"`
		Failed    int32 `json:"failed"`
		Restored  int32 `json:"restored"`
	} `json:"counts"`
	Latest struct {
		Checkpoint *checkpointReply `json:"completed"`
		Savepoint  *checkpointReply `json:"savepoint"`
		Restore    *struct {
			ID   int64        `json:"id"`
			Path externalPath `json:"external_path"`
			Time millis       `json:"restore_timestamp"`
		} `json:"restored"`
	} `json:"latest"`
}

func (r checkpointsReply) fromFlink() bool { return r.Counts != nil }

type checkpointReply struct {
	ID             int64        `json:"id"`
	Path           externalPath `json:"external_path"`
	Time           millis       `json:"latest_ack_timestamp"`
	Type           string       `json:"checkpoint_type"`
	Bytes          int64        `json:"state_size"`
	DurationMillis int64        `json:"end_to_end_duration"`
}

func (r *checkpointReply) checkpoint() *Checkpoint {
	if r == nil {
		return nil
	}
	return &Checkpoint{
		ID: r.ID, Path: r.Path.addressable(), Time: r.Time.time(), Duration: durationOf(r.DurationMillis), Stopping: r.Type == "SYNC_SAVEPOINT", Bytes: r.Bytes,
	}
}

type externalPath string

func (p externalPath) addressable() string {
	if p == "<checkpoint-not-externally-addressable>" {
		return ""
	}
	return string(p)
}

// Checkpoints reports on the job's snapshots, also after it has ended. Flink
// caches the answer for web.refresh-interval, 3 s by default, and the end of
// the job does not refresh it.
func (c *Client) Checkpoints(ctx context.Context, jobID string) (Checkpoints, error) {
	reply, err := get[checkpointsReply](ctx, c, jobPath(jobID)+"/checkpoints")
	if err != nil {
		return Checkpoints{}, err
	}
	checkpoints := Checkpoints{
		Completed: reply.Counts.Completed, Failed: reply.Counts.Failed, Restored: reply.Counts.Restored,
		Latest:          reply.Latest.Checkpoint.checkpoint(),
		LatestSavepoint: reply.Latest.Savepoint.checkpoint(),
	}
	if r := reply.Latest.Restore; r != nil {
		checkpoints.LastRestore = &Restore{ID: r.ID, Path: r.Path.addressable(), Time: r.Time.time()}
	}
	return checkpoints, nil
}

// CheckpointConfig is how a job takes checkpoints, whether its code or the
// cluster's settings said so.
type CheckpointConfig struct {
	// Interval is 0 if there are no periodic checkpoints.
	Interval time.Duration
	MinPause time.Duration
	// Externalized checkpoints outlive a job that fails, and one that is
	// cancelled unless DeleteOnCancellation is set.
	Externalized, DeleteOnCancellation bool
	// StateBackend is the simple name of the backend's class.
	StateBackend string
}

type checkpointConfigReply struct {
	IntervalMillis  int64  `json:"interval"`
	MinPauseMillis  int64  `json:"min_pause"`
	StateBackend    string `json:"state_backend"`
	Externalization *struct {
		Enabled              bool `json:"enabled"`
		DeleteOnCancellation bool `json:"delete_on_cancellation"`
	} `json:"externalization"`
}

func (r checkpointConfigReply) fromFlink() bool { return r.Externalization != nil }

// CheckpointConfig returns the job's checkpoint settings, also after it has ended.
func (c *Client) CheckpointConfig(ctx context.Context, jobID string) (CheckpointConfig, error) {
	reply, err := get[checkpointConfigReply](ctx, c, jobPath(jobID)+"/checkpoints/config")
	if err != nil {
		return CheckpointConfig{}, err
	}
	return CheckpointConfig{
		Interval: durationOf(reply.IntervalMillis), MinPause: durationOf(reply.MinPauseMillis), StateBackend: reply.StateBackend,
		Externalized: reply.Externalization.Enabled, DeleteOnCancellation: reply.Externalization.DeleteOnCancellation,
	}, nil
}

// durationOf returns zero for "never", which Flink writes as the largest long.
func durationOf(millis int64) time.Duration {
	if millis < 0 || millis > math.MaxInt64/int64(time.Millisecond) {
		return 0
	}
	return time.Duration(millis) * time.Millisecond
}
