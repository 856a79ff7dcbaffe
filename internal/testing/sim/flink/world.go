// Package flink simulates Apache Flink, as far as its REST API and the files
// that it writes can show.
//
// A [World] holds any number of JobManagers and what they share. It has no
// goroutines and no timers: each call first plays whatever has fallen due on the
// injected clock, in order. So the outcome does not depend on how often anyone
// looks, and one seed with one sequence of calls gives one history.
//
// Package contract holds this package and real Flink to the same tests.
package flink

import (
	"container/heap"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/idle"
)

// Options say how time passes in a World.
type Options struct {
	// Now is the clock. It must not call back into the World.
	Now func() time.Time
	// Wait holds up a call that Flink would answer only after d, such as one that
	// runs a slow main(). An error means that the caller gave up first, and with
	// no Wait it always does. The World is not locked meanwhile.
	Wait func(ctx context.Context, d time.Duration) error
	// Seed fixes the names that Flink would draw at random.
	Seed uint64
}

// WallClock returns the Options of a World that runs in real time.
func WallClock() Options { return Options{Now: time.Now, Wait: idle.Sleep} }

// World is a set of Flink clusters with one storage and one HA service. It and
// all that it hands out are safe for concurrent use.
type World struct {
	options Options

	mu      sync.Mutex
	now     time.Time // the moment being played, which trails the clock
	agenda  agenda
	planned uint64
	random  *rand.Rand
	storage Storage
	ha      map[string]*haCluster
	jobs    []*job

	failedSavepoints int
	load             Load
}

// NewWorld returns a World with no clusters and an empty storage.
func NewWorld(options Options) *World {
	w := &World{
		options: options,
		now:     options.Now(),
		random:  rand.New(rand.NewPCG(options.Seed, 0)),
		ha:      map[string]*haCluster{},
	}
	w.storage = Storage{world: w, snapshots: map[string]Snapshot{}, files: map[string]bool{}}
	w.storage.local, w.storage.archives = map[string]*JobManager{}, map[string]flinkclient.JobState{}
	return w
}

// Storage returns the file system that all of the World's clusters see.
func (w *World) Storage() *Storage { return &w.storage }

// lock locks the World and brings it up to date. Every way in starts here.
func (w *World) lock() {
	w.mu.Lock()
	target := w.options.Now()
	for len(w.agenda) > 0 && !w.agenda[0].due.After(target) {
		next := w.agenda[0]
		heap.Pop(&w.agenda)
		w.now = next.due
		next.happen()
	}
	if target.After(w.now) {
		w.now = target
	}
}

func (w *World) unlock() { w.mu.Unlock() }

// after plans for something to happen once d has passed.
func (w *World) after(d time.Duration, happen func()) {
	w.planned++
	heap.Push(&w.agenda, &event{due: w.now.Add(d), order: w.planned, happen: happen})
}

func (w *World) randomHex(digits int) string {
	text := make([]byte, digits)
	for i := range text {
		text[i] = hexDigits[w.random.IntN(len(hexDigits))]
	}
	return string(text)
}

const hexDigits = "0123456789abcdef"

type event struct {
	due    time.Time
	order  uint64 // breaks ties
	happen func()
}

// agenda is a heap of events, soonest first.
type agenda []*event

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(e any)   { *a = append(*a, e.(*event)) }

func (a agenda) Less(i, j int) bool {
	if a[i].due.Equal(a[j].due) {
		return a[i].order < a[j].order
	}
	return a[i].due.Before(a[j].due)
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
