package sim

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/sluice-operator/sluice/dispatcher"
	"github.com/sluice-operator/sluice/dispatcher/metrics"
	"github.com/sluice-operator/sluice/dispatcher/resource"
	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/dialects"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/render"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/store"
)

const (
	// heartbeatTimeout is when the lock and the message of a silent worker go to another.
	heartbeatTimeout = 6 * time.Second
	resyncPeriod     = 10 * time.Second
	resyncLapse      = time.Minute
	// mostMessages is far above what one application ever needs in flight, and far below a chain that multiplies.
	mostMessages = 80
)

// metrics is shared by all runs, since nothing reads it.
var measured = metrics.New(nil)

// bus is JetStream, Redis and the watcher, with the real dispatcher behind them.
type bus struct {
	*world
	dispatcher *dispatcher.Dispatcher
	driver     *dispatcher.Driver
	options    dialects.Options
	context    context.Context
	// latency bounds that of a call, and sluggishness is the shortest delay of a redelivery.
	latency, sluggishness time.Duration

	// unacked are the messages that will be delivered again.
	unacked    []*message
	published  int
	lastStored time.Time
	// down is above zero while no replica of Sluice takes messages.
	down int
	// noticed holds the changes that the watcher is about to report.
	noticed []change

	locks map[string]*task
	// waiting says for each resource when its waiting message was stored, and until when that note holds.
	waiting map[model.Ref]claim
	series  map[model.Ref][]byte
	reports map[model.Ref]samples.Report
}

type claim struct{ stored, covers, lapses time.Time }

type change struct {
	kind events.Type
	ref  model.Ref
}

type message struct {
	event  events.Event
	stored time.Time
	// turn moves whenever a delivery is planned, which calls off the one before.
	turn      int
	delivered bool
}

func newBus(w *world) *bus {
	b := &bus{
		world: w, context: context.Background(), locks: map[string]*task{}, waiting: map[model.Ref]claim{},
		series: map[model.Ref][]byte{}, reports: map[model.Ref]samples.Report{},
		latency:      pick(w, []time.Duration{2 * time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond}),
		sluggishness: pick(w, []time.Duration{0, time.Second, 2 * time.Second, 2 * time.Second, 4 * time.Second}),
	}
	b.options = newOptions(w)
	b.dispatcher = &dispatcher.Dispatcher{
		Reader: resource.Reader{Dialects: remember(allDialects(b.options)), Kubernetes: w.cluster.api(), Notify: w.notify},
		Flink:  w.cluster.flinkIn, Jars: jarServer{w}, Locks: b, Samples: b, Bus: b, Calls: b,
		Now:   func() time.Time { return w.now },
		Pause: func(_ context.Context, duration time.Duration) { w.sleep(duration) },
		Log:   zap.New(panicAlarm{w: w}), Metrics: measured,
	}
	// A function has none.
	if w.chance(0.7) {
		b.dispatcher.Memory = dispatcher.NewMemory()
	}
	b.driver = &dispatcher.Driver{Steps: b.dispatcher, Waiting: b, Timing: timing, Now: b.dispatcher.Now, Log: b.dispatcher.Log, Metrics: measured}
	b.after(resyncPeriod, b.resync)
	return b
}

// watch reports a change, together with others of its kind that come at the same time.
func (b *bus) watch(kind events.Type, ref model.Ref) {
	c := change{kind, ref}
	if slices.Contains(b.noticed, c) {
		return
	}
	b.noticed = append(b.noticed, c)
	b.after(25*time.Millisecond+b.sluggishness/2, func() {
		b.noticed = slices.DeleteFunc(b.noticed, func(other change) bool { return other == c })
		b.store(events.Event{Type: kind, Data: events.Data{Resource: events.Ref(ref)}})
	})
}

// resync also stands for the watcher's next start, which reports an anchor whose resource is gone.
func (b *bus) resync() {
	wake := func(ref model.Ref) {
		if !b.now.Before(b.waiting[ref].lapses) {
			b.waiting[ref] = claim{lapses: b.now.Add(resyncLapse)}
			b.watch(events.Resynced, ref)
		}
	}
	for _, resource := range b.cluster.resources.items {
		wake(resource.Ref())
	}
	for _, configMap := range b.cluster.configMaps.items {
		if ref, owned := render.OwnerOf(configMap); owned && !render.Expiry(configMap).After(b.now) {
			wake(ref)
		}
	}
	b.after(resyncPeriod, b.resync)
}

// Publish implements bus.Publisher.
func (b *bus) Publish(_ context.Context, event events.Event) error {
	return b.call(true, func() error {
		b.store(event)
		return nil
	})
}

