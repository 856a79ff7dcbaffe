// Package idle waits for as long as a context allows.
package idle

import (
	"context"
	"time"
)

// For reports whether the context has outlasted the duration.
func For(ctx context.Context, duration time.Duration) bool { return Sleep(ctx, duration) == nil }

// Sleep returns the context's error if that ends before the duration is over.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
