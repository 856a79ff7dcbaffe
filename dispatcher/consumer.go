package dispatcher

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/sluice-operator/sluice/events"
)

const (
	consumerName = "dispatcher"
	// ackWait is how long the message of a worker that died stays with it.
	ackWait = 6 * time.Second
	// pullWait bounds a request for a message, which a server that restarts forgets.
	pullWait = 3 * time.Second
	// checkInterval is how often the stream and the consumer are looked at, and made again if they are gone.
	checkInterval = 2 * time.Second
)

// Consumer feeds a dispatcher from JetStream.
type Consumer struct {
	Dispatcher *Dispatcher
	Stream     events.Stream
	Workers    int

	attached atomic.Pointer[jetstream.Consumer]
}

// Attached reports whether the stream and the consumer were there when last looked at.
func (c *Consumer) Attached() bool { return c.attached.Load() != nil }

// Run works until the context ends, and returns when the steps under way have finished.
func (c *Consumer) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	for first := true; ctx.Err() == nil; first = false {
		wasAttached := c.Attached()
		if err := c.attach(ctx); err != nil && ctx.Err() == nil {
			c.attached.Store(nil)
			if wasAttached || first {
				c.Dispatcher.Log.Warn("JetStream is away; no application is touched until it is back", zap.Error(err))
			}
		} else if !wasAttached && !first {
			c.Dispatcher.Log.Info("JetStream is back")
		}
		for i := 0; first && i < c.Workers; i++ {
			workers.Go(func() { c.work(ctx) })
		}
		pause(ctx, checkInterval)
	}
}

func (c *Consumer) attach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	stream, err := c.Stream.Ensure(ctx)
	if err != nil {
		return err
	}
	consumer, err := stream.Consumer(ctx, consumerName)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		// BackOff stays empty, as it would distort every delay that a step asks for.
		consumer, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait,
			// One wake-up for each application does all that the whole log would.
			DeliverPolicy: jetstream.DeliverLastPerSubjectPolicy, FilterSubject: c.Stream.Subjects(),
			// A message that waits for redelivery counts as pending, and every application has one.
			MaxAckPending: -1, MaxWaiting: 4096,
		})
	}
	if err != nil {
		return fmt.Errorf("opening the consumer: %w", err)
	}
	info := consumer.CachedInfo()
	c.Dispatcher.Metrics.lag.Set(float64(info.NumPending))
	c.Dispatcher.Metrics.waiting.Set(float64(info.NumAckPending))
	c.attached.Store(&consumer)
	return nil
}

// work pulls one message at a time, since one that is fetched early would age unhandled.
func (c *Consumer) work(ctx context.Context) {
	var turns fairness
	for ctx.Err() == nil {
		switch message, err := c.pull(ctx); {
		case err == nil:
			c.handle(context.WithoutCancel(ctx), message, &turns)
		case !errors.Is(err, nats.ErrTimeout) && !errors.Is(err, context.DeadlineExceeded):
			pause(ctx, checkInterval/8)
		}
	}
}

func (c *Consumer) pull(ctx context.Context) (jetstream.Msg, error) {
	consumer := c.attached.Load()
	if consumer == nil {
		return nil, jetstream.ErrConsumerNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	return (*consumer).Next(jetstream.FetchContext(ctx))
}

// handle ignores a failure to settle the message: it then comes again, which does no harm.
func (c *Consumer) handle(ctx context.Context, message jetstream.Msg, turns *fairness) {
	stored, err := message.Metadata()
	if err != nil {
		return
	}
	if delay := turns.putOff(stored); delay > 0 {
		_ = message.NakWithDelay(delay)
		return
	}
	defer turns.handled(stored)

	event, err := events.Decode(message.Data())
	if err != nil {
		c.Dispatcher.setAside(fmt.Sprintf("%s #%d", stored.Stream, stored.Sequence.Stream), err)
		_ = message.Term()
		return
	}

	stop := keepInProgress(ctx, message)
	again := c.Dispatcher.Dispatch(ctx, event, stored.Timestamp)
	stop()
	if again > 0 {
		_ = message.NakWithDelay(again)
	} else {
		_ = message.Ack()
	}
}

// fairness has a busy worker take redeliveries and new events in turn. JetStream hands
// out every redelivery that is due first, so polling alone could keep an edit from being heard.
type fairness struct {
	// owedUntil lapses, so that a wrong count of new events cannot stop the polling.
	owedUntil time.Time
	passed    time.Duration
}

// putOff returns a delay for a message that has to give way. It grows, so that any number of them can be got past.
func (f *fairness) putOff(message *jetstream.MsgMetadata) time.Duration {
	if message.NumDelivered == 1 || message.NumPending == 0 || time.Now().After(f.owedUntil) {
		return 0
	}
	f.passed += 2 * time.Millisecond
	return 100*time.Millisecond + f.passed
}

func (f *fairness) handled(message *jetstream.MsgMetadata) {
	*f = fairness{}
	if message.NumDelivered > 1 {
		f.owedUntil = time.Now().Add(time.Second)
	}
}

// keepInProgress holds a message back from redelivery. Its stop waits, because a late beat would undo a delay.
func keepInProgress(ctx context.Context, message jetstream.Msg) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() {
		for pause(ctx, ackWait/3) {
			_ = message.InProgress()
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}

// pause reports whether the time passed before the context ended.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