func (b *bus) store(event events.Event) {
	if b.suffers(eventLost, 1) {
		return
	}
	b.published++
	event.ID = strconv.Itoa(b.published)
	m := &message{event: event, stored: b.now.Add(time.Duration(b.published))}
	b.lastStored = m.stored
	if b.unacked = append(b.unacked, m); len(b.unacked) > mostMessages*max(len(b.cluster.resources.items), 1) {
		b.violate("%d messages are waiting", len(b.unacked))
	}
	b.redeliver(m, 0)
}

func (b *bus) redeliver(m *message, delay time.Duration) {
	if b.suffers(eventLate, 0.5) {
		delay += b.lasting()
	}
	m.turn++
	turn := m.turn
	b.after(delay, func() {
		switch {
		case m.turn != turn || !slices.Contains(b.unacked, m):
		case b.down > 0:
			b.after(time.Second, func() { b.redeliver(m, 0) })
		default:
			b.deliver(m)
			if b.suffers(eventDoubled, 1) {
				b.deliver(m)
			}
		}
	})
}

func (b *bus) deliver(m *message) {
	t, done := &task{}, false
	var watchOver func()
	watchOver = func() {
		if silent := !t.silent.IsZero(); silent && (!done || t.crashed) {
			b.redeliver(m, 0)
		} else if !done {
			b.after(heartbeatTimeout, watchOver)
		}
	}
	b.after(heartbeatTimeout, watchOver)

	var covers time.Time
	if !m.delivered {
		covers, m.delivered = b.lastStored, true
	}
	b.start(t, func() {
		again, refusal := b.driver.Dispatch(b.context, m.event, m.stored, covers)
		if refusal != nil {
			b.violate("an event is refused: %v", refusal)
		}
		b.coverage[stepItem]++
		switch done = true; {
		case t.crashed:
		case again > 0:
			b.redeliver(m, max(again, b.sluggishness))
		default:
			b.unacked = slices.DeleteFunc(b.unacked, func(other *message) bool { return other == m })
		}
	})
}

func (b *bus) wipe() { b.unacked = nil }

func (b *bus) flushRedis() {
	clear(b.locks)
	clear(b.waiting)
	clear(b.series)
}

// TryGo serves as the dispatcher's Calls. The call takes over the lock that the step took for it.
func (b *bus) TryGo(call func() error) bool {
	t := &task{crashed: b.working.crashed, silent: b.working.silent, reads: 1}
	for name, holder := range b.locks {
		if holder == b.working && strings.Count(name, "/") > 2 {
			b.locks[name] = t
		}
	}
	b.after(0, func() { b.start(t, func() { _ = call() }) })
	return true
}

// Lock serves as the dispatcher's Locks.
func (b *bus) Lock(_ context.Context, name string) (unlock func(), err error) {
	err = b.call(false, func() error {
		holder := b.locks[name]
		expired := holder != nil && !holder.silent.IsZero() && b.now.Sub(holder.silent) > heartbeatTimeout
		if holder != nil && !expired && !b.suffers(twoHolders, 3) {
			return store.ErrLocked
		}
		b.locks[name] = b.working
		return nil
	})
	return func() {
		if b.locks[name] == b.working && !b.working.crashed {
			delete(b.locks, name)
		}
	}, err
}

// NoteWaiting serves as the driver's Waiting.
func (b *bus) NoteWaiting(_ context.Context, ref model.Ref, stored, covers time.Time, lapse time.Duration) (claimed bool, err error) {
	err = b.call(false, func() error {
		switch note := b.waiting[ref]; {
		case !b.now.Before(note.lapses):
		case note.stored.Equal(stored):
			covers = note.covers
		case !stored.After(note.stored) || !stored.After(note.covers):
			return nil
		}
		b.waiting[ref], claimed = claim{stored, covers, b.now.Add(lapse)}, true
		return nil
	})
	return claimed, err
}

// panicAlarm is a log that fails the run on an error, which is how the dispatcher reports a panic.
type panicAlarm struct{ w *world }

func (panicAlarm) Enabled(level zapcore.Level) bool    { return level >= zapcore.ErrorLevel }
func (a panicAlarm) With([]zapcore.Field) zapcore.Core { return a }
func (panicAlarm) Sync() error                         { return nil }

func (a panicAlarm) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	return checked.AddCore(entry, a)
}

func (a panicAlarm) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	details := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(details)
	}
	a.w.violate("%s: %v\n%v", entry.Message, details.Fields["cause"], details.Fields["stack"])
	return nil
}
