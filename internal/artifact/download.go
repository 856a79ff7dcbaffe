package artifact

import (
	"context"
	"fmt"
	"io"
	"time"
)

// download is the body of a reply, held to a size and a pace.
type download struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	body   io.ReadCloser

	limit, read int64
	// watchdog runs only while the server is waited for: a slow reader is no stall.
	watchdog *time.Timer
	patience time.Duration
}

// newDownload starts the watchdog, for the wait for the reply.
func newDownload(ctx context.Context, limit int64, patience time.Duration) *download {
	d := &download{limit: limit, patience: patience}
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	d.watchdog = time.AfterFunc(patience, func() { d.cancel(errStalled) })
	return d
}

func (d *download) Read(p []byte) (int, error) {
	room := d.limit - d.read
	if room < 0 {
		return 0, tooLarge(d.limit)
	}
	d.watchdog.Reset(d.patience)
	n, err := d.body.Read(p)
	d.watchdog.Stop()

	switch d.read += int64(n); {
	case d.read > d.limit:
		return int(room), tooLarge(d.limit)
	case err == nil || err == io.EOF:
		return n, err
	default:
		return n, fmt.Errorf("after %d bytes: %w", d.read, quotable(d.ctx, err))
	}
}

// Close may be called during a Read, which it ends.
func (d *download) Close() error {
	d.cancel(nil)
	return d.body.Close()
}
