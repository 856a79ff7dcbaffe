package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// step is a named piece of a long target.
type step struct {
	name string
	run  func(context.Context) error
}

// times runs steps, and keeps how long each took.
type times struct {
	began time.Time
	mu    sync.Mutex
	lines []string
}

func startTimes() *times { return &times{began: time.Now()} }

// run stops at the first step that fails.
func (t *times) run(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		began := time.Now()
		if err := s.run(ctx); err != nil {
			t.note(s.name+": FAILED", began)
			return fmt.Errorf("%s: %w", s.name, err)
		}
		t.note(s.name, began)
	}
	return nil
}

// inBackground starts a step, and returns a function that waits for its result.
func (t *times) inBackground(ctx context.Context, s step) func(context.Context) error {
	s.name += ", in the background"
	result := sync.OnceValue(func() error { return t.run(ctx, s) })
	go func() { _ = result() }()
	return func(context.Context) error { return result() }
}

func (t *times) note(name string, began time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := timeLine(name, began)
	t.lines = append(t.lines, line)
	fmt.Print("<==", line)
}

func (t *times) print(out io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintln(out)
	for _, line := range append(t.lines, timeLine("in all", t.began)) {
		fmt.Fprint(out, line)
	}
}

func timeLine(name string, began time.Time) string {
	return fmt.Sprintf("%9s  %s\n", time.Since(began).Round(time.Second), name)
}
